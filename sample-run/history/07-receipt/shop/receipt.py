"""中文收据。"""

from unicodedata import east_asian_width

from shop import delivery
from shop.catalogue import money

WIDTH = 28


def columns(text):
    """一个汉字占两列。"""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def render(basket):
    subtotal = basket.subtotal()
    fee = delivery.fee(subtotal)
    rows = [(f"{tea.chinese_name} {count} 罐", pence) for tea, count, pence in basket.lines()]
    rows += [("运费", fee), ("合计", subtotal + fee)]
    return "\n".join(label + money(pence).rjust(WIDTH - columns(label)) for label, pence in rows)
