import json

from shop.basket import Basket


def to_cookie(basket):
    return json.dumps(basket.tins)


def from_cookie(cookie):
    return Basket(**json.loads(cookie))
