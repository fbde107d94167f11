"""From a card's evidence to the map that a draft would leave, and to all that the judge is given."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import attempts, drafter, links, naming, supplied_failures
from proofbook.checking.code import Code, CodeTree
from proofbook.checking.collect import Evidence
from proofbook.checking.empty_proofs import with_empty_proofs
from proofbook.checking.links import Link
from proofbook.checking.log_failures import LogFailures
from proofbook.checking.owntests import OwnTests
from proofbook.checking.proofs import JudgeInput, is_before_picture, is_picture
from proofbook.checking.reasons import reason
from proofbook.model.cards import Criterion, Spec
from proofbook.model.change import Change
from proofbook.model.evidence import Citation, Claim, Examined, Exhibit, FailedTest
from proofbook.model.settings import Policy
from proofbook.privacy.masking import Masker
from proofbook.store.card import CardStore


class Collected(Struct, frozen=True, kw_only=True):
    """What is known of a card before its map is drafted."""

    evidence: Evidence
    criteria: tuple[Criterion, ...]
    written: tuple[Claim, ...]  # the map as it is
    code: Code
    change: Change
    tests: OwnTests
    links: Sequence[Link]
    pictures: Mapping[int, Sequence[Citation]]  # by the criterion number in their names
    others_pictures: frozenset[str]  # the paths of those that are named after other cards
    unanswered: Mapping[str, tuple[str, ...]]  # the supplied files that still count against criteria, by path
    open_tests: Mapping[str, tuple[FailedTest, ...]]  # those that failed in supplied reports, by path


def code_of(tree: CodeTree, store: CardStore, spec: Spec | None) -> Code:
    made = (path for recording in store.recordings if recording.code for path in recording.code.by_products)
    return tree.code(documents_count=bool(spec and spec.mode == "docs_content"), by_products=made)


def collect(evidence: Evidence, code: Code, change: Change, tests: OwnTests, known: frozenset[str]) -> Collected:
    """`known` holds the ids of all the project's cards."""
    store, criteria = evidence.store, evidence.spec.criteria if evidence.spec else ()
    written = store.map.claims if store.map else ()
    namer = naming.Namer(store.card.id, known, criteria, tests.owns)
    supplied = [file for file in (*evidence.at_home, *evidence.inherited) if not file.exhibit.recording]
    found = _weighed(_links(evidence, supplied, criteria, written, namer), evidence)
    logs = LogFailures(namer, tests, evidence.masker)
    settled = supplied_failures.settle(evidence, supplied, found, criteria, written, tests, logs)
    others = frozenset(f.exhibit.path for f in supplied if _is_others_picture(f.exhibit, namer))
    return Collected(
        evidence=evidence,
        criteria=criteria,
        written=written,
        code=code,
        change=change,
        tests=tests,
        links=_speaking(settled, supplied, evidence),
        unanswered=settled.unanswered,
        open_tests=settled.open_tests,
        pictures={criterion.number: _pictures(evidence, criterion, others) for criterion in criteria},
        others_pictures=others,
    )


def draft_map(found: Collected, activity: Sequence[str], masker: Masker) -> list[Claim]:
    """The whole map as a draft would leave it. `activity` is more to match by wording."""
    if not found.criteria:
        return list(found.written)
    standing = set(supplied_failures.known_only_by_map(found.evidence, found.links, found.written))
    claims = drafter.draft(found.written, found.criteria, found.links, found.pictures, standing)
    if drafter.unlinked(claims):
        claims = drafter.with_proposals(claims, found.criteria, _proposals(found, activity))
    stable = {path: alias for alias, path in attempts.aliases(found.evidence.recordings).items()}

    def as_saved(claim: Claim) -> Claim:
        citations = tuple(replace(c, path=stable.get(c.path, c.path)) for c in claim.evidence)
        return masker.clear(replace(claim, evidence=citations)).value

    return [as_saved(claim) if claim.index < 0 else claim for claim in claims]


def judge_input(found: Collected, claims: Sequence[Claim], policy: Policy) -> JudgeInput:
    evidence = found.evidence
    if not claims and evidence.store.map is None:
        return evidence.judge_input(None, found.change, policy)
    # A claim that a person wrote is not redrafted, but is still judged with what was recorded for its criterion.
    extra: dict[str, list[Citation]] = defaultdict(list)
    for link in found.links:
        fresh = link.recorded and link.bound == link.criterion and link.results <= {"passed", "unchecked"}
        exhibit = evidence.fetch(link.citations[0].path).exhibit
        if fresh or (link.fails and (link.recorded or exhibit.path in found.unanswered or not exhibit.outdated_by)):
            extra[link.criterion] += link.citations
    for criterion in found.criteria:
        extra[criterion.hash] += found.pictures[criterion.number]
    claims = [replace(claim, reason="") if has_outlived(claim, found.code) else claim for claim in claims]
    current = links.brought_up_to_date(claims, found.criteria, evidence.recordings, evidence.reruns, extra)
    given = evidence.judge_input(current, found.change, policy)
    files = dict(given.files)
    for path in found.others_pictures & files.keys():
        files[path] = replace(files[path], exhibit=replace(files[path].exhibit, names_another=True))
    for path in {**found.unanswered, **found.open_tests}:
        file, criteria, tests = evidence.fetch(path), found.unanswered.get(path, ()), found.open_tests.get(path, ())
        files[path] = replace(file, exhibit=replace(file.exhibit, unanswered=criteria, open_tests=tests))
    return with_empty_proofs(replace(given, files=files), found.tests, evidence.store.last_record)


def has_outlived(claim: Claim, code: Code) -> bool:
    """A reason covers the code that it was given for, and no later change."""
    if not claim.reason or not code.tree.repo.exists:
        return False
    return claim.accepted_code is None or bool(code.changed_since(claim.accepted_code))


def _links(
    evidence: Evidence,
    supplied: Sequence[Examined],
    criteria: Sequence[Criterion],
    written: Sequence[Claim],
    namer: naming.Namer,
) -> list[Link]:
    known = naming.known_bindings(criteria, written, evidence.recordings, rebind=False)
    named = (test for file in supplied for test in namer.named(file.cases, file.exhibit.path, known))
    return [*links.recorded_links(evidence.recordings, criteria, evidence.reruns), *links.named_links(named)]


def _weighed(found: Sequence[Link], evidence: Evidence) -> list[Link]:
    follow = evidence.reruns.followed
    found = [replace(link, citations=tuple(c for each in link.citations for c in follow(each))) for link in found]
    return links.weighed(found, evidence.given_for)


def _speaking(
    settled: supplied_failures.SuppliedFailures, supplied: Sequence[Examined], evidence: Evidence
) -> list[Link]:
    """Less those of copied reports, and those from the run before where something newer speaks. A failure stays."""
    copied = {f.exhibit.path for f in supplied} - {f.exhibit.path for f in _supplied(evidence, supplied)}
    inherited = {file.exhibit.path for file in evidence.inherited}
    found = [(link.citations[0].path, link) for link in settled.links]
    spoken = {link.criterion for path, link in found if path not in inherited and path not in copied}
    return [
        link
        for path, link in found
        if link.criterion in settled.unanswered.get(path, ())
        or not (path in copied or (path in inherited and link.criterion in spoken))
    ]


def _supplied(evidence: Evidence, examined: Sequence[Examined]) -> list[Examined]:
    """Less recordings' files, and the originals of reports that a recording has copied."""
    supplied = [file for file in examined if not file.exhibit.recording]
    if not any(file.cases for file in supplied):
        return supplied
    copied = {(case.name, case.outcome) for file in evidence.recorded for case in file.cases}
    return [f for f in supplied if not (f.cases and copied.issuperset((c.name, c.outcome) for c in f.cases))]


def _is_others_picture(exhibit: Exhibit, namer: naming.Namer) -> bool:
    """An earlier card's test may save its screenshot in every run."""
    return is_picture(exhibit) and namer.names_another(basename(exhibit.path))


def _pictures(evidence: Evidence, criterion: Criterion, others: Container[str]) -> list[Citation]:
    """Screenshots whose name holds the criterion's number. Fresh ones take the place of those of older code."""
    supplied = (file.exhibit for file in (*evidence.at_home, *evidence.inherited) if not file.exhibit.recording)
    named = [e for e in supplied if is_picture(e) and criterion.number in naming.numbers_in(basename(e.path))]
    named = [exhibit for exhibit in named if exhibit.path not in others]
    if any(not exhibit.outdated_by and not is_before_picture(exhibit) for exhibit in named):
        named = [exhibit for exhibit in named if not exhibit.outdated_by or is_before_picture(exhibit)]
    why = reason("file-name", criterion.number)
    return [Citation("screenshot", basename(exhibit.path), exhibit.path, why=why) for exhibit in named]


def _proposals(found: Collected, activity: Sequence[str]) -> list[list[Citation]]:
    from proofbook.checking.proposals import propose

    evidence, file_of = found.evidence, found.tests.file_of
    fresh = [file for file in evidence.inherited if not file.exhibit.outdated_by]
    pool = [*evidence.recorded, *_supplied(evidence, [*evidence.at_home, *fresh])]
    # The rest of a large suite would drown the card's own tests, where we can tell them.
    if any(file_of(case) for file in pool for case in file.cases):
        pool = [replace(file, cases=tuple(filter(file_of, file.cases))) for file in pool]
    counted = attempts.counted(evidence.recordings)
    by_words = propose(evidence.store.card.id, found.criteria, found.change, pool, counted, activity)
    named = list(supplied_failures.named_for_criteria(_supplied(evidence, pool), found.criteria))
    passing = [link for link in links.weighed(named, evidence.given_for) if link.passes]
    return [
        [*(c for link in passing if link.criterion == criterion.hash for c in link.citations), *matches]
        for criterion, matches in zip(found.criteria, by_words, strict=True)
    ]
