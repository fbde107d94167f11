WRAP_PER_TIN = 150


def wrapping_fee(basket):
    return WRAP_PER_TIN * basket.tins.total()
