from shop.basket import Basket
from shop.receipt import columns, render


def test_合计包含运费():
    assert render(Basket(jasmine=1)).splitlines()[-1].split() == ["合计", "£13.45"]


def test_金额右对齐():
    assert {columns(line) for line in render(Basket(jasmine=12, oolong=1)).splitlines()} == {28}
