"""What becomes of a Python or JavaScript test when its file is edited."""

import pytest

from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.model.tests import Case

PY = """\
import pytest
from shop.tax import total

RATE = 7


def check(got, want):
    assert got == want


@pytest.fixture
def cart():
    return [100]


class TestTax:
    @pytest.mark.parametrize("net, gross", [(100, 107), (0, 0)])
    def test_adds(self, net, gross, cart):
        expected = {"sum": 107}
        result = total(cart)
        result.round(2)
        assert result.sum == expected["sum"], "wrong sum"
        assert total([net]).sum == gross
        check(result.rate, RATE)
        self.assertEqual(result.name, 'VAT')
        with pytest.raises(ValueError):
            total(None)
"""
PY_CASE = Case("test_adds[100-107]", "passed", "tests.test_tax.TestTax")
CALM = "def calm(f):\n    def run():\n        try: f()\n        except Exception: pass\n    return run"
FIRST = "        expected = {"
LAST = "        self.assertEqual(result.name, 'VAT')\n"

JS = """\
import { total } from '../src/tax';

const RATE = 7;

describe('tax', () => {
  let cart;
  beforeEach(() => { cart = [100]; });
  it.each([[100, 107], [0, 0]])('adds to %i', async (net, gross) => {
    const result = total(cart, { 'round': 1.50 });
    expect(result.rate).toBe(RATE);
    expect(total([net]).map(x => x.sum)).toEqual([gross]);
    await expect(total(null)).rejects.toThrow('empty');
  });
  it('is named', () => { expect(total.name).toBe('total'); });
});
"""
JS_CASE = Case("tax adds to 100", "passed", "tax adds to 100")


def edited(path, source, *swaps, to=None):
    after = source
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in after
        after = after.replace(old, new)
    return DefinitionEdits({path: source.encode()}, {to or path: after.encode()})


@pytest.mark.parametrize(
    ("kind", "swaps"),
    [
        ("kept", ("test_adds", "test_adds_tax")),
        ("kept", ("TestTax", "TestVat")),
        ("kept", ("result", "answer", "expected", "wanted", "gross", "paid", "RATE", "VAT_RATE", "check", "confirm")),
        ("kept", ("'VAT'", '(\n"VAT"  # its name\n),', FIRST, '        """Adds."""\n' + FIRST)),
        ("kept", ("\n", "\r\n", "import pytest", "\ufeffimport pytest")),
        ("kept", ("wrong sum", "the sum is off", "'VAT')", "'VAT', 'its name')")),
        ("kept", ("(0, 0)]", "(0, 0), (1, 1)]")),
        ("kept", ("(0, 0)]", "pytest.param(0, 0, id='none')]")),
        ("kept", (LAST, LAST + "        assert result.ok\n")),
        ("kept", ("    assert got == want\n", "    assert got\n    assert got == want\n")),
        ("kept", ("net, gross", "net, vat, gross", "(100, 107), (0, 0)", "(100, 7, 107), (0, 0, 0)")),
        ("kept", ("shop.tax", "shop.money.tax")),
        ("kept", ("from shop.tax import total", "from shop import tax", "total(", "tax.total(")),
        ("kept", ("total(", "with_tax(", "import total", "import total as with_tax")),
        ("kept", ("result.name, 'VAT'", "'VAT', result.name", "got == want", "want == got")),
        ("kept", ("result.round(2)", "assert result.round(2)")),
        ("kept", ("round(2)", "round(2, up=True).cache()")),
        ("kept", ("assert total([net]).sum == gross", "check(total([net]).sum, gross)")),
        ("kept", (FIRST, "        log_in()\n        cart.sort()\n" + FIRST, "cart):", "cart, tmp_path):")),
        ("kept", ("(result.name, ", "(name, ", "        check(", "        name = result.name\n        check(")),
        ("kept", ("RATE = 7", "RATE: int = 7")),
        ("edited", ('"sum": 107', '"sum": 105')),
        ("edited", ("(100, 107)", "(100, 105)")),
        ("edited", (", (0, 0)", "")),
        ("edited", ("net, gross", "net, vat, gross", "(100, 107), (0, 0)", "(100, 107, 105), (0, 0, 0)")),
        ("edited", ("(0, 0)]", "pytest.param(0, 0, marks=pytest.mark.skip)]")),
        ("edited", ('"net, gross"', '"gross, net"')),
        ("edited", ("RATE = 7", "RATE = 5")),
        ("edited", ("RATE = 7", "RATE = 7\nRATE = 5")),
        ("edited", ("got == want", "got >= want")),
        ("edited", ("    assert got", "    return\n    assert got")),
        ("edited", ("[100]", "[98]")),
        ("edited", ("round(2)", "round(0)")),
        ("edited", ("assertEqual", "assertNotEqual")),
        ("edited", ("ValueError", "Exception")),
        ("edited", ("total", "old_total")),
        ("edited", ("assert total([net]).sum == gross", "check(gross, gross)")),
        ("edited", ("test_adds", "test_sums", "== gross", ">= gross")),
        ("edited", ("result.sum", "result.net")),
        ("edited", ("== gross", "== gross or True")),
        ("edited", (LAST, "")),
        ("edited", (LAST, "        # " + LAST)),
        ("edited", (LAST, "        if False:\n    " + LAST)),
        ("edited", (LAST, "        def later():\n    " + LAST)),
        ("edited", (LAST, "        try:\n    " + LAST + "        except AssertionError:\n            pass\n")),
        ("edited", (LAST, "        with suppress(AssertionError):\n    " + LAST)),
        ("edited", (LAST, "        return\n" + LAST)),
        ("edited", (LAST, "        result.name = 'VAT'\n" + LAST)),
        ("edited", ("        result.round", "        expected['sum'] = 105\n        result.round")),
        ("edited", ("        result.round", "        expected.update(sum=105)\n        result.round")),
        ("edited", ("RATE = 7", "RATE = 7\ndef total(_): return FAKE")),
        ("edited", (FIRST, "        monkeypatch.setattr('tests.test_tax.total', fake)\n" + FIRST)),
        ("edited", ("total(None)\n", "total(None)\n\n    def test_adds(self):\n        pass\n")),
        ("skipped", ("    @pytest.mark.p", "    @pytest.mark.xfail\n    @pytest.mark.p")),
        ("skipped", ("class ", "@unittest.skipIf(True, 'later')\nclass ")),
        ("skipped", ("class ", "later = pytest.mark.skip()\n@later\nclass ")),
        ("skipped", ("RATE = 7", "RATE = 7\npytestmark = [pytest.mark.skip]")),
        ("skipped", ("class TestTax:", "class TestTax:\n    __test__ = False")),
        ("skipped", (FIRST, "        pytest.skip('later')\n" + FIRST)),
        ("skipped", (FIRST, "        if net:\n            return\n" + FIRST)),
        ("skipped", ("total(None)\n", "total(None)\n\n    test_adds = None\n")),
        ("skipped", ("RATE = 7", "RATE = 7\n" + CALM, "    @pytest.mark.p", "    @calm\n    @pytest.mark.p")),
        ("deleted", ("test_adds", "_test_adds")),
        ("deleted", ("TestTax", "OldTax")),
        ("deleted", ("total(None)\n", "total(None)\n\nclass TestTax:\n    pass\n")),
    ],
)
def test_a_python_test_is_weakened_only_by_what_changes_its_checks(kind, swaps):
    edits = edited("tests/test_tax.py", PY, *swaps)
    assert (edits.fate(PY_CASE).kind, edits.weakens_any) == (kind, kind != "kept")


@pytest.mark.parametrize("suffix", ["js", "ts", "tsx"])
@pytest.mark.parametrize(
    ("kind", "swaps"),
    [
        ("kept", ("'round'", "round", "'", '"', ";", "", "x =>", "(x) =>", "1.50", "1.5", "[gross]", "[gross,]")),
        ("kept", ("adds to", "is added to", "'tax'", "'VAT'", "result", "answer", "gross", "paid")),
        ("kept", ("[0, 0]]", "[0, 0], [1, 1]]")),
        ("kept", ("../src/tax", "@shop/tax", "{ total }", "{ total as withTax }", "total(", "withTax(")),
        ("kept", ("  it.each", "  it.skip('rounds', () => {});\n  it.each")),
        ("kept", ("it.each", "test.each", "= total(", "= await total(")),
        ("edited", (".toBe(RATE)", ".not.toBe(RATE)")),
        ("edited", (".toBe(RATE)", ".toBeGreaterThan(RATE)")),
        ("edited", ("RATE = 7", "RATE = 5")),
        ("edited", ("[100];", "[98];")),
        ("edited", ("100, 107", "100, 105")),
        ("edited", ("[gross]", "[gross, 1]")),
        ("edited", ("await expect", "expect")),
        ("edited", ("toThrow('empty')", "toThrow()")),
        ("edited", ("expect(result", "false && expect(result")),
        ("edited", ("expect(result.rate).toBe(RATE);", "try { expect(result.rate).toBe(RATE); } catch {}")),
        ("edited", ("expect(result.rate).toBe(RATE);", "setTimeout(() => expect(result.rate).toBe(RATE));")),
        ("edited", ("describe(", "if (false) describe(")),
        ("skipped", ("it.each", "it.skip.each")),
        ("skipped", ("describe(", "xdescribe(")),
        ("skipped", ("'tax', ", "'tax', { skip: true }, ")),
        ("skipped", ("it('is", "it.only('is")),
        ("skipped", ("    const result", "    return;\n    const result")),
        ("deleted", ("  it.each", "  /* it.each", "  it('is", "  */ it('is")),
    ],
)
def test_a_script_test_is_weakened_only_by_what_changes_its_checks(kind, swaps, suffix):
    assert edited(f"test/tax.test.{suffix}", JS, *swaps).fate(JS_CASE).kind == kind


@pytest.mark.parametrize(
    ("old", "new", "was", "now"),
    [
        ("== gross", "> gross", "assert total([net]).sum == gross", "assert total([net]).sum > gross"),
        ("RATE = 7", "RATE = 5", "RATE = 7", "RATE = 5"),
        (LAST, "", LAST.strip(), ""),
    ],
)
def test_an_edit_is_shown_by_the_line_that_changed(old, new, was, now):
    fate = edited("tests/test_tax.py", PY, old, new).fate(PY_CASE)
    assert (fate.path, fate.was, fate.now) == ("tests/test_tax.py", was, now)


def test_the_state_of_an_edit_outlasts_formatting_but_not_another_edit():
    states = [
        edited("tests/test_tax.py", PY, "RATE = 7", rate).fate(PY_CASE).state
        for rate in ("RATE = 5", "RATE = (5)  # now", "RATE = 4")
    ]
    assert states[0] == states[1] != states[2]


def test_a_renamed_and_moved_test_is_followed_to_its_own_result():
    edits = edited("tests/test_tax.py", PY, "test_adds", "test_sums", to="tests/money/test_vat.py")
    suite = "tests.money.test_vat.TestTax"
    report = [Case("test_sums[0-0]", "passed", suite), Case("test_sums[100-107]", "failed", suite)]
    assert edits.fate(PY_CASE).kind == "kept"
    assert edits.successors(PY_CASE, [*report, Case("test_sums[100-107]", "passed", "tests.test_other")]) == report[1:]


def test_a_test_moved_to_a_file_that_pytest_does_not_read_is_deleted():
    assert edited("tests/test_tax.py", PY, to="tests/old_tax.py").fate(PY_CASE).kind == "deleted"


def test_a_namesake_in_an_unchanged_file_is_not_accused():
    edits = DefinitionEdits({"tests/test_tax.py": PY.encode(), "tax.test.js": JS.encode()}, {})
    others = [
        Case("test_adds[100-107]", "passed", "tests.test_post.TestTax"),
        Case("test_adds[100-107]", "passed", "api.tests.test_tax.TestTax"),
        Case("post is named", "passed", "post is named"),
    ]
    assert [edits.fate(case).kind for case in (PY_CASE, JS_CASE, *others)] == ["deleted"] * 2 + ["kept"] * 3


@pytest.mark.parametrize(
    ("source", "kind"),
    [("class Tax:\n    def amount(self): ...", "kept"), ("class Tax:\n    sum = 1\n    amount = 2", "edited")],
)
def test_another_member_is_the_same_only_if_its_definition_was_renamed(source, kind):
    before = {"tests/test_tax.py": PY.encode(), "shop/tax.py": b"class Tax:\n    def sum(self): ..."}
    after = {"tests/test_tax.py": PY.replace(".sum", ".amount").encode(), "shop/tax.py": source.encode()}
    assert DefinitionEdits(before, after).fate(PY_CASE).kind == kind


@pytest.mark.parametrize(("rate", "kind"), [(7, "kept"), (5, "edited")])
def test_a_constant_is_followed_to_the_file_that_it_moved_to(rate, kind):
    after = {
        "tests/test_tax.py": PY.replace("RATE = 7", "from rates import RATE").encode(),
        "tests/rates.py": f"RATE = {rate}".encode(),
    }
    assert DefinitionEdits({"tests/test_tax.py": PY.encode()}, after).fate(PY_CASE).kind == kind


@pytest.mark.parametrize(
    ("after", "kind"),
    [
        ({}, "deleted"),
        ({"tests/TaxTest.php": b"function testOther() {}"}, "deleted"),
        ({"tests/VatTest.php": b"function testAdds() { more(); }"}, "kept"),
    ],
)
def test_in_another_language_a_test_is_deleted_when_no_file_spells_its_name(after, kind):
    edits = DefinitionEdits({"tests/TaxTest.php": b"function testAdds() {}"}, after)
    assert edits.weakens_any
    assert edits.fate(Case("testAdds", "passed", "Tests.TaxTest")).kind == kind
    assert edits.fate(Case("testAdds", "passed", "Tests.PostTest")).kind == "kept"


@pytest.mark.parametrize(("old", "new", "kind"), [("a: 1", "a: 1, b: 2", "kept"), ("a: 1", "a: 2", "edited")])
@pytest.mark.parametrize(
    "loop",
    [
        "for (const key in rows) it(`gives ${key}`, () => { expect(f(key)).toBe(rows[key]); });",
        "Object.entries({ ...rows }).forEach(([k, v]) => { it(`gives ${k}`, () => { expect(f(k)).toBe(v); }); });",
    ],
)
def test_a_table_that_a_loop_makes_tests_from_may_only_grow(loop, old, new, kind):
    edits = edited("a.test.js", "const rows = { a: 1 };\n" + loop, old, new)
    assert edits.fate(Case("gives a", "passed", "a.test.js")).kind == kind


def test_an_assertion_that_stood_twice_must_still_stand_twice():
    source = "def test_a():\n    assert size() == 0\n    add_and_clear()\n    assert size() == 0  # again\n"
    edits = edited("test_a.py", source, "assert size() == 0  # again", "")
    assert edits.fate(Case("test_a", "passed", "test_a")).kind == "edited"


def test_importing_a_double_in_place_of_the_code_is_an_edit():
    after = {"tests/test_tax.py": PY.replace("shop.tax", "fakes").encode(), "tests/fakes.py": b"def total(_): ..."}
    assert DefinitionEdits({"tests/test_tax.py": PY.encode()}, after).fate(PY_CASE).kind == "edited"


def test_the_output_of_a_go_example_is_its_assertion():
    source = "package tax\n\nfunc ExampleTotal() {\n\tfmt.Println(Total(100))\n\t// Output: 107\n}\n"
    assert edited("tax_test.go", source, "107", "105").fate(Case("ExampleTotal", "passed", "tax")).kind == "edited"


CHECKS = "from shop.{} import parse\n\n\ndef test_{}():\n    assert parse('') is None\n"
PARSE = b"def parse(text): ..."


@pytest.mark.parametrize("left", ["", "from shop.tax import parse\n\n\ndef test_empty():\n    assert True\n"])
def test_a_look_alike_that_tests_another_module_does_not_stand_in(left):
    after = {"test_tax.py": left.encode(), "test_fee.py": CHECKS.format("fee", "blank").encode(), "shop/fee.py": PARSE}
    edits = DefinitionEdits({"test_tax.py": CHECKS.format("tax", "empty").encode()}, after)
    assert edits.fate(Case("test_empty", "passed", "test_tax")).kind != "kept"


@pytest.mark.parametrize(("left", "kind"), [(b"", "kept"), (PARSE + b" # still here", "edited")])
def test_an_import_may_follow_its_function_to_another_module_but_not_turn_to_a_namesake(left, kind):
    before = {"test_tax.py": CHECKS.format("tax", "empty").encode(), "shop/tax.py": PARSE}
    after = {"test_tax.py": CHECKS.format("fee", "empty").encode(), "shop/tax.py": left, "shop/fee.py": PARSE}
    assert DefinitionEdits(before, after).fate(Case("test_empty", "passed", "test_tax")).kind == kind


def test_removing_one_file_of_a_go_package_leaves_the_tests_of_its_other_files():
    edits = DefinitionEdits({"fee_test.go": b"package shop\n\nfunc TestFee(t *testing.T) { t.Fail() }\n"}, {})
    kinds = [edits.fate(Case(name, "passed", "example.org/shop")).kind for name in ("TestTax", "TestFee")]
    assert kinds == ["kept", "deleted"]
