COUPONS = {"WELCOME": 1000}


def discounted(subtotal, code):
    return max(0, subtotal - COUPONS.get(code.strip().upper(), 0))
