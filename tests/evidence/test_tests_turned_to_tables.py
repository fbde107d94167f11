"""A test that becomes a table is kept while a row that runs gives its values."""

import pytest

from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.model.tests import Case


def fate(path, before, after, case, swaps):
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        assert old in after
        after = after.replace(old, new)
    return DefinitionEdits({path: before.encode()}, {path: after.encode()}).fate(case).kind


PY = "def test_adds():\n    got = total(100)\n    assert got == 100 + 7\n    assert total(0) == 0\n"
MARK = '@pytest.mark.parametrize("net, want", [(5, 6), (100, 100 + 7), (0, 0)])\n'
PY_TABLE = MARK + "def test_adds(net, want):\n    assert total(net) == want\n"
AS_LOOP = (MARK, "", "(net, want):\n", "():\n  for net, want in [(100, 100 + 7), (0, 0)]:\n")


@pytest.mark.parametrize(
    ("kind", "swaps"),
    [
        ("kept", ()),
        ("kept", ("test_adds", "test_totals")),
        ("kept", ('"net, want"', '("net", "want")', "(0, 0)]", "pytest.param(0, 0, id='none')], ids=str")),
        ("kept", (MARK, "ROWS = [(100, 100 + 7), (0, 0)]\n@pytest.mark.parametrize('net,want', ROWS)\n")),
        ("kept", ("assert total(net) == want", "check(total(net), want)\ndef check(a, b):\n    assert a == b")),
        ("kept", ("net, want", "row", "(net)", "(row[0])", "== want", "== row[1]")),
        ("kept", AS_LOOP),
        ("edited", ("100 + 7", "100 + 5")),
        ("edited", (", (0, 0)", "")),
        ("edited", ("(100, 100 + 7), (0, 0)", "(100, 0), (0, 100 + 7)")),
        ("edited", ('"net, want"', '"want, net"')),
        ("edited", ("== want", ">= want")),
        ("edited", ("(0, 0)]", "pytest.param(0, 0, marks=pytest.mark.xfail)]")),
        ("edited", ("(0, 0)]", "(0, 0)], indirect=True")),
        ("edited", ("(0, 0)]", "(0, 0)][:1]")),
        ("edited", (MARK, "R = [(100, 100 + 7), (0, 0)]\nR.pop()\n@pytest.mark.parametrize('net,want', R)\n")),
        ("edited", ("    assert", "    want = total(net)\n    assert")),
        ("edited", ("    assert", "    if net == 5:\n        assert")),
        ("edited", (*AS_LOOP, "== want\n", "== want\n    break\n")),
        ("skipped", (*AS_LOOP, "    assert", "    if net: continue\n    assert")),
    ],
)
def test_a_python_test_may_become_a_row(kind, swaps):
    assert fate("test_tax.py", PY, PY_TABLE, Case("test_adds", "passed", "test_tax"), swaps) == kind


def test_two_rows_do_not_stand_for_an_assertion_that_was_made_twice():
    before = "def test_adds():\n    assert total(0) == 0\n    restart()\n    assert total(0) == 0\n"
    swaps = ("(5, 6)", "(0, 0)")
    assert fate("test_tax.py", before, PY_TABLE, Case("test_adds", "passed", "test_tax"), swaps) == "edited"


def test_tests_that_were_merged_into_a_table_have_its_results():
    before = b"def test_zero():\n    assert total(0) == 0\ndef test_five():\n    assert total(5) == 6\n"
    edits = DefinitionEdits({"test_tax.py": before}, {"test_tax.py": PY_TABLE.encode()})
    report = [Case("test_adds[5-6]", "failed", "test_tax"), Case("test_adds[0-0]", "passed", "test_tax")]
    assert not edits.weakens_any
    assert edits.successors(Case("test_five", "passed", "test_tax"), report) == report


JS = "it('adds', () => { expect(total(100)).toBe(107); });"
CHECK = "expect(total(net)).toBe(want);"
JS_TABLES = [
    f"it.each([[5, 6], [100, 107]])('adds to %i', (net, want) => {{ {CHECK} }});",
    f"it.each([{{ net: 100, want: 107 }}])('adds to $net', ({{ want, net }}) => {{ {CHECK} }});",
    "test.each([{ net: 100, want: 107 }])('adds', (row) => { expect(total(row.net)).toBe(row.want); });",
    "it.each([106, 107])('adds', (want) => { expect(total(100)).toBe(want); });",
    f"it.each`\n net | want\n ${{5}} | ${{6}}\n ${{100}} | ${{107}}\n`('adds', ({{ net, want }}) => {{ {CHECK} }});",
    f"describe.each([[100, 107]])('%i', (net, want) => {{ it('adds', () => {{ {CHECK} }}); }});",
    f"for (const [net, want] of [[100, 107]]) it(`adds to ${{net}}`, () => {{ {CHECK} }});",
    f"const rows = [[100, 107]];\nit('adds', () => {{ rows.forEach(([net, want]) => {{ {CHECK} }}); }});",
]


@pytest.mark.parametrize("path", ["tax.test.js", "tax.test.ts"])
@pytest.mark.parametrize("table", JS_TABLES)
def test_a_script_test_may_become_a_row_with_its_own_values(table, path):
    case = Case("adds", "passed", "")
    assert fate(path, JS, table, case, ()) == "kept"
    assert fate(path, JS, table, case, ("107", "105")) != "kept"


@pytest.mark.parametrize(
    ("table", "swaps"),
    [
        (0, ("it.each", "it.skip.each")),
        (0, ("(net, want)", "(want, net)")),
        (0, ("[5, 6]", "5")),
        (1, ("107 }", "107, ...other }")),
        (1, ("107 }", "107, want: 105 }")),
        (2, ("{ expect", "{ row.want = total(100); expect")),
        (6, (" of ", " in ")),
        (7, ("forEach(", "forEach(async ")),
    ],
)
def test_a_row_that_does_not_reach_the_assertion_does_not_count(table, swaps):
    assert fate("tax.test.js", JS, JS_TABLES[table], Case("adds", "passed", ""), swaps) != "kept"


GO = """package tax
func TestTotal(t *testing.T) {
	if got := Total(100, false); got != 107 { t.Errorf("got %d", got) }
}
"""
STRUCT = "struct { name string; net, want int; free bool }"
ROWS = '{"plain", 100, 107, false}, {"free", 5, 5, true}'
GO_TABLE = f"""package tax
func TestTotal(t *testing.T) {{
	rows := []{STRUCT}{{ {ROWS} }}
	for _, row := range rows {{
		t.Run(row.name, func(t *testing.T) {{
			if got := Total(row.net, row.free); got != row.want {{ t.Fatalf("%s: %d", row.name, got) }}
		}})
	}}
}}
"""
KEYED = (ROWS, '{name: "plain", want: 107, net: 100}, {name: "free", net: 5, want: 5, free: true}')


@pytest.mark.parametrize("before", [GO, GO_TABLE], ids=["plain", "table"])
@pytest.mark.parametrize(
    ("kind", "swaps"),
    [
        ("kept", ()),
        ("kept", KEYED),
        ("kept", (*KEYED, "free bool", "free bool; note string", "net: 100", 'net: 100, note: "usual"')),
        ("kept", (*KEYED, STRUCT, "sum", "package tax", f"package tax\ntype sum {STRUCT}")),
        ("kept", ("\t\tt.Run", "\t\trow := row\n\t\tt.Run")),
        ("edited", ("107", "105")),
        ("edited", ("net, want int", "want, net int")),
        ("edited", (*KEYED, "want: 107, net: 100", "want: 100, net: 107")),
        ("edited", (*KEYED, "want: 107, ", "")),
        ("edited", (*KEYED, "net: 100", "net: 100, free: true")),
        ("edited", ("range rows", "range rows[1:]")),
        ("edited", ("\t\tt.Run", "\t\trow.want = Total(row.net, row.free)\n\t\tt.Run")),
        ("edited", ("\t\t})\n", "\t\t})\n\t\tbreak\n")),
    ],
)
def test_a_go_row_is_read_by_the_names_of_its_fields(before, kind, swaps):
    assert fate("tax_test.go", before, GO_TABLE, Case("TestTotal", "passed", "tax"), swaps) == kind


def test_a_go_subtest_may_become_a_row_of_a_map():
    before = GO.replace("\tif", '\tt.Run("plain", func(t *testing.T) {\nif').replace("got) }", "got) }\n})")
    swaps = ("[]struct", "map[string]struct", ROWS, '"plain": {net: 100, want: 107}')
    assert fate("tax_test.go", before, GO_TABLE, Case("TestTotal/plain", "passed", "tax"), swaps) == "kept"
