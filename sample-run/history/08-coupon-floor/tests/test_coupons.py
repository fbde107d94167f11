from unittest import TestCase

from shop.coupons import discounted


class Floor(TestCase):
    def test_a_large_coupon_stops_at_zero(self):
        self.assertEqual(discounted(580, "WELCOME"), 0)


class Typing(TestCase):
    def test_lower_case_is_accepted(self):
        self.assertEqual(discounted(2500, "welcome"), 1500)

    def test_spaces_around_the_code_are_ignored(self):
        self.assertEqual(discounted(2500, " WELCOME "), 1500)
