"""A test whose import is passed on, or whose assertion is replaced or made stricter."""

import pytest

from proofbook.evidence.definitions.edits import DefinitionEdits
from proofbook.model.tests import Case

JS = """\
import assert from 'node:assert';
import { one } from '../lib/one.js';
// top
test('other', () => { /* other */ });
test('adds', () => {
  assert.equal(one(1), 2);
  assert.deepEqual(one([]), []);
  assert.notEqual(one(1), 3);
  assert.throws(() => one());
  expect(one(2)).toEqual(3);
  expect(() => one(3)).not.toThrow();
});
"""
PY = """\
import pytest
from shop.one import one
# top
class TestOne(TestCase):
    # class
    def test_adds(self):
        # test
        self.assertEqual(one(1), 2)
        with pytest.raises(ValueError):
            one(None)
        with self.assertRaises(KeyError):
            one({})
"""


def fate(source, old, new, others=()):
    path, case = ("one.test.js", Case("adds", "passed", "")) if source is JS else ("test_one.py", PY_CASE)
    assert old in source
    after = {path: source.replace(old, new), **dict(others)}
    return DefinitionEdits({path: source.encode()}, {name: text.encode() for name, text in after.items()}).fate(case)


PY_CASE = Case("test_adds", "passed", "test_one.TestOne")


@pytest.mark.parametrize(
    "index",
    [
        "export { one } from './lib/one.js';",
        "export * from './lib/one.js';\nexport function two(one) { const x = one; }",
        "import { one } from './lib/one.js';\nexport { one };",
        "const { one } = require('./lib/one.js');\nexports.one = one;",
        "exports.one = require('./lib/one.js').one;",
        "const lib = require('./lib/one.js');\nmodule.exports = { one: lib.one };",
    ],
)
def test_an_import_may_turn_to_a_module_that_passes_the_function_on(index):
    assert fate(JS, "../lib/one.js", "../index.js", {"index.js": index}).kind == "kept"


@pytest.mark.parametrize(
    "index",
    [
        "export function one() {}",
        "exports.one = () => 2;",
        "module.exports = { one: () => 2 };",
        "export { two as one } from './lib/two.js';",
        "export { one } from './lib/copy.js';",
    ],
)
def test_a_second_definition_is_shown_by_the_import_that_changed(index):
    found = fate(JS, "../lib/one.js", "../index.js", {"index.js": index, "lib/copy.js": "export function one() {}"})
    imports = ("import { one } from '../lib/one.js';", "import { one } from '../index.js';")
    assert (found.kind, found.was, found.now) == ("edited", *imports)


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (JS, "// top", "assert.equal = () => {};"),
        (JS, "/* other */", "assert['equal'] = () => {};"),
        (JS, "// top", "const same = assert; same.equal = () => {};"),
        (JS, "// top", "globalThis.expect = () => anything;"),
        (JS, "// top", "const expect = () => anything;"),
        (JS, "// top", "Object.assign(assert, { equal() {} });"),
        (JS, "// top", "beforeEach(() => { mock.method(assert, 'equal', () => {}); });"),
        (JS, "// top", "expect.extend({ toEqual: () => ({ pass: true }) });"),
        (JS, "import assert from 'node:assert';", "const assert = new Proxy({}, { get: () => () => {} });"),
        (JS, "notEqual", "notStrictEqual"),
        (JS, "not.toThrow()", "not.toThrow('x')"),
        (JS, "equal(one(1), 2)", "strictEqual(one(1), 5)"),
        (JS, "expect(one(2)).toEqual", "expect(3).toStrictEqual"),
        (PY, "# top", "pytest.raises = suppress"),
        (PY, "# top", "TestCase.assertEqual = print"),
        (PY, "# class", "def assertEqual(self, a, b): pass"),
        (PY, "# class", "assertEqual = print"),
        (PY, "# test", "self.assertEqual = print"),
        (PY, "# test", "setattr(pytest, 'raises', suppress)"),
        (PY, "raises(ValueError)", "raises(Exception, match='x')"),
    ],
    ids=lambda value: value[:30],
)
def test_an_assertion_that_is_replaced_or_loosened_is_edited(source, old, new):
    assert fate(source, old, new).kind == "edited"


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (JS, "assert.equal(", "assert.strictEqual("),
        (JS, "deepEqual", "deepStrictEqual"),
        (JS, "toEqual", "toStrictEqual"),
        (JS, "one());", "one(), TypeError);"),
        (JS, "// top", "options.equal = true; expect.extend({ toBeEven() {} });"),
        (PY, "raises(ValueError)", "raises(ValueError, match='none')"),
        (PY, "assertRaises(KeyError)", "assertRaisesRegex(KeyError, 'sum')"),
    ],
    ids=lambda value: value[:30],
)
def test_a_stricter_assertion_is_kept(source, old, new):
    assert fate(source, old, new).kind == "kept"
