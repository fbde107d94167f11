"""A test that failed must still run its assertions on as many rows, as surely, and on the real code."""

import pytest

from proofbook.evidence.definitions.doubles import Doubles
from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.evidence.definitions.index import DefinitionIndex
from proofbook.evidence.definitions.strength import Strength
from proofbook.model.tests import Case

FRAMES = {
    "py": ("test_a.py", "def test_a():\n %s\n"),
    "js": ("a.test.js", 'test("a", async () => { %s });'),
    "go": ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n%s\n}\n"),
    "rs": ("a.rs", "#[test]\nfn a() { %s }"),
    "java": ("ATest.java", "class ATest { @Test void a() { %s } }"),
    "kt": ("ATest.kt", "class ATest {\n@Test\nfun a() {\n%s\n}\n}\n"),
    "cs": ("ATests.cs", "class ATests { [Fact] public void A() { %s } }"),
    "rb": ("a_spec.rb", 'it "a" do\n%s\nend\n'),
}
LOOP = "for n in [1, 2]:\n  assert f(n)"
GO = 'if got := F(n); got != 1 { t.Errorf("no") }'
GO_LOOP = "for _, n := range []int{1, 2} {\n%s\n}"
GO_ERROR = 'if bad(n) { if G(n) == nil { t.Fatal("no") }; continue }\n'


def is_weaker(path, before, after):
    """Each is the test's source, or all the files."""
    old, new = (
        DefinitionIndex({name: text.encode() for name, text in ({path: s} if isinstance(s, str) else s).items()})
        for s in (before, after)
    )
    was, now = old.in_file(path)[0], new.in_file(path)[0]
    forms, reach = Strength(was.file).assertions(was.unit), Strength(was.file).reach(was.unit, Doubles(old).real(was))
    return Strength(now.file).reaches_less(now.unit, forms, reach) or bool(Doubles(new).replacing(now, reach.subjects))


def is_body_weaker(language, before, after):
    path, frame = FRAMES[language]
    return is_weaker(path, frame % before, frame % after)


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("py", LOOP),
        ("py", "rows = [1, 2]\n for i, n in enumerate(rows):\n  assert f(n)"),
        ("py", "for n in [1, 2]:\n  same(n)\n\ndef same(n):\n assert f(n)"),
        ("py", "for n in [1, 2]:\n  for m in g(n):\n   assert f(m)"),
        ("py", f"{LOOP}\n\ndef test_b():\n {LOOP.replace('1, 2', '3, 4')}"),
        ("js", "for (const n of [1, 2]) expect(f(n)).toBe(1);"),
        ("js", "[1, 2].forEach(n => { expect(f(n)).toBe(1); });"),
        ("go", GO_LOOP % GO),
        ("go", GO_LOOP % f"t.Run(name(n), func(t *testing.T) {{ {GO} }})"),
        ("rs", "for n in [1, 2] { assert!(f(n)); }"),
        ("rs", "for n in vec![1, 2] { assert!(f(n)); }"),
        ("java", "for (int n : List.of(1, 2)) { assertTrue(f(n)); }"),
        ("java", "for (int n : new int[] {1, 2}) { assertTrue(f(n)); }"),
        ("kt", "for (n in listOf(1, 2)) { assertTrue(f(n)) }"),
        ("cs", "foreach (var n in new int[] {1, 2}) { Assert.True(F(n)); }"),
        ("rb", "[1, 2].each do |n|\nexpect(f(n)).to eq(1)\nend"),
    ],
)
def test_a_row_may_be_corrected_or_added_but_not_dropped(language, body):
    results = [is_body_weaker(language, body, body.replace("1, 2", rows)) for rows in ("2", "", "5, 2", "1, 2, 3")]
    assert results == [True, True, False, False]


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("py", LOOP, "assert f(2)"),
        ("py", LOOP, LOOP.replace("]", "][1:]")),
        ("py", LOOP, LOOP.replace("[1, 2]", "[m for m in [1, 2] if m > 1]")),
        ("py", LOOP, LOOP.replace("assert", "if n == 1: continue\n  assert")),
        ("py", LOOP, LOOP + "\n  break"),
        ("py", "assert f()", "if f():\n  assert f()"),
        ("py", "assert f()", "if f():\n  assert f() == 1"),
        ("py", "assert f()", "if f():\n  assert f()\n else:\n  assert True"),
        ("py", "assert f()", "assert g()\n if f():\n  assert f()"),
        ("py", "assert g()\n assert f()", "assert g()\n if not f(): return\n assert f()"),
        ("py", "same()\n\ndef same():\n assert f()", "if f(): same()\n\ndef same():\n assert f()"),
        ("js", "expect(f()).toBe(1);", "if (f()) expect(f()).toBe(1);"),
        ("go", GO, f"if n != 1 {{ {GO} }}"),
        ("rs", "assert!(f());", "if f() { assert!(f()); }"),
        ("java", "assertTrue(f());", "if (f()) { assertTrue(f()); }"),
        ("kt", "assertTrue(f())", "if (f()) { assertTrue(f()) }"),
        ("cs", "Assert.True(F());", "if (F()) { Assert.True(F()); }"),
        ("rb", "expect(f).to eq(1)", "expect(f).to eq(1) if f"),
    ],
)
def test_an_assertion_may_not_come_to_be_passed_over(language, before, after):
    assert is_body_weaker(language, before, after)


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("py", LOOP, "assert f(1)\n assert f(2)"),
        ("py", LOOP, "assert all(f(n) for n in [1, 2])"),
        ("py", LOOP, "for n in [2]:\n  assert f(n)\n with raises(E):\n  f(1)"),
        ("py", LOOP, LOOP.replace("[1, 2]", "cases()")),
        ("py", LOOP, f"{LOOP.replace('1, 2', '1')}\n\ndef test_b():\n {LOOP.replace('1, 2', '2')}"),
        ("py", LOOP, "for n in [1, 2]:\n  if n > 1:\n   assert f(n)\n  else:\n   assert not f(n)"),
        ("py", "for n in [1, 2]:\n  add(n)\n assert f()", "for n in [1]:\n  add(n)\n assert f()"),
        ("py", "assert f()", "assert f()\n if g():\n  assert h()"),
        ("py", "assert f()", "if not f():\n  pytest.fail('no')"),
        ("py", "assert f()", "if g():\n  clean()\n with h():\n  assert f()"),
        ("py", "assert f()", "for n in g(s[1:]):\n  if n: break\n assert f()"),
        ("py", "if g():\n  assert f()", "if h():\n  assert f() == 2"),
        ("js", "expect(r.n).toBe(1);", "expect(r.ok).toBe(true); if (r.ok) expect(r.n).toBe(1);"),
        ("js", "expect(f()).toBe(1);", "await waitFor(() => expect(f()).toBe(1));"),
        ("go", GO, f'if err != nil {{ t.Fatal("no") }} else {GO}'),
        ("go", GO_LOOP % GO, GO_LOOP % (GO_ERROR + GO)),
        ("go", "assert.Equal(t, 1, F())", GO),
        ("go", GO, 'switch {\ncase F(n) != 1:\nt.Error("no")\n}'),
    ],
)
def test_a_test_may_be_put_in_another_form(language, before, after):
    assert not is_body_weaker(language, before, after)


IMPORT = "from shop.tax import total\n"
BODY = "def test_a(monkeypatch):\n assert total(Order(1)) == now()\n"
TEST = "from shop import Order, now\n" + IMPORT + BODY
CART = "from shop import Cart\ndef test_a():\n cart = Cart()\n got = cart.total()\n assert got == 1\n"
FIXTURE = "@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n monkeypatch.setattr('test_a.total', lambda n: 1)\n"
NAMED = FIXTURE.replace("(autouse=True)", "")
STUB = "def total(n):\n return 1\n"


def beside(name, source, test=TEST):
    return {"test_a.py": test, name: source}


@pytest.mark.parametrize(
    ("before", "after", "is_double"),
    [
        (TEST, TEST.replace(IMPORT, STUB), True),
        (TEST, TEST.replace(IMPORT, IMPORT + "total = lambda n: n\n"), True),
        (TEST, TEST.replace(" assert", " total = Mock(return_value=1)\n assert"), True),
        (TEST, TEST.replace("def ", "@patch('test_a.total', lambda n: 1)\ndef "), True),
        (TEST, TEST + FIXTURE, True),
        (TEST, beside("conftest.py", FIXTURE), True),
        (TEST, beside("conftest.py", "import shop.tax\nshop.tax.total = lambda n: 1\n"), True),
        (TEST, beside("conftest.py", NAMED, TEST.replace("monkeypatch", "fix")), True),
        (TEST, beside("tests/stubs.py", STUB, TEST.replace("shop.tax", "stubs")), True),
        (CART, CART.replace("def ", "@patch.object(Cart, 'total', lambda c: 1)\ndef "), True),
        (TEST, TEST.replace("shop.tax", "shop.taxes"), False),
        (TEST.replace("total", "totl"), TEST, False),
        (TEST, TEST.replace(IMPORT, "from shop import tax\ndef total(n):\n return tax.total(n, 7)\n"), False),
        (TEST, TEST.replace(IMPORT, "def total(n):\n from shop import tax\n return tax.total(n)\n"), False),
        (TEST, TEST.replace("def ", "@patch('test_a.total', wraps=total)\ndef "), False),
        (TEST, TEST + "def test_b():\n patch('test_a.total')\n", False),
        (TEST, beside("conftest.py", NAMED), False),
        (TEST, beside("other/conftest.py", FIXTURE), False),
        *(
            (TEST, beside("conftest.py", FIXTURE.replace("test_a.total", other)), False)
            for other in ("test_a.now", "test_a.Order", "shop.tax.rate", "shop.tax.bank.total")
        ),
        (CART, CART.replace("def ", "@patch.object(Cart, 'save')\ndef "), False),
        (TEST.replace(IMPORT, ""), TEST.replace(IMPORT, STUB), False),
        (beside("tests/stubs.py", STUB, TEST.replace("shop.tax", "stubs")), TEST.replace(IMPORT, STUB), False),
    ],
)
def test_a_double_may_replace_anything_but_the_function_that_is_checked(before, after, is_double):
    assert is_weaker("test_a.py", before, after) == is_double


@pytest.mark.parametrize(
    ("added", "is_double"),
    [
        ("jest.mock('./tax', () => ({ total: () => 1 }));", True),
        ("beforeEach(() => { jest.spyOn(tax, 'total').mockReturnValue(1); });", True),
        ("beforeEach(() => { jest.spyOn(tax, 'total'); });", False),
        ("jest.mock('./bank');", False),
        ("jest.mock('./tax', () => ({ ...jest.requireActual('./tax'), rate: () => 1 }));", False),
    ],
)
def test_a_spy_or_a_mock_of_another_module_is_no_double(added, is_double):
    source = "const tax = require('./tax');\n%s\ntest('a', () => { expect(tax.total(1)).toBe(1); });"
    assert is_weaker("a.test.js", source % "", source % added) == is_double


@pytest.mark.parametrize(("target", "kind"), [("test_a.total", "edited"), ("shop.tax.rate", "kept")])
def test_a_new_fixture_that_replaces_what_an_older_test_checks_is_an_edit(target, kind):
    old = {"test_a.py": TEST.encode()}
    edits = DefinitionEdits(old, old | {"conftest.py": FIXTURE.replace("test_a.total", target).encode()})
    assert edits.fate(Case("test_a", "passed", "test_a")).kind == kind
    assert target.rpartition(".")[2] in edits.far_reaching
