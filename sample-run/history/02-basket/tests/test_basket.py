import pytest
from shop.basket import Basket


def test_the_subtotal_adds_up_every_line():
    assert Basket(jasmine=2, oolong=1).subtotal() == 2625


def test_an_empty_basket_costs_nothing():
    assert Basket().subtotal() == 0


def test_the_same_tea_stays_on_one_line():
    basket = Basket(oolong=1)
    basket.add("oolong")
    assert [count for _, count, _ in basket.lines()] == [2]


def test_a_thirteenth_tin_is_refused():
    basket = Basket(keemun=12)
    with pytest.raises(ValueError, match="At most 12"):
        basket.add("keemun")
    assert basket.tins["keemun"] == 12
