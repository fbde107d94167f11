from collections import Counter

from shop.catalogue import TEAS

MOST_TINS = 12


class Basket:
    def __init__(self, **tins):
        self.tins = Counter()
        for tea, count in tins.items():
            self.add(tea, count)

    def add(self, tea, count=1):
        # A saved basket must always load.
        self.tins[tea] = min(self.tins[tea] + count, MOST_TINS)

    def lines(self):
        return [(TEAS[tea], count, TEAS[tea].pence * count) for tea, count in self.tins.items()]

    def subtotal(self):
        return sum(pence for _, _, pence in self.lines())
