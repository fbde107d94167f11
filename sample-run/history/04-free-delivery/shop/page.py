from pathlib import Path
from string import Template

from shop import delivery
from shop.catalogue import money

HERE = Path(__file__).parent
LINE = '<li><i class="tin"></i><p><b>{0.name}</b><small>{0.notes}</small></p><span>× {1}</span><b>{2}</b></li>'


def render(basket):
    subtotal = basket.subtotal()
    fee = delivery.fee(subtotal)
    left = delivery.still_to_spend(subtotal)
    return Template((HERE / "basket.html").read_text("utf-8")).substitute(
        style="".join(sheet.read_text("utf-8") for sheet in sorted(HERE.glob("*.css"))),
        lines="".join(LINE.format(tea, count, money(pence)) for tea, count, pence in basket.lines()),
        nudge=f"Add {money(left)} for free delivery" if left else "Your delivery is free",
        progress=min(1, subtotal / delivery.FREE_FROM),
        subtotal=money(subtotal),
        delivery=money(fee) if fee else "Free",
        total=money(subtotal + fee),
    )
