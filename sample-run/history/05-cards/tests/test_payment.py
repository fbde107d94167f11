from datetime import date

from shop.payment import has_expired, is_valid_number

TODAY = date(2026, 3, 14)


def test_ac1_a_mistyped_digit_is_caught():
    assert is_valid_number("4242 4242 4242 4242")
    assert not is_valid_number("4242 4242 4242 4243")


def test_ac2_a_card_from_last_month_has_expired():
    assert has_expired(2, 2026, TODAY)


def test_ac3_a_card_works_until_the_end_of_its_month():
    assert not has_expired(3, 2026, TODAY)
