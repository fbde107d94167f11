from shop.basket import Basket
from shop.receipt import render


def test_合计包含运费():
    assert render(Basket(jasmine=1)).splitlines()[-1].split() == ["£13.45", "合计"]


def test_金额右对齐():
    assert {line.index(".") for line in render(Basket(jasmine=12, oolong=1)).splitlines()} == {5}
