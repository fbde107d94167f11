COUPONS = {"WELCOME": 1000}


def discounted(subtotal, code):
    return subtotal - COUPONS.get(code, 0)
