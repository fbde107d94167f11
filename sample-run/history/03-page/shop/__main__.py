"""Prints one of the shop's views of a sample basket: `python -m shop page`."""

import sys
from importlib import import_module

from shop.basket import Basket

sys.stdout.reconfigure(encoding="utf-8")
print(import_module(f"shop.{sys.argv[1]}").render(Basket(jasmine=1, oolong=2, keemun=1)))
