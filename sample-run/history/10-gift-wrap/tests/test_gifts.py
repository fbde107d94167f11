from shop.basket import Basket
from shop.gifts import wrapping_fee


def test_gift_wrap_is_charged_for_each_tin():
    assert wrapping_fee(Basket(jasmine=2, keemun=1)) == 450
