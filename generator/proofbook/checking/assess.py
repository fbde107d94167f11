"""From a card's evidence to the map that a draft would leave, and to all that the judge is given."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import attempts, drafter, links, naming
from proofbook.checking.code import Code, CodeTree
from proofbook.checking.collect import Evidence
from proofbook.checking.links import Link
from proofbook.checking.owntests import OwnTests
from proofbook.checking.proofs import JudgeInput, is_before_picture, is_picture, weigh
from proofbook.checking.reasons import reason
from proofbook.model.cards import Criterion, Spec
from proofbook.model.change import Change
from proofbook.model.evidence import Citation, Claim, Examined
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


def code_of(tree: CodeTree, store: CardStore, spec: Spec | None) -> Code:
    made = (path for recording in store.recordings if recording.code for path in recording.code.by_products)
    return tree.code(documents_count=bool(spec and spec.mode == "docs_content"), by_products=made)


def collect(evidence: Evidence, code: Code, change: Change, tests: OwnTests, known: frozenset[str]) -> Collected:
    """`known` holds the ids of all the project's cards."""
    store, criteria = evidence.store, evidence.spec.criteria if evidence.spec else ()
    written = store.map.claims if store.map else ()
    namer = naming.Namer(store.card.id, known, criteria, tests.owns)
    return Collected(
        evidence=evidence,
        criteria=criteria,
        written=written,
        code=code,
        change=change,
        tests=tests,
        links=_weighed(_links(evidence, criteria, written, namer), evidence),
        pictures={criterion.number: _pictures(evidence, criterion) for criterion in criteria},
    )


def draft_map(found: Collected, activity: Sequence[str], masker: Masker) -> list[Claim]:
    """The whole map as a draft would leave it. `activity` is more to match by wording."""
    if not found.criteria:
        return list(found.written)
    claims = drafter.draft(found.written, found.criteria, found.links, found.pictures)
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
        if fresh or (link.fails and (link.recorded or not evidence.fetch(link.citations[0].path).exhibit.outdated_by)):
            extra[link.criterion] += link.citations
    for criterion in found.criteria:
        extra[criterion.hash] += found.pictures[criterion.number]
    claims = [replace(claim, reason="") if has_outlived(claim, found.code) else claim for claim in claims]
    current = links.brought_up_to_date(claims, found.criteria, evidence.recordings, evidence.reruns, extra)
    return evidence.judge_input(current, found.change, policy)


def has_outlived(claim: Claim, code: Code) -> bool:
    """A reason covers the code that it was given for, and no later change."""
    if not claim.reason or not code.tree.repo.exists:
        return False
    return claim.accepted_code is None or bool(code.changed_since(claim.accepted_code))


def _links(
    evidence: Evidence, criteria: Sequence[Criterion], written: Sequence[Claim], namer: naming.Namer
) -> list[Link]:
    found = list(links.recorded_links(evidence.recordings, criteria))
    known = naming.known_bindings(criteria, written, evidence.recordings, rebind=False)

    def named_in(files: Sequence[Examined]) -> list[Link]:
        reports = _supplied(evidence, files)
        return list(links.named_links(t for file in reports for t in namer.named(file.cases, file.exhibit.path, known)))

    found += named_in(evidence.at_home)
    # A report from the run before speaks only for criteria that nothing newer speaks for.
    spoken = {link.criterion for link in found}
    return found + [link for link in named_in(evidence.inherited) if link.criterion not in spoken]


def _weighed(found: Sequence[Link], evidence: Evidence) -> list[Link]:
    follow = evidence.reruns.followed
    found = [replace(link, citations=tuple(c for each in link.citations for c in follow(each))) for link in found]
    if not found:
        return []
    citations = tuple(citation for link in found for citation in link.citations)
    given = evidence.judge_input([Claim("", "", citations)], Change(), Policy())
    return [replace(link, results=frozenset(weigh(c, given)[0].result for c in link.citations)) for link in found]


def _supplied(evidence: Evidence, examined: Sequence[Examined]) -> list[Examined]:
    """Less recordings' files, and the originals of reports that a recording has copied."""
    supplied = [file for file in examined if not file.exhibit.recording]
    if not any(file.cases for file in supplied):
        return supplied
    copied = {(case.name, case.outcome) for file in evidence.recorded for case in file.cases}
    return [f for f in supplied if not (f.cases and copied.issuperset((c.name, c.outcome) for c in f.cases))]


def _pictures(evidence: Evidence, criterion: Criterion) -> list[Citation]:
    """Screenshots whose name holds the criterion's number. Fresh ones take the place of those of older code."""
    supplied = (file.exhibit for file in (*evidence.at_home, *evidence.inherited) if not file.exhibit.recording)
    named = [e for e in supplied if is_picture(e) and criterion.number in naming.numbers_in(basename(e.path))]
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
    return propose(evidence.store.card.id, found.criteria, found.change, pool, counted, activity)
