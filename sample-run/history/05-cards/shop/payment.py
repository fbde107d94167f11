from datetime import date


def is_valid_number(number):
    """The Luhn check, which catches any one mistyped digit."""
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]
    return len(digits) >= 13 and (sum(digits[::2]) + sum(doubled)) % 10 == 0


def has_expired(month, year, today):
    return date(year, month, 1) < today
