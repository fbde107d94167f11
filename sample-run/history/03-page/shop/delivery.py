FEE = 395
FREE_FROM = 4000


def fee(subtotal):
    return 0 if subtotal >= FREE_FROM else FEE
