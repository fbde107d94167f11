"""One command's look at the project. Each part reads what it is asked for once, so a snapshot is never used twice."""

from functools import cached_property

from msgspec import Struct

from proofbook.checking.branch import BranchChecks
from proofbook.checking.code import CodeTree
from proofbook.checking.work import Work
from proofbook.git.base import BaseBranch
from proofbook.git.repo import Repo
from proofbook.model.settings import Language, Policy
from proofbook.privacy.clearance import PictureGate
from proofbook.privacy.masking import Masker
from proofbook.privacy.notices import Notices
from proofbook.privacy.offering import Offerer
from proofbook.project.layout import Layout
from proofbook.project.settings import read_policy
from proofbook.render.theme import Theme
from proofbook.sources.catalog import Catalog
from proofbook.steps.known_secrets import KnownSecrets
from proofbook.store.branches import Checkout
from proofbook.store.generated import GeneratedFiles


class Snapshot(Struct, frozen=True, kw_only=True):
    layout: Layout
    policy: Policy
    catalog: Catalog
    repo: Repo  # of the code
    evidence_repo: Repo  # `.roll` if it is a repository of its own, else the same
    base: BaseBranch
    tree: CodeTree
    checkout: Checkout
    work: Work  # of the branch, since its base
    branch: BranchChecks
    masker: Masker
    known: KnownSecrets
    gate: PictureGate
    offerer: Offerer
    theme: Theme
    notices: Notices
    generated: GeneratedFiles

    def look_ahead(self) -> None:
        """Have git start on what every verdict needs, while the project's files are read."""
        self.tree.worktree.look_ahead()
        self.base.look_ahead()
        self.repo.look_ahead()


def take_snapshot(layout: Layout, warnings: list[str], language: Language | None = None, base: str = "") -> Snapshot:
    """What the command has to warn of is added to `warnings`."""
    policy, repo = read_policy(layout), Repo(layout.root, layout.own_names)
    is_apart = layout.data != layout.root and ((layout.data / ".git").exists() or layout.data.is_symlink())
    evidence_repo = Repo(layout.data.resolve()) if is_apart else repo
    masker = Masker(policy.mask_patterns, policy.mask_exceptions)
    known = KnownSecrets(layout, repo, evidence_repo, policy, masker)
    generated = GeneratedFiles(layout, evidence_repo, commit_pages=policy.commit_pages)
    notices = Notices(layout, repo, generated, masker, warnings)
    gate = PictureGate(layout, evidence_repo, masker, notices, generated)
    catalog, base_branch = Catalog(layout, policy.criteria_headings), BaseBranch(repo, base)
    checkout = Checkout(repo, base_branch)
    tree = CodeTree(repo, _ProjectPaths(repo).holds, masker, policy.code_ignore)
    work = Work(catalog, base_branch, tree, checkout)
    return Snapshot(
        layout=layout,
        policy=policy,
        catalog=catalog,
        repo=repo,
        evidence_repo=evidence_repo,
        base=base_branch,
        tree=tree,
        checkout=checkout,
        work=work,
        branch=BranchChecks(catalog, policy, base_branch, tree, checkout, work),
        masker=masker,
        known=known,
        gate=gate,
        offerer=Offerer(layout, evidence_repo, policy, masker, known, gate, notices),
        theme=theme_of(layout, language or policy.language),
        notices=notices,
        generated=generated,
    )


def theme_of(layout: Layout, language: Language) -> Theme:
    return Theme(language, layout.theme if layout.theme.is_dir() else None)


class _ProjectPaths:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    def holds(self, path: str) -> bool:
        """Whether a path from the repository's top is the project's own, and not in one of roll's folders."""
        return not f"{path}/".startswith(self._own) and "/.roll/" not in f"/{path}/"

    @cached_property
    def _own(self) -> tuple[str, ...]:
        return tuple(f"{self._repo.prefix}{name}/" for name in self._repo.own_names)
