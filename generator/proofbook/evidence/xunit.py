"""xUnit.net's XML: the format of version 1, and the one that versions 2 and 3 share."""

from xml.etree.ElementTree import Element

from proofbook.evidence.cases import in_groups, message_of, number, suite_and_name, with_run_failure
from proofbook.model.tests import Case, Outcome

# Maven and Windows also have files whose root is `assembly`.
ROOT = r"assemblies(?![\w.:-])|assembly\s(?=[^>]*\b(?:run-date|total|test-framework)\s*=)"

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed"}
WORDS = set(_OUTCOMES)
_FAILURE_COUNTS = ("failed", "errors")
KEYS = {"result", *_FAILURE_COUNTS}


def read(root: Element) -> list[Case]:
    return [case for assembly in root.iter("assembly") for case in _assembly_cases(assembly)]


def _assembly_cases(assembly: Element) -> list[Case]:
    name = assembly.get("name", "").replace("\\", "/").rpartition("/")[2]
    # A class that is put in no collection gets one named after itself.
    named = (part for part in assembly.iter("collection") if not part.get("name", "").startswith("Test collection for"))
    groups = {test: [part.get("name", "")] for part in named for test in part.iterfind("test")}
    cases = [in_groups(_case(test), tuple(groups.get(test, ()))) for test in assembly.iter("test")]
    # Failures outside any test, such as a fixture's clean-up.
    for holder in (*assembly.iterfind("errors/error"), *assembly.iterfind("class[failure]")):
        title = holder.get("name") or holder.get("type") or "error"
        cases.append(Case(title, "failed", name, message=_message(holder), placeholder="suite"))
    if any(number(part.get(key)) for part in (assembly, *assembly) for key in _FAILURE_COUNTS):
        return with_run_failure(cases, name)
    return cases


def _case(test: Element) -> Case:
    suite, name = suite_and_name(test.get("name", "").strip(), test.get("type", ""))
    traits = [f"{trait.get('name')}={trait.get('value', '')}" for trait in test.iter("trait")]
    method = test.get("method", "")
    return Case(
        name,
        _OUTCOMES.get(test.get("result", "").lower(), "skipped"),
        suite,
        test.get("source-file", ""),
        number(test.get("time")),
        message=_message(test),
        properties=(*traits, *([] if method in name else [f"method={method}"])),
    )


def _message(element: Element) -> str:
    return message_of(*(text for child in element if child.tag in ("failure", "reason") for text in child.itertext()))
