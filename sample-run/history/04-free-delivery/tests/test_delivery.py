from shop.basket import Basket
from shop.page import render


def test_the_page_says_how_much_more_to_spend():
    assert "Add £11.50 for free delivery" in render(Basket(jasmine=3))


def test_from_forty_pounds_delivery_is_free():
    page = render(Basket(jasmine=3, keemun=2))
    assert "Your delivery is free" in page
    assert "£3.95" not in page
