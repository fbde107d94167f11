"""中文收据。汉字的宽度因字体而异，所以金额写在左边。"""

from shop import delivery
from shop.catalogue import money


def render(basket):
    subtotal = basket.subtotal()
    fee = delivery.fee(subtotal)
    rows = [(f"{tea.chinese_name} {count} 罐", pence) for tea, count, pence in basket.lines()]
    rows += [("运费", fee), ("合计", subtotal + fee)]
    return "\n".join(f"{money(pence):>8}  {label}" for label, pence in rows)
