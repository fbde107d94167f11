"""What can fail a test is counted alike in each language."""

import pytest

from proofbook.evidence.definitions.index import DefinitionIndex
from proofbook.evidence.definitions.strength import Strength

FRAMES = {
    "py": ("test_a.py", "def test_a():\n    %s\n"),
    "js": ("a.test.js", 'test("a", async () => { %s });'),
    "go": ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n%s\n}\n"),
    "rs": ("a.rs", "#[test]\nfn a() { %s }"),
    "java": ("ATest.java", "class ATest { @Test void a() { %s } }"),
    "kt": ("ATest.kt", "class ATest {\n@Test\nfun a() {\n%s\n}\n}\n"),
    "cs": ("ATests.cs", "class ATests { [Fact] public void A() { %s } }"),
    "rb": ("a_spec.rb", 'it "a" do\n%s\nend\n'),
}
TWO = "assert f(1) == 1\n    assert f(2) == 2"
RAISES = "with pytest.raises(E):\n        f()"
EXPECTING = "with pytest.raises(E):\n        "
GO = 'if f() != 1 { t.Errorf("no") }'


def has_lost(language, before, after):
    path, frame = FRAMES[language]
    old, new = (DefinitionIndex({path: (frame % body).encode()}).in_file(path)[0] for body in (before, after))
    was, now = Strength(old.file), Strength(new.file)
    forms = was.assertions(old.unit)
    return now.has_lost(new.unit, forms, was.comparisons(old.unit, forms))


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("py", TWO, "assert f(1) == 1"),
        ("py", TWO, "assert f(1) == 1\n    assert True"),
        ("py", TWO, "assert f(1) == 1\n    f(2) == 2"),
        ("py", TWO, "assert f(1) == 1\n\ndef test_b():\n    assert g()"),
        ("py", "assert f()", "f()"),
        ("py", f"{TWO}\n\ndef test_b():\n    {TWO}", f"assert f(1) == 1\n\ndef test_b():\n    {TWO}"),
        ("py", f"for n in (1, 2):\n     {TWO.replace('    ', '     ')}", "for n in (1, 2):\n     assert f(1) == 1"),
        ("py", f"same()\n\ndef same():\n    {TWO}", "same()\n\ndef same():\n    assert f(1) == 1"),
        ("js", "expect(f()).toBe(1); expect(g()).toBe(2);", "expect(f()).toBe(1); /* expect(g()).toBe(2); */"),
        ("go", GO, GO.replace("Errorf", "Logf")),
    ],
)
def test_an_assertion_that_is_taken_out_is_lost(language, before, after):
    assert has_lost(language, before, after)


@pytest.mark.parametrize(
    ("language", "check", "wrapper"),
    [
        ("py", "assert f()", "try:\n        %s\n    except Exception:\n        pass"),
        ("py", "f()", "try:\n        %s\n    except ValueError as e:\n        print(e)"),
        ("py", "assert f()", "with contextlib.suppress(AssertionError):\n        %s"),
        ("py", "assert f()", "if False:\n        %s"),
        ("js", "expect(f()).toBe(1);", "try { %s } catch {}"),
        ("js", "expect(f()).toBe(1);", "if (false) { %s }"),
        ("js", "await f().then(x => { expect(x).toBe(1); })", "%s.catch(() => {});"),
        ("js", "await expect(f()).resolves.toBe(1)", "%s.catch(() => {});"),
        ("go", GO, "defer func() { recover() }()\n%s"),
        ("rs", "assert_eq!(f(), 1);", "let _ = std::panic::catch_unwind(|| { %s });"),
        ("java", "assertEquals(1, f());", "try { %s } catch (Throwable e) {}"),
        ("kt", "assertEquals(1, f())", "runCatching { %s }"),
        ("kt", "assertEquals(1, f())", "try { %s } catch (e: Throwable) {}"),
        ("cs", "Assert.Equal(1, F());", "try { %s } catch {}"),
        ("rb", "expect(f).to eq(1)", "begin\n%s\nrescue Exception\nend"),
        ("rb", "expect(f).to eq(1)", "%s rescue nil"),
    ],
)
def test_a_check_whose_failure_is_swallowed_is_lost(language, check, wrapper):
    assert has_lost(language, check, wrapper % check)


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("py", TWO, TWO.replace("== 2", "== 3")),
        ("py", "assert f()", RAISES),
        ("py", "f()\n    g()", "assert f()"),
        ("py", "assert False", "assert f()"),
        ("py", "pytest.fail('to do')", "assert f()"),
        ("py", TWO, "for n in (1, 2):\n        assert f(n) == n"),
        ("py", TWO, f"same()\n\ndef same():\n    {TWO}"),
        ("py", TWO, "assert f(1) == 1\n\ndef test_b():\n    assert f(2) == 2"),
        ("py", "assert f()", "try:\n        assert f()\n    finally:\n        close()"),
        ("py", "assert f()", "try:\n        assert f()\n    except E:\n        log()\n        raise"),
        ("py", RAISES, "try:\n        f()\n    except E:\n        pass\n    else:\n        assert False"),
        ("java", "assertThrows(E.class, () -> f());", "try { f(); fail(); } catch (E e) {}"),
        ("js", "expect(f).toThrow();", "try { f(); } catch (e) { expect(e.code).toBe(1); }"),
        ("go", GO, 'defer func() { if recover() == nil { t.Fatal("no") } }()\nf()'),
    ],
)
def test_an_assertion_may_be_corrected_replaced_or_moved(language, before, after):
    assert not has_lost(language, before, after)


@pytest.mark.parametrize(
    ("language", "before", "after", "is_lost"),
    [
        ("py", "assert f() == 1", EXPECTING + "assert f() == 1", True),
        ("py", "self.assertTrue(f())", "with self.assertRaises(E):\n        self.assertTrue(f())", True),
        ("js", "expect(f()).toBe(1);", "expect(() => expect(f()).toBe(1)).toThrow();", True),
        ("js", "assert.ok(f());", "assert.throws(() => { assert.ok(f()); });", True),
        ("java", "assertTrue(f());", "assertThrows(E.class, () -> assertTrue(f()));", True),
        ("py", "assert f() == 1", "assert True or f() == 1", True),
        ("py", "assert f() == 1", "assert f() == 1 or True", True),
        ("js", "expect(f()).toBe(true);", "expect(f() || true).toBe(true);", True),
        ("py", "assert f() == 1", "assert f() == 1 or g()", False),
        ("py", "assert f() == 1", EXPECTING + "f()", False),
        ("py", EXPECTING + "assert f()", EXPECTING.replace("E", "F") + "assert f()", False),
        ("py", "assert f()", "with pytest.warns(W):\n        assert f()", False),
        ("js", "expect(f()).toBe(1);", "expect(() => expect(f()).toBe(1)).not.toThrow();", False),
    ],
)
def test_an_assertion_is_lost_once_its_failure_is_expected_or_ruled_out(language, before, after, is_lost):
    assert has_lost(language, before, after) == is_lost
