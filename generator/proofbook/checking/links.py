"""Explicit links from evidence to criteria: `record --ac`, and tests that name a criterion."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.binding import lineage, place
from proofbook.checking.proofs import JudgeInput, weigh
from proofbook.checking.reasons import reason
from proofbook.checking.reruns import Reruns
from proofbook.model.cards import Criterion
from proofbook.model.evidence import Citation, Claim, NamedTest, Recording


class Link(Struct, frozen=True):
    criterion: str  # the hash of the criterion as it is worded now
    bound: str  # its hash when the link was made
    citations: tuple[Citation, ...]
    recorded: bool
    results: frozenset[str] = frozenset()  # of its citations, once they are weighed

    @property
    def fails(self) -> bool:
        return "failed" in self.results

    @property
    def passes(self) -> bool:
        """Whatever the code has come to be since."""
        return bool(self.results - {"unchecked"}) and self.results <= {"passed", "stale", "unchecked"}


def weighed(found: Sequence[Link], given_for: Callable[[Sequence[Citation]], JudgeInput]) -> list[Link]:
    if not found:
        return []
    given = given_for([citation for link in found for citation in link.citations])
    return [replace(link, results=frozenset(weigh(c, given)[0].result for c in link.citations)) for link in found]


def recorded_links(recordings: Sequence[Recording], criteria: Sequence[Criterion], reruns: Reruns) -> Iterator[Link]:
    follows = lineage((r.criteria for r in recordings), [criterion.hash for criterion in criteria])
    for recording in attempts.counted(recordings):
        command = recording.command_line
        for bound in recording.answers_for:
            why, named = reason("recorded"), [test for test in recording.named if test.criterion == bound]
            # The rest of the suite is no proof of a criterion whose own tests did not run.
            skipped = named_links(named if all(map(reruns.was_skipped, named)) else ())
            number = next((n for n in recording.skipped if recording.criteria[n - 1] == bound), 0)
            citations = (
                Citation("text", command, recording.log, names=number, why=why),
                *(Citation("text", "", report, why=why) for report in recording.reports),
                *(citation for link in skipped for citation in link.citations),
                *_attached(recording, recording.attachments),
            )
            yield Link(follows.get(bound, bound), bound, citations, recorded=True)
        for link in named_links(test for test in recording.named if test.criterion not in recording.answers_for):
            citations = (*link.citations, *_attached(recording, link.citations[0].tests))
            yield Link(follows.get(link.bound, link.bound), link.bound, citations, recorded=True)


def named_links(tests: Iterable[NamedTest]) -> Iterator[Link]:
    groups = defaultdict(list)
    for test in tests:
        groups[test.criterion, test.report, test.number].append(test.test)
    for (criterion, report, number), names in groups.items():
        citation = Citation("text", "", report, tests=tuple(names), names=number, why=reason("named", number))
        yield Link(criterion, criterion, (citation,), recorded=False)


def _attached(recording: Recording, tests: Iterable[str]) -> Iterator[Citation]:
    for test in tests:
        for path in recording.attachments.get(test, ()):
            kind = "screenshot" if path.startswith("screenshots/") else "text"
            why = reason("attached", test) if test else reason("saved")
            yield Citation(kind, basename(path), path, why=why)


def brought_up_to_date(
    claims: Sequence[Claim],
    criteria: Sequence[Criterion],
    recordings: Sequence[Recording],
    reruns: Reruns,
    extra: Mapping[str, Sequence[Citation]],
) -> list[Claim]:
    """The claims to judge: with each command's last attempt, each test's last result, and `extra` by criterion hash.

    So a claim cannot keep citing the one attempt that passed, nor overlook a recorded failure.
    """
    aliases = attempts.aliases(recordings)
    makers = {path: recording for recording in recordings for path in recording.hashes}
    named = defaultdict(list)
    for test in (test for recording in attempts.counted(recordings) for test in recording.named):
        named[test.criterion].append(test)

    def latest(citation: Citation, criterion: str) -> list[Citation]:
        path = citation.path.removeprefix("./").removeprefix("../")
        if (path := aliases.get(path, path)) not in makers:
            return [citation]
        if citation.reproduction:
            return [replace(citation, path=path)]
        last = attempts.last_attempt(recordings, makers[path], criterion)
        if criterion in last.set_aside:
            return []
        if (path := path.replace(makers[path].id, last.id)) not in last.hashes:
            # A report that the last attempt did not write leaves only its log to speak.
            return [replace(citation, path=last.log, tests=())]
        citation = replace(citation, path=path)
        found = _followed(citation, named[criterion]) if citation.names and last.succeeded else [citation]
        return [moved for each in found for moved in reruns.followed(each)]

    current = []
    for claim, criterion in zip(claims, place(claims, criteria), strict=True):
        citations = [moved for citation in claim.evidence for moved in latest(citation, claim.criterion)]
        cited = {(citation.path, citation.tests) for citation in citations}
        more = extra.get(criterion.hash if criterion else "", ())
        citations += [citation for citation in more if (citation.path, citation.tests) not in cited]
        current.append(replace(claim, evidence=tuple(citations)))
    return current


def _followed(citation: Citation, named: Sequence[NamedTest]) -> list[Citation]:
    """Tests that were cited for naming the criterion may since have been renamed, or run by another command."""
    cited, here = set(citation.tests), [test for test in named if test.report == citation.path]
    if cited <= {test.test for test in here}:
        return [citation]
    tests = [test for test in named if test.test in cited] or here
    return [link.citations[0] for link in named_links(tests)] or [citation]
