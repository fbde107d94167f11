<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="3" time="0.118" timestamp="2027-01-02T14:33:12.716626+00:00"><testcase classname="tests.test_payment" name="test_ac1_a_mistyped_digit_is_caught" time="0.001" /><testcase classname="tests.test_payment" name="test_ac2_a_card_from_last_month_has_expired" time="0.001" /><testcase classname="tests.test_payment" name="test_ac3_a_card_works_until_the_end_of_its_month" time="0.001"><failure message="assert not True&#10; +  where True = has_expired(3, 2026, datetime.date(2026, 3, 14))">def test_ac3_a_card_works_until_the_end_of_its_month():
&gt;       assert not has_expired(3, 2026, TODAY)
E       assert not True
E        +  where True = has_expired(3, 2026, datetime.date(2026, 3, 14))

tests/test_payment.py:18: AssertionError</failure></testcase></testsuite></testsuites>
