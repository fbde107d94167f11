"""Which tests cannot fail. To accuse one that can is as bad as to miss one."""

import pytest

from proofbook.evidence.definitions.emptiness import cannot_fail, hidden_by
from proofbook.evidence.definitions.index import DefinitionIndex

# file -> a test round `§`, bodies that check nothing, and bodies that may fail
BODIES = {
    "test_a.py": (
        "def test_a(self):\n    §\n",
        "pass|...|'Later.'|return|assert True|assert 1 + 1 == 2, f'{cart}'|assert not [] and 'a' in 'ab'|print('ok')"
        "|x = 1; assert x == 1|self.assertTrue(True)|self.assertEqual(1, 1, msg='m')|return\n    assert total() == 1"
        "|if False:\n        assert total()|if 1 != 1:\n        raise AssertionError|assert {'a': None} is not None",
        "total()|import cart|from cart import total|cart.total|RATE|assert RATE == 7|assert cart[0]|self.total = 1"
        "|x = total(); assert True|assert f'{cart}'|self.assertParses('1')|self.assertEqual('1')|check(1, 1)|RATE += 1"
        "|print(total())|assert equal(1, 1)|with cart:\n        pass|for x in cart:\n        pass|assert {RATE: 1}"
        "|if RATE:\n        return\n    assert False|if True:\n        total()|'>>> total()'|raise Later|del cart.x"
        "|if False:\n        pass\n    else:\n        total()|if True:\n        pass\n    total()|self.assertTrue(t)",
    ),
    "a.test.ts": (
        "it('a', async (t) => { § })",
        "|/* later */|expect(true).toBe(true)|expect(1).not.toEqual(2)|const x: number = 1; expect(x).toBeDefined()"
        "|assert.ok(true)|assert(1)|assert.deepStrictEqual({a: [1]}, {a: [1]})|expect(1).to.be.ok|t.pass()|t.is(1, 1)"
        "|console.log('ok')|return; expect(total()).toBe(1)|await Promise.resolve()|t.test('b', () => {})",
        "total()|new Cart()|await import('./cart')|require('./cart')|cart.total|expect(RATE).toBe(7)|rate = 1"
        "|expect('a@b').toBeEmail()|expect(1).toMatchSnapshot()|expect('1', '1')|expect({cart}).toBeDefined()|<A>1"
        "|const c: Cart = {}|const c = {} as Cart|const c = {} satisfies Cart|expectTypeOf<A>().toEqualTypeOf<B>()"
        "|type A = Is<B>|// @ts-expect-error\nconst a: string = 1|sql`a`|expect(`${cart}`).toBe('')|await ready"
        "|expect(() => total()).not.toThrow()|t.test('b', () => total())|expect(isEqual(1, 1)).toBe(true)|ok(1)",
    ),
    "a_test.go": (
        "package a\nfunc TestA(t *testing.T) { § }",
        '|t.Log("ok")|t.Parallel()|assert.True(t, true)|require.Equal(t, 1, 1)|x := 1; _ = x'
        '|if 1 != 1 { t.Fatal("no") }|t.Run("b", func(t *testing.T) {})',
        "Total()|var _ Store = (*Cart)(nil)|var c Cart; _ = c|_ = Cart{}|check(t, 1)|Rate = 1|if Rate != 7 { t.Fail() }"
        '|t.Run("b", checkTotal)|if x := Total(); true { _ = x }|assert.Equal(t, 7, Rate)|t.Fatal("later")',
    ),
    "a.rs": (
        "#[test]\nfn a() { § }",
        '|assert!(true);|assert_eq!(2 + 2, 4);|let x = 1; assert_ne!(x, 2, "m");|println!("ok"); Ok(())',
        "total();|let _: Cart = 1;|is_send::<Cart>();|assert!(RATE > 1);|assert_eq!(total(), 1);|todo!()|use a::B;"
        '|assert_parses!("1");|"1".parse::<Cart>().unwrap();|const _: () = check();|let x = 1; assert!(x.is_fine());',
    ),
    "ATest.java": (
        "class ATest { @Test void a() { § } }",
        "|assertTrue(true);|Assertions.assertEquals(1, 1);|assertThat(1).isEqualTo(1);|assertThat(1, is(1));"
        '|assert true;|String s = "a"; assertNotNull(s);|System.out.println("ok");',
        'new Cart();|Cart c = null;|assertNotNull(cart);|int x = Cart.RATE;|assertValid("a");|assertThat(1, isPrime());'
        "|assertNotNull(Cart.class);|rate = 1;|verify(till);",
    ),
    "ATest.kt": (
        "class ATest {\n  @Test\n  fun a() {\n    §\n  }\n}",
        "|assertTrue(true)|assertEquals(1, 1)|1 shouldBe 1|val x = 1\nassertTrue { x == 1 }|runTest { }",
        'Cart()|rate shouldBe 1|assertEquals("1", "$rate")|"a" / "b"|val c: Cart? = null|1.euro shouldBe 1|TODO()',
    ),
    "ATests.cs": (
        "class ATests { [Fact] public async Task A() { § } }",
        "|Assert.True(true);|Assert.That(1, Is.EqualTo(1));|true.Should().BeTrue();|Assert.Pass();"
        "|var x = 1; Assert.AreEqual(1, x);|await Task.CompletedTask;",
        'Money m = 1;|var c = new Cart();|Guard.Against.Null("a");|Assert.Equal(7, Rate);|_ = cart.Total;|"a".Slug();',
    ),
    "a_spec.rb": (
        "it 'a' do\n  §\nend",
        "|assert true|assert_equal 1, 1|expect(true).to be true|expect(1).to eq(1)|expect(1).to be_truthy|pass|x = :a",
        "total|Cart|@cart.total|is_expected.to eq 1|should be true|expect(1).to be_prime|assert_response :ok|`check`"
        '|assert 1.day|assert "#{cart}"|expect(subject).to be true|assert_equal 1, RATE|expect(1).to eq(total)',
    ),
}
CLASS = "class TestA(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): total()\n"
TRY = "def test_a():\n    try:\n        assert f()\n    except Exception as e:\n        pass\n"
CATCH = "import { test } from 'vitest'\ntest('a', () => { try { expect(f()).toBe(1) } catch (e) {} })"
GROUP = "describe('g', () => { §; it('a', () => {}); it('b', () => total()) })"
# The first test of each has an empty body.
STILL_EMPTY = [
    ("test_a.py", "@pytest.mark.parametrize('n', [1, 2])\n@pytest.mark.slow\ndef test_a(n, tmp_path): pass"),
    ("test_a.py", "\ufefffrom cart import total\r\n\r\nasync def test_a():\r\n    pass\r\n"),
    ("test_a.py", CLASS + "    def setUp(self): self.cart = Cart()"),
    ("a.test.js", GROUP.replace("§", "beforeEach(() => { cart = new Cart() })")),
    ("a.test.js", "import { ok } from 'node:assert'\ntest('a', { timeout: 5 }, () => ok(true))"),
    ("a.test.js", "const assert = require('assert')\nit('a', function (done) { assert.ok(1); done() })"),
    ("a.spec.tsx", "import { test, expect } from '@playwright/test'\ntest('a', async ({ page }) => {})"),
    ("ATest.java", 'class ATest { @ParameterizedTest @ValueSource(strings = "a") void a(String s) {} }'),
    ("ATest.kt", "class ATest {\n  @Test\n  fun a() = Unit\n}"),
    ("a_test.rb", "class ATest < Minitest::Test\n  def test_a; end\nend"),
]
CHECKED_FROM_OUTSIDE = [
    ("test_a.py", "def test_a(migrated_database): pass"),
    ("test_a.py", "@pytest.mark.usefixtures('app')\ndef test_a(): pass"),
    ("test_a.py", "pytestmark = pytest.mark.usefixtures('app')\ndef test_a(): pass"),
    ("test_a.py", "@pytest.mark.parametrize('app', [1], indirect=True)\ndef test_a(app): pass"),
    ("test_a.py", "@matches_golden('a.txt')\ndef test_a(): return 'a'"),
    ("test_a.py", "def test_a(): pass\ntest_a = checked(test_a)"),
    ("test_a.py", CLASS + "    def tearDown(self): self.assertFalse(leaks())"),
    ("test_a.py", "class TestA:\n    def assertTrue(self, x): total(x)\n    def test_a(self): self.assertTrue(1)"),
    ("test_a.py", CLASS + "@pytest.fixture(autouse=True)\ndef clean():\n    yield\n    assert not leaks()"),
    ("test_a.py", "class TestA(GoldenFiles):\n    def test_a(self): 'a.txt'"),
    ("test_a.py", "def test_a(): pass\ndef broken(:"),
    ("a.test.js", GROUP.replace("§", "afterEach(() => expect(errors).toEqual([]))")),
    ("a.test.js", GROUP.replace("§", "afterEach(verifyNoLeaks)")),
    ("a.test.js", "describe('g', () => { before(() => start()); it('starts', () => {}) })"),
    ("a.test.js", "import { expect } from '../src'\nit('a', () => expect(1).toBe(1))"),
    ("a.test.js", "import { print } from 'printer'\nit('a', () => print('a'))"),
    ("a.test.js", "it('a', checkTotal)"),
    ("a.test.js", "test('a', matchesGolden, () => {})"),
    ("a.spec.ts", "test('a', async ({ loggedIn }) => {})"),
    ("a_test.go", 'package a\nfunc ExampleA() {\n\tfmt.Println("a")\n\t// Output: a\n}'),
    ("a.rs", "#[test]\n#[should_panic]\nfn a() { assert!(false); }"),
    ("a.rs", "#[sqlx::test]\nasync fn a() {}"),
    ("ATest.java", "@SpringBootTest class ATest { @Test void contextLoads() {} }"),
    ("ATest.java", "class ATest extends WithContext { @Test void contextLoads() {} }"),
    ("ATest.java", "class ATest { @Test(expected = Late.class) void a() {} }"),
    ("ATest.java", "abstract class ATest { @Test abstract void a(); }"),
    ("ATest.java", 'class ATest { @ParameterizedTest @ValueSource(strings = "1") void a(Money m) {} }'),
    ("ATests.cs", "class ATests : IClassFixture<App> { [Fact] void A() {} }"),
    ("ATests.cs", "class ATests { [Fact] void A() {} [Fact] void B() {} void Dispose() { till.VerifyAll(); } }"),
    ("a_spec.rb", "describe 'g' do\n  before { till.expects(:open) }\n  it('a') { }\n  it('b') { total }\nend"),
]


def is_accused(path, source):
    return cannot_fail(DefinitionIndex({path: source.encode()}).in_file(path)[0])


@pytest.mark.parametrize("path", BODIES)
def test_a_body_of_constants_alone_cannot_fail(path):
    test, empty, _ = BODIES[path]
    assert [body for body in empty.split("|") if not is_accused(path, test.replace("§", body))] == []


@pytest.mark.parametrize("path", BODIES)
def test_a_body_that_may_reach_the_code_or_the_type_checker_counts(path):
    test, _, sound = BODIES[path]
    assert [body for body in sound.split("|") if is_accused(path, test.replace("§", body))] == []


@pytest.mark.parametrize(("path", "source"), STILL_EMPTY)
def test_labels_tables_and_shared_set_up_do_not_make_an_empty_test_count(path, source):
    assert is_accused(path, source)


@pytest.mark.parametrize(("path", "source"), CHECKED_FROM_OUTSIDE)
def test_an_empty_body_counts_if_what_runs_with_it_may_fail_it(path, source):
    assert not is_accused(path, source)


def test_a_very_deep_expression_counts_and_breaks_nothing():
    assert not is_accused("test_a.py", "def test_a():\n    assert " + "1 + " * 3000 + "RATE")


@pytest.mark.parametrize(
    ("source", "is_empty"),
    [
        (TRY, True),
        (TRY.replace(" Exception as e", ""), True),
        (TRY.replace("pass", "print(e)"), True),
        ("def test_a():\n    with suppress(Exception):\n        assert f()", True),
        ("def test_a():\n    assert True or f()", True),
        (CATCH, True),
        (TRY.replace("Exception", "KeyError"), False),
        (TRY.replace("pass", "assert False"), False),
        (TRY.replace("pass", "raise"), False),
        (TRY.replace("assert f()", "f(); pytest.fail()"), False),
        (TRY + "    else:\n        assert False", False),
        (TRY.replace("pass", "return") + "    assert False", False),
        (CATCH.replace("vitest", "ava"), False),
        (CATCH.replace("{} }", "{ throw e } }"), False),
    ],
)
def test_a_test_that_swallows_every_failure_cannot_fail(source, is_empty):
    assert is_accused("test_a.py" if source.startswith("def") else "a.test.js", source) == is_empty


ASYNC = "import unittest\nclass A(unittest.TestCase):\n    async def test_a(self):\n        assert await f()\n"
BARE = ASYNC.replace("unittest.", "")


@pytest.mark.parametrize(
    ("source", "is_empty"),
    [
        (ASYNC, True),
        (BARE.replace("import unittest", "from unittest import TestCase"), True),
        (BARE.replace("import unittest", "from django.test import TestCase"), False),
        (ASYNC.replace("import unittest", "from twisted.trial import unittest"), False),
        (ASYNC.replace(".TestCase", ".IsolatedAsyncioTestCase"), False),
        (ASYNC.replace("(unittest.TestCase)", ""), False),
        (ASYNC.replace("TestCase", "TestCase, Mixin"), False),
        (ASYNC.replace("TestCase", "TestCase, metaclass=Awaiting"), False),
        (ASYNC.replace("    async", "    @run_it\n    async"), False),
        (ASYNC + "    def run(self, result):\n        wait(self)\n", False),
        (ASYNC + "    test_a = run_it(test_a)\n", False),
        (ASYNC + "class B(A, unittest.IsolatedAsyncioTestCase):\n    pass\n", False),
        ("def test_a():\n    return f() == 1", False),
    ],
)
def test_an_async_test_cannot_fail_only_where_nothing_can_await_it(source, is_empty):
    assert is_accused("test_a.py", source) == is_empty


FIRST, SECOND = "def test_a():\n    assert f()\n", "def test_a():\n    assert g()\n"


@pytest.mark.parametrize(
    ("source", "is_hidden"),
    [
        (FIRST + SECOND, True),
        (FIRST + FIRST, False),
        (FIRST + "test_b = test_a\n" + SECOND, False),
        ("@register\n" + FIRST + SECOND, False),
        ("if WINDOWS:\n    def test_a(): f()\nelse:\n    def test_a(): g()\n", False),
        ("class TestA:\n    def test_a(self): f()\nclass TestB:\n    def test_a(self): g()\n", False),
    ],
)
def test_a_test_is_hidden_only_by_a_namesake_that_surely_replaces_it(source, is_hidden):
    tests = DefinitionIndex({"test_a.py": source.encode()}).in_file("test_a.py")
    assert any(map(hidden_by, tests)) == is_hidden
