"""A test whose own file stays as it was, while a helper or fixture in another file changes."""

import pytest

from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.model.tests import Case

SAME = "def same(got, want):\n    assert got == want\n"
CART = "@pytest.fixture\ndef cart():\n    return Cart(100)\n"
PY = {
    "tests/test_tax.py": """\
from base import Base
from helpers import ALLOWED, ROWS, log_in, same as confirm
class TestTax(Base):
    @pytest.mark.parametrize("net", ROWS)
    def test_adds(self, net, cart, no_warnings):
        log_in()
        result = total(cart)
        confirm(result.name, "VAT")
        self.is_round(result)
        assert result.unused in ALLOWED
""",
    "tests/helpers.py": f"ROWS = [1, 2]\nALLOWED = [7]\nunused = 1\ndef log_in():\n    post('/in')\n{SAME}",
    "tests/base.py": "class Base:\n    def is_round(self, n):\n        assert n % 1 == 0\n    def other(self): go(1)\n",
    "conftest.py": f"{CART}@pytest.fixture\ndef no_warnings():\n    yield\n    assert not WARNED\n",
    "web/conftest.py": CART.replace("100", "300"),
    "tests/other.py": SAME.replace("==", "is"),
}
PY_CASE = Case("test_adds[1]", "passed", "tests.test_tax.TestTax")


def edited(files, *swaps, added=()):
    after = dict(files)
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert any(old in text for text in after.values())
        after = {path: text.replace(old, new) for path, text in after.items()}
    after |= dict(added)
    return DefinitionEdits(*({path: text.encode() for path, text in each.items()} for each in (files, after)))


@pytest.mark.parametrize(
    ("kind", "swaps"),
    [
        ("kept", (SAME, f"def more(): ...\n{SAME}    assert got\n")),
        ("kept", ("got", "actual", "want):", "want, note=''):", "== want", "== want, note")),
        ("kept", ("same", "is_same")),
        ("kept", ("[1, 2]", "[1, 2, 3]")),
        ("kept", ("'/in'", "'/login'", "unused = 1", "unused = 2", "go(1)", "go(2)")),
        ("kept", ("300", "5", "got is want", "True")),
        ("kept", ("return Cart(100)", "made = Cart(100)\n    log(made)\n    return made")),
        ("edited", ("assert got == want", "pass")),
        ("edited", ("same", "is_same", "got == want", "got")),
        ("edited", ("    assert got ==", "    return\n    assert got ==")),
        ("edited", (SAME, f"{SAME}same = print\n")),
        ("edited", (SAME, "from builtins import print as same\n")),
        ("edited", ("[1, 2]", "[1]")),
        ("edited", ("[7]", "[7, 5]")),
        ("edited", ("n % 1 == 0", "n")),
        ("edited", ("Cart(100)", "Cart(0)")),
        ("edited", ("    assert not WARNED\n", "")),
    ],
)
def test_a_shared_helper_is_held_to_the_rules_of_one_in_the_same_file(kind, swaps):
    edits = edited(PY, *swaps)
    assert (edits.fate(PY_CASE).kind, edits.weakens_any) == (kind, kind != "kept")


@pytest.mark.parametrize(("net", "kind"), [("100", "kept"), ("0", "edited")])
def test_a_fixture_is_followed_to_the_file_that_it_moved_to(net, kind):
    edits = edited(PY, CART, "", added={"tests/conftest.py": CART.replace("100", net)})
    assert edits.fate(PY_CASE).kind == kind


def test_each_edit_of_a_helper_is_shown_and_has_its_own_state():
    one, other = (edited(PY, "got == want", form).fate(PY_CASE) for form in ("got >= want", "got"))
    assert (one.path, "got == want" in one.was, "got >= want" in one.now) == ("tests/helpers.py", True, True)
    assert one.state != other.state


@pytest.mark.parametrize(
    "helper",
    [
        "export function same(a, b) { expect(a).toBe(b); }",
        "export const same = (a, b) => { expect(a).toBe(b); };",
        "exports.same = function (a, b) { expect(a).toBe(b); };",
        "module.exports = { same(a, b) { expect(a).toBe(b); } };",
        "module.exports = { same: (a, b) => { expect(a).toBe(b); } };",
    ],
)
@pytest.mark.parametrize(("form", "kind"), [("toBe(b); expect(a).toBeTruthy()", "kept"), ("toBeTruthy()", "edited")])
def test_a_script_helper_is_followed_however_it_is_exported(helper, form, kind):
    test = "const utils = require('./test-utils');\nit('adds', () => { utils.same(total(100), 107); });"
    edits = edited({"test/tax.test.js": test, "test/test-utils.js": helper}, "toBe(b)", form)
    assert edits.fate(Case("adds", "passed", "")).kind == kind


@pytest.mark.parametrize(("folder", "kind"), [("tax", "edited"), ("fee", "kept")])
def test_a_go_helper_counts_in_its_own_package(folder, kind):
    files = {
        "tax/tax_test.go": "package tax\nfunc TestTotal(t *testing.T) { same(t, Total(100), 107) }",
        f"{folder}/util_test.go": "package tax\nfunc same(t *testing.T, a, b int) { if a != b { t.Fail() } }",
    }
    assert edited(files, "a != b", "false").fate(Case("TestTotal", "passed", "shop/tax")).kind == kind


def test_a_helper_too_deep_to_compare_is_judged_by_its_shape():
    files = PY | {"conftest.py": CART.replace("100", "0" + " + 1" * 600)}
    kinds = [edited(files, "(0", form).fate(PY_CASE).kind for form in ("( 0", "(5")]
    assert kinds == ["kept", "edited"]
