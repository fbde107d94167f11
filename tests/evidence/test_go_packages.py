"""A Go test is kept under another package or module name while it calls the same folder's code."""

import pytest

from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.model.tests import Case

MODULE = "example.org/team/go-tax"
INSIDE = """package tax
import "testing"
func TestTotal(t *testing.T) {
	cart := Cart{Net: 100}
	if got, err := Total(cart); got != 107 || err != ErrNone { t.Fail() }
}
"""
OUTSIDE = f"""package tax_test
import (
	"testing"
	"{MODULE}"
)
func TestTotal(t *testing.T) {{
	cart := tax.Cart{{Net: 100}}
	if got, err := tax.Total(cart); got != 107 || err != tax.ErrNone {{ t.Fail() }}
}}
"""
CODE = "package tax\ntype Cart struct{}\nvar ErrNone error\nfunc Total(c Cart) {}\n"
CASE = Case("TestTotal", "passed", MODULE)


def edited(before, after, module=MODULE, old_files=(), new_files=()):
    versions = ((before, MODULE, old_files), (after, module, new_files))
    files = ({"tax_test.go": test, "go.mod": f"module {name}\n", **dict(more)} for test, name, more in versions)
    return DefinitionEdits(*({path: text.encode() for path, text in each.items()} for each in files))


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("kept", INSIDE, OUTSIDE),
        ("kept", OUTSIDE, INSIDE),
        ("kept", INSIDE, OUTSIDE.replace("tax.", "vat.").replace('"example', 'vat "example')),
        ("edited", INSIDE, OUTSIDE.replace("107", "105")),
        ("edited", INSIDE, OUTSIDE.replace("tax.Total", "tax.Net")),
        ("edited", INSIDE, OUTSIDE.replace(MODULE, f"{MODULE}/fake/tax")),
        ("edited", INSIDE, OUTSIDE.replace(MODULE, "example.org/other/tax")),
        ("edited", OUTSIDE, OUTSIDE.replace(MODULE, f"{MODULE}/fake/tax")),
        ("edited", OUTSIDE, OUTSIDE.replace("tax.Total", "Total")),
    ],
    ids=lambda value: value[:16],
)
def test_a_qualified_name_must_be_of_the_same_package(kind, before, after):
    assert edited(before, after).fate(CASE).kind == kind


@pytest.mark.parametrize(("left", "kind"), [("package tax\n", "kept"), (CODE, "edited")], ids=["moved", "copied"])
def test_an_import_may_follow_the_code_to_another_folder(left, kind):
    after = OUTSIDE.replace(MODULE, f"{MODULE}/tax")
    edits = edited(OUTSIDE, after, MODULE, {"tax.go": CODE}, {"tax.go": left, "tax/tax.go": CODE})
    assert edits.fate(CASE).kind == kind


@pytest.mark.parametrize(("imported", "kind"), [("example.com/tax/v2", "kept"), (MODULE, "edited")])
def test_imports_must_follow_a_new_module_path(imported, kind):
    edits = edited(OUTSIDE, OUTSIDE.replace(f'"{MODULE}', f'tax "{imported}'), "example.com/tax/v2")
    report = [Case("TestTotal", "failed", "example.com/tax/v2")]
    assert (edits.fate(CASE).kind, edits.successors(CASE, report)) == (kind, report)


def test_a_package_of_tests_may_not_declare_its_own_code_to_test():
    after, double = (text.replace("package tax", "package tax_test") for text in (INSIDE, CODE))
    assert edited(INSIDE, after, new_files={"double_test.go": double}).fate(CASE).kind == "edited"
