from shop.basket import Basket
from shop.saved import from_cookie, to_cookie


def test_ac1_a_basket_comes_back_from_its_cookie():
    basket = Basket(jasmine=2, oolong=1)
    assert from_cookie(to_cookie(basket)).lines() == basket.lines()
