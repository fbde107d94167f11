"""How a claim names single tests of a report."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from proofbook.model.tests import Case

_PARAMETERS = re.compile(r"\[.*\]$|(?<=\w)\(.*\)$", re.DOTALL)  # pytest's, and .NET's


def full_name(case: Case) -> str:
    return f"{case.suite}::{case.name}"


def function_name(case: Case) -> str:
    """The test's name without its parameters."""
    is_call = case.name.endswith(")") and " " not in case.name.partition("(")[0]
    return _PARAMETERS.sub("", case.name) if is_call or case.name.endswith("]") else case.name


def shortest_names(cases: Sequence[Case]) -> list[str]:
    """The name to cite each case by: its own, unless another suite has a test of that name."""
    suites = Counter(name for name, _ in {(case.name, case.suite) for case in cases})
    return [case.name if suites[case.name] == 1 else full_name(case) for case in cases]


def by_name(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """Every name that reaches a case. A name without parameters reaches all of them."""
    index = defaultdict(list)
    for case in cases:
        suite, file = case.suite, _file_of(case)
        for name in {case.name, function_name(case)}:
            for key in {name, f"{suite}::{name}", f"{suite}.{name}", f"{file}::{name}"}:
                index[key].append(case)
    return dict(index)


def _file_of(case: Case) -> str:
    # pytest gives no file, but people cite its node ids.
    return case.file or case.suite.replace(".", "/") + ".py"
