"""Whether a test cannot fail: its body checks nothing, and neither does anything that runs with it."""

import re
from collections.abc import Iterator

from proofbook.evidence.definitions.bindings import columns_of
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.constants import Constants
from proofbook.evidence.definitions.index import Definition
from proofbook.evidence.definitions.languages import CSHARP, JAVA, KOTLIN, PYTHON, RUBY
from proofbook.evidence.definitions.outline import Unit, base_names
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, dotted, marks, name_of, words

# A comment or a docstring that a tool holds the test to.
_CHECKED_TEXT = r"(?i)//\s*(?:unordered )?output:|@ts-expect-error|\$Expect(?:Type|Error)|>>> "
# Marks that only name, sort or repeat a test. Any other may run code round it.
_LABELS = (
    r"(?:pytest\.)?mark\.(?!usefixtures)\w+|(?:unittest\.)?skip(?:If|Unless)|(?:tokio\.|async_std\.)?test|cfg|allow"
    r"|(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|ValueSource|CsvSource|DisplayName|Tag|Order|Nested|Timeout)"
    r"|Override|SuppressWarnings|Suppress|JsName|Fact|Theory|InlineData|TestCase|DataRow|TestMethod|TestClass"
    r"|TestFixture|Trait|Category|TestCategory|Description|Property"
)
_GIVES_CHECK = r"(?i)\b(?:expected\w*|indirect)\s*="
_RUNNERS_BASES = (
    r"(?:IsolatedAsyncio|Simple|Transaction|API)?TestCase|Test|IntegrationTest|Spec|Unit|object|unittest|django|test"
    r"|Mini[tT]est|Acti(?:on|ve)\w+|IDisposable"
)
# What pytest and Playwright hand to a test that asks for it.
_RUNNERS_FIXTURES = (
    r"self|cls|tmp_?(?:path|dir)(?:_factory)?|cap(?:sys|fd|log)\w*|monkeypatch|mocker|request|recwarn|record_property"
    r"|page|context|browser|expect"
)
_OPTIONS = r"\{(?:\s*(?!fn\b)\w+: ?(?:\d+|true|false),?)*\s*\}"
_THROWING_RUNNERS = r"""["'](?:node:test|vitest|@jest/globals)["']"""
# What fails a test without an error, or with one that is no `Exception`.
_PASSES_HANDLERS = r"pytest\.|(?<!\.)\b(?:fail|raises|warns|done)\b|(?i:subtest)|check\b|soft|ssertions\(|\bt\."
_CATCHES_ALL = r"catch\b|except\s*(?::|(?:Base)?Exception\b)"
_SUPPRESSES_ALL = r"(?:contextlib\.)?suppress\((?:Base)?Exception\)"
_QUIET = r"pass$|\.\.\.$|return;?$|print\(|console\.\w+\("
# What a file may use to run its own coroutines.
_MAY_AWAIT = (
    r"def (?:run|_callTestMethod|__(?:init|call|new|getattr|class)\w*)\(|_testMethodName|iscoroutine|setattr\(cls"
)
_HOOK = (
    r"(?i)^(?:async_?|test\.?|class|onetime)?(?:set_?up|tear_?down|before|after|around|init|cleanup|dispose)"
    r"|^(?:let|subject)!"
)


def has_empty_body(test: Definition) -> bool:
    """It has no body, has no call and no assertion, asserts only constants, or swallows every failure."""
    unit, body = test.unit, test.unit.body
    if not body and unit.syntax.kind == "call" and test.file.outline.is_whole:
        # Node passes `it("adds")`. Any other argument than its options may be the test's function.
        return all(re.fullmatch(_OPTIONS, each.source) for each in arguments(unit.syntax)[1:])
    if not (body and test.file.outline.is_whole) or re.search(_CHECKED_TEXT, unit.syntax.source):
        return False
    is_abstract = body.kind == "function" and body.language not in (PYTHON, RUBY) and not body.child("block")
    return not is_abstract and (Constants(test.file.bindings).fill(body) or _swallows_all(body, test.file))


def is_never_awaited(test: Unit, file: Checks) -> bool:
    """unittest's plain `TestCase` calls an `async def` test, drops the coroutine and reports a pass."""
    group, outline = test.outer, file.outline
    if not (group and outline.language is PYTHON and test.syntax.source.startswith("async")):
        return False
    classes = [group, *outline.bases(group)]
    foreign = {name for each in classes for name in base_names(each)} - outline.classes.keys()
    # Django, Twisted and others have a `TestCase`, or even a `unittest`, that does await.
    source = file.bindings.imports.get("unittest" if "unittest" in foreign else "TestCase", "")
    is_standard = source.startswith("from unittest ") or ("unittest" in foreign and not source)
    is_plain = foreign - {"unittest"} == {"TestCase"} and is_standard
    if not is_plain or group.name in outline.inherited or re.search(_MAY_AWAIT, outline.root.source):
        return False
    return not any(marks(each.syntax) for each in (test, *classes))


def hidden_by(test: Definition) -> Unit | None:
    """An earlier test of the same name and another body, which Python forgets when it reads this one."""
    unit, outline = test.unit, test.file.outline
    if outline.language is not PYTHON or not outline.is_whole:
        return None
    namesakes = [each for each in outline.written if each.names == unit.names]
    hidden = [each for each in namesakes if each.syntax.parent is unit.syntax.parent and each.shape != unit.shape]
    # Any other use of the name, or a decorator, may have kept the first.
    if not hidden or sum(each.text == unit.name for each in outline.root.walk()) > len(namesakes):
        return None
    return next((each for each in hidden if each.is_test and not _is_wrapped(each, test.file)), None)


def cannot_fail(test: Definition) -> bool:
    if not (has_empty_body(test) or is_never_awaited(test.unit, test.file)):
        return False
    unit, file = test.unit, test.file
    groups = [*unit.chain[:-1], *(base for group in unit.chain[:-1] for base in file.outline.bases(group))]
    return not (
        any(_is_wrapped(each, file) for each in (unit, *groups))
        or _takes_fixture(unit, file)
        or any(_hook_checks(group, unit, file) for group in (None, *groups))
    )


def _swallows_all(body: Syntax, file: Checks) -> bool:
    """Only where a failed assertion is known to be an error like any other. With Jasmine or AVA it is not."""
    always_throws = body.language is PYTHON or re.search(_THROWING_RUNNERS, file.outline.root.source)
    block = body.child("block")
    if not (always_throws and block) or re.search(_PASSES_HANDLERS, block.source):
        return False
    return all(map(_catches_all, block.parts))


def _catches_all(statement: Syntax) -> bool:
    if statement.kind == "with":
        return len(statement.parts) == 2 and re.fullmatch(_SUPPRESSES_ALL, statement.parts[0].source) is not None
    if not statement.kind.startswith("try") or [each.kind for each in statement.parts] != ["block", "catch"]:
        return False
    handler = statement.parts[1]
    steps = (step for block in handler.parts if block.kind == "block" for step in block.parts)
    is_quiet = all(re.match(_QUIET, step.source) for step in steps)
    return is_quiet and re.match(_CATCHES_ALL, handler.source) is not None


def _is_wrapped(unit: Unit, file: Checks) -> bool:
    """By a mark, an argument or a base class whose code we do not see."""
    if any(not re.fullmatch(_LABELS, dotted(m)) or re.search(_GIVES_CHECK, m.source) for m in marks(unit.syntax)):
        return True
    if unit.syntax.kind == "call":
        return not Constants(file.bindings).are([each for each in arguments(unit.syntax)[1:] if each is not unit.body])
    if unit.syntax.language is PYTHON and re.search(rf"(?m)^\s*{re.escape(unit.name)}\s*=", file.outline.root.source):
        return True
    return any(not (name in file.outline.classes or re.fullmatch(_RUNNERS_BASES, name)) for name in base_names(unit))


def _takes_fixture(test: Unit, file: Checks) -> bool:
    """To ask for a fixture is to call it."""
    asked = test.body.child("parameters") if test.body else None
    if asked is None or not asked.parts:
        return False
    if asked.language in (JAVA, KOTLIN, CSHARP):
        return not file.tables(test) or any(word[0].isupper() for word in words(asked.source) - {"String", "Int"})
    if asked.language is PYTHON:
        columns = {name for unit in test.chain for mark in marks(unit.syntax) for name in columns_of(mark)}
        names = {part.text for part in asked.parts if part.kind == "name"} - columns
    else:
        patterns = () if file.tables(test) else (part for part in asked.parts if part.kind == "object_pattern")
        names = {each.text for pattern in patterns for each in pattern.walk() if each.kind == "name"}
    return not all(re.fullmatch(_RUNNERS_FIXTURES, name) for name in names)


def _hook_checks(group: Unit | None, test: Unit, file: Checks) -> bool:
    """A hook that asserts can fail the test. One that serves no other test is the test's own call."""
    holder = group.body if group else file.outline.root
    if holder is None or (group and group.is_test):
        return False
    is_alone = not any(each is not test and (group is None or group in each.chain) for each in file.outline.tests)
    for hook in _hooks(holder, file):
        names = (each.text for each in hook.walk() if each.kind == "name")
        functions = [each for each in hook.walk() if each.kind in FUNCTIONS]
        if "usefixtures" in hook.source or any(re.search(hook.language.asserts, n.removesuffix("s")) for n in names):
            return True
        if any(file.assertions(each) or (is_alone and not Constants(file.bindings).fill(each)) for each in functions):
            return True
    return False


def _hooks(holder: Syntax, file: Checks) -> Iterator[Syntax]:
    for each in holder.walk(lambda each: each.kind == "block"):
        if each is holder or each in file.outline.unit_at:
            continue
        if each.kind == "function" and (holder.kind != "file" or each.language is PYTHON or each.at("receiver")):
            names = (name_of(each), *map(dotted, marks(each)))
            if file.bindings.sets_up(each) or any(re.search(_HOOK, name) for name in names):
                yield each
        elif (each.kind == "call" and re.search(_HOOK, dotted(each))) or each.source.startswith("pytestmark"):
            yield each
