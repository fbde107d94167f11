FEE = 395
FREE_FROM = 4000


def fee(subtotal):
    return 0 if subtotal >= FREE_FROM else FEE


def still_to_spend(subtotal):
    return max(0, FREE_FROM - subtotal)
