from typing import NamedTuple


class Tea(NamedTuple):
    name: str
    chinese_name: str
    notes: str
    pence: int


TEAS = {
    "jasmine": Tea("Jasmine pearls", "茉莉龙珠", "Green, floral · 100 g", 950),
    "oolong": Tea("Roasted oolong", "炭焙乌龙", "Toasty, sweet · 75 g", 725),
    "keemun": Tea("Keemun breakfast", "祁门红茶", "Black, malty · 125 g", 580),
}


def money(pence):
    return f"£{pence / 100:.2f}"
