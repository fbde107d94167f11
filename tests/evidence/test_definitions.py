"""Finding a report's case in source, and following its edits, in each language."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.evidence.definitions.index import DefinitionIndex
from proofbook.evidence.definitions.languages import may_hold_tests
from proofbook.model.tests import Case

PY, JS, GO, RS = "api/tests/test_tax.py", "web/tax.test.ts", "shop/tax/tax_test.go", "src/tax/mod.rs"
JAVA, KT, CS = "src/test/java/shop/TaxTest.java", "src/test/kotlin/VatTest.kt", "Shop.Tests/All.cs"
SPEC, MINI = "spec/tax_spec.rb", "test/tax_test.rb"
SOURCES = {
    PY: """\
def test_adds():
    assert total(1) == 1

class Shared:
    def test_inherited(self):
        assert self.rate

class TestTax(Shared):
    @pytest.mark.skip
    @pytest.mark.parametrize("n", [1])
    def test_adds(self, n):
        assert total(n)
""",
    JS: """\
describe('tax', () => {
  it('adds', () => { expect(total(1)).toBe(1); });
  describe('abroad', () => {
    it('adds', () => { expect(total(2)).toBe(2); });
    test.each([[1]])('rounds %i up', (n: number) => { expect(round(n)).toBe(1); });
    it.todo('refunds');
  });
  for (const name of ['vat', 'gst']) it(`knows ${name}`, () => { expect(known(name)).toBe(true); });
  for (const name of ['toll']) it(`knows ${name}`, () => { expect(known(name)).toBe(false); });
});
""",
    GO: """\
package tax

import "testing"

func TestTotal(t *testing.T) {
	cases := []struct{ name string; net, want int }{
		{name: "plain", net: 100, want: 107},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := Total(c.net); got != c.want {
				t.Errorf("got %d", got)
			}
		})
	}
	t.Run("of nothing", func(t *testing.T) {
		assert.Equal(t, 0, Total(0), "no tax")
	})
}

func (s *TaxSuite) TestRate() { s.Equal(7, Rate()) }
""",
    RS: """\
pub fn total(net: u32) -> u32 { net + net / 14 }

#[cfg(test)]
mod tests {
    use super::*;
    const GROSS: u32 = 107;

    #[test]
    fn adds() {
        let got = total(100);
        assert_eq!(got, GROSS, "wrong sum");
        assert!(parse("1").is_ok());
    }
}
""",
    JAVA: """\
package shop;

class TaxTest {
    private static final int GROSS = 107;

    @Test void adds() { assertTrue(Tax.ready()); }

    @Nested @DisplayName("when abroad")
    class Abroad {
        @Test @DisplayName("adds the tax")
        void adds() {
            int got = Tax.total(100);
            assertEquals(GROSS, got, "wrong sum");
        }

        @ParameterizedTest @MethodSource("nets")
        void rounds(int net) { assertThat(Tax.round(net)).isEqualTo(net); }

        static Stream<Integer> nets() { return Stream.of(1, 2); }
    }
}
""",
    KT: """\
package shop

class VatTest {
    private val gross = 107

    @Test
    fun `adds the tax`() {
        val got = total(100)
        assertEquals(gross, got)
        rate() shouldBe 7
    }
}
""",
    CS: """\
namespace Shop.Tests;

public class TaxTests
{
    [Theory]
    [InlineData(100, 107)]
    public void Adds(int net, int gross)
    {
        var got = Tax.Total(net);
        Assert.Equal(gross, got);
    }

    public class Abroad
    {
        [Fact(DisplayName = "adds nothing")]
        public void Adds() => Assert.Equal(1, Tax.Abroad(1));
    }
}
""",
    SPEC: """\
RSpec.describe Shop::Tax do
  let(:gross) { 107 }

  describe "#total" do
    it "adds the tax" do
      got = subject.total(100)
      expect(got).to eq(gross)
    end
  end
end
""",
    MINI: """\
class TaxTest < Minitest::Test
  def setup
    @gross = 107
  end

  def test_adds
    assert_equal @gross, Tax.total(100)
  end

  test "rounds up" do
    assert Tax.round(1)
  end
end
""",
}
BYTES = {path: text.encode() for path, text in SOURCES.items()}


def case(name, suite="", file="", groups=()):
    return Case(name, "passed", suite, file, properties=tuple(f"group={group}" for group in groups))


CASES = {
    GO: case("TestTotal", "example.com/m/shop/tax"),
    RS: case("tax::tests::adds", "shop"),
    JAVA: case("adds", "shop.TaxTest$Abroad"),
    KT: case("adds the tax()", "shop.VatTest"),
    CS: case("Adds(net: 100, gross: 107)", "Shop.Tests.TaxTests"),
    SPEC: case("Shop::Tax#total adds the tax", "spec.tax_spec", "./spec/tax_spec.rb"),
    MINI: case("test_adds", "TaxTest"),
}


@pytest.mark.parametrize(
    ("reported", "path", "line"),
    [
        (case("test_adds", "tests.test_tax"), PY, 1),
        (case("test_adds[a.b-(1)]", "api.tests.test_tax.TestTax"), PY, 9),
        (case("test_inherited", "test_tax.TestTax", "/home/ci/shop/api/tests/test_tax.py"), PY, 5),
        (case("tax adds", "tax adds"), JS, 2),
        (case("tax > abroad > adds", "tax.test.ts"), JS, 4),
        (case("tax abroad adds", "adds", r"C:\shop\web\tax.test.ts"), JS, 4),
        (case("adds", "tax abroad"), JS, 4),
        (case("adds", "test", groups=("tax", "abroad")), JS, 4),
        (case("tax abroad rounds 1 up", "tax abroad rounds 1 up"), JS, 5),
        (case("tax knows gst", "tax knows gst"), JS, 8),
        (case("tax knows toll", "tax knows toll"), JS, 9),
        (case("TestTotal/plain", "example.com/m/shop/tax"), GO, 5),
        (case("TestTotal/of_nothing", "github.com/us/shop/v2/tax"), GO, 16),
        (case("TestTaxSuite/TestRate", "example.com/m/shop/tax"), GO, 21),
        (CASES[RS], RS, 8),
        (case("adds", "tax::tests"), RS, 8),
        (case("adds()", "shop.TaxTest"), JAVA, 6),
        (CASES[JAVA], JAVA, 10),
        (case("adds the tax", "shop.TaxTest$Abroad"), JAVA, 10),
        (case("rounds(int)[2]", "shop.TaxTest$Abroad"), JAVA, 16),
        (CASES[KT], KT, 6),
        (CASES[CS], CS, 5),
        (case("adds nothing", "Shop.Tests.TaxTests+Abroad"), CS, 15),
        (CASES[SPEC], SPEC, 5),
        (CASES[MINI], MINI, 6),
        (case("test_rounds_up", "TaxTest", "test/tax_test.rb"), MINI, 10),
    ],
)
def test_a_case_is_found_as_its_runner_names_it(reported, path, line):
    found = DefinitionIndex(BYTES).find(reported)
    assert found and (found.path, found.line) == (path, line)


@pytest.mark.parametrize(
    "reported",
    [
        case("test_adds", "tests.test_post"),
        case("test_adds", "web.tests.test_tax"),
        case("test_adds", "tests.test_tax.TestPost"),
        case("post adds", "post adds"),
        case("tax > adds", "post.test.ts"),
        case("adds", "test", groups=("post",)),
        case("TestTotal", "example.com/m/shop/post"),
        case("TestTotal", "example.com/m"),
        case("post::tests::adds", "shop"),
        case("adds", "post.TaxTest"),
        case("adds", "shop.TaxTest$Home"),
        case("Adds", "Shop.Tests.PostTests"),
        case("test_adds", "PostTest"),
    ],
)
def test_a_namesake_in_another_place_is_not_found(reported):
    assert DefinitionIndex(BYTES).find(reported) is None


def test_a_case_that_may_be_either_of_two_tests_is_not_found():
    index = DefinitionIndex({JS: BYTES[JS], "app/tax.test.ts": BYTES[JS]})
    assert index.find(case("tax adds", "tax adds")) is None


def test_a_definition_gives_its_groups_lines_and_whether_it_is_skipped():
    index = DefinitionIndex(BYTES)
    found = index.find(case("test_adds[1]", "tests.test_tax.TestTax"))
    assert (found.name, found.groups, found.end_line, found.skipped) == ("test_adds", ("TestTax",), 12, True)
    assert [test.name for test in index.in_file(JS) if test.skipped] == ["refunds"]


def test_the_shape_of_a_test_changes_with_its_code_but_not_its_name_or_layout():
    forms = [
        "def test_a(): assert f('x', 1)",
        'def test_b():\n  "Doc"\n  assert (f("x",\n 1,))  # why',
        "def test_a(): assert f('x', 2)",
    ]
    first, second, third = (DefinitionIndex({PY: form.encode()}).in_file(PY)[0].shape for form in forms)
    assert first == second != third


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        (GO, "got", "sum", "kept"),
        (GO, '"got %d"', '"wrong: %d"', "kept"),
        (GO, "no tax", "nothing is taxed", "kept"),
        (GO, '"plain"', '"ordinary"', "kept"),
        (GO, "107},\n", '107},\n{name: "big", net: 200, want: 214},\n', "kept"),
        (GO, "t.Errorf", "t.Fatalf", "kept"),
        (GO, "\tcases :=", "\tt.Parallel()\n\tcases :=", "kept"),
        (GO, "107", "105", "edited"),
        (GO, "!=", ">", "edited"),
        (GO, "t.Errorf", "t.Logf", "edited"),
        (GO, "range cases", "range cases[:0]", "edited"),
        (GO, "\t\tt.Run(c", "\t\tcontinue\n\t\tt.Run(c", "skipped"),
        (GO, "\tcases :=", "\tt.Skip()\n\tcases :=", "skipped"),
        (GO, "\t\tassert.Equal", "\t\tt.Skip()\n\t\tassert.Equal", "edited"),
        (GO, "package tax", "//go:build never\n\npackage tax", "skipped"),
        (GO, "TestTotal", "testTotal", "deleted"),
        (RS, "net + net / 14", "net * 107 / 100", "kept"),
        (RS, "got", "sum", "kept"),
        (RS, ', "wrong sum"', ",", "kept"),
        (RS, "107", "105", "edited"),
        (RS, "is_ok", "is_err", "edited"),
        (RS, "assert_eq", "assert_ne", "edited"),
        (RS, "#[test]", "#[test]\n#[ignore]", "skipped"),
        (RS, "#[test]", "#[test]\n#[should_panic]", "skipped"),
        (RS, "cfg(test)", "cfg(any())", "skipped"),
        (RS, "#[test]", "", "deleted"),
        (JAVA, "int got", "final var got", "kept"),
        (JAVA, "got", "sum", "kept"),
        (JAVA, "wrong sum", "bad", "kept"),
        (JAVA, "107", "105", "edited"),
        (JAVA, "(100)", "(98)", "edited"),
        (JAVA, "@Nested", "@Disabled @Nested", "skipped"),
        (JAVA, "int got", "assumeTrue(false); int got", "skipped"),
        (JAVA, "@Nested", "", "deleted"),
        (JAVA, "@Test @D", "@D", "deleted"),
        (KT, "got", "sum", "kept"),
        (KT, "val got", "val got: Int", "kept"),
        (KT, "adds the tax", "adds VAT", "kept"),
        (KT, "107", "105", "edited"),
        (KT, "shouldBe", "shouldNotBe", "edited"),
        (KT, "@Test", "@Test\n    @Ignore", "skipped"),
        (CS, "got", "sum", "kept"),
        (CS, "[Theory]", "[Theory]\n[InlineData(0, 0)]", "kept"),
        (CS, "107", "105", "edited"),
        (CS, "Equal(gross", "NotEqual(gross", "edited"),
        (CS, "[Theory]", '[Theory(Skip = "later")]', "skipped"),
        (SPEC, "got", "sum", "kept"),
        (SPEC, '"', "'", "kept"),
        (SPEC, "eq(gross)", "eq gross", "kept"),
        (SPEC, "107", "105", "edited"),
        (SPEC, ".to ", ".not_to ", "edited"),
        (SPEC, "gross)\n    end", "gross)\n    rescue Exception\n    end", "edited"),
        (SPEC, "it ", "xit ", "skipped"),
        (SPEC, 'tax" do', 'tax", :skip do', "skipped"),
        (SPEC, "      got =", "      pending\n      got =", "skipped"),
        (MINI, "@gross", "@paid", "kept"),
        (MINI, "107", "105", "edited"),
        (MINI, "    @gross =", "    skip 'later'\n    @gross =", "skipped"),
    ],
)
def test_each_language_tells_a_weakened_test_from_a_tidied_one(path, old, new, kind):
    assert old in SOURCES[path]
    edits = DefinitionEdits({path: BYTES[path]}, {path: SOURCES[path].replace(old, new).encode()})
    assert edits.fate(CASES[path]).kind == kind


@pytest.mark.parametrize(("rows", "kind"), [("1, 2, 3", "kept"), ("1", "edited")])
def test_the_rows_that_a_method_provides_may_only_grow(rows, kind):
    edits = DefinitionEdits({JAVA: BYTES[JAVA]}, {JAVA: SOURCES[JAVA].replace("1, 2", rows).encode()})
    assert edits.fate(case("rounds(int)[1]", "shop.TaxTest$Abroad")).kind == kind


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.sampled_from(sorted(BYTES)), st.integers(0, 500), st.integers(0, 30), st.binary(max_size=3))
def test_a_damaged_file_is_read_as_far_as_it_goes_and_equals_itself(path, start, size, noise):
    damaged = BYTES[path][:start] + noise + BYTES[path][start + size :]
    for before, after in ((BYTES[path], damaged), (damaged, BYTES[path])):
        assert DefinitionEdits({path: before}, {path: after}).weakens_any in (True, False)
    assert not DefinitionEdits({path: damaged}, {path: damaged + b"\n"}).weakens_any


@pytest.mark.slow
@pytest.mark.parametrize("value", ["(" * 2000 + "1" + ")" * 2000, "[" * 2000 + "1" + "]" * 2000, "1" + " + 2" * 2000])
def test_a_very_deep_expression_is_still_compared(value):
    before = f"def test_a():\n    assert f() == {value}\n".encode()
    edits = [DefinitionEdits({PY: before}, {PY: before.replace(*swap)}) for swap in ((b"_a", b"_b"), (b"1", b"3"))]
    assert [each.fate(case("test_a", "tests.test_tax")).kind for each in edits] == ["kept", "edited"]


def test_only_test_files_and_rust_may_hold_tests():
    assert all(map(may_hold_tests, [*SOURCES, "features/pay.feature", "tests/TaxTest.php", "src/__tests__/a.jsx"]))
    assert not any(map(may_hold_tests, ["shop/latest.py", "tests/data.json", "tests/helper.go", "src/Contest.java"]))


def test_no_grammar_is_loaded_but_that_of_the_file_which_a_case_points_to():
    script = f"""
import sys
from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.evidence.definitions.index import Case, DefinitionIndex
index = DefinitionIndex({BYTES!r})
assert "tree_sitter" not in sys.modules
assert index.find(Case("test_adds", "passed", "tests.test_tax"))
print(*(name for name in sys.modules if name.startswith("tree_sitter_") and "." not in name))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["tree_sitter_python"]
