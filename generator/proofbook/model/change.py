"""What a card changed in the repository, and the state of the code at one moment."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FileStatus = Literal["added", "modified", "deleted", "renamed", "untracked"]


class Commit(Struct, frozen=True, omit_defaults=True):
    hash: str
    time: int  # epoch seconds
    subject: str
    body: str = ""
    parents: tuple[str, ...] = ()


class DiffStep(Struct, frozen=True, omit_defaults=True):
    """Some of a file's hunks, and the commit that ends them."""

    commit: str  # empty for uncommitted work
    subject: str
    hunks: int  # how many of the patch's hunks are its own, after those of the steps before it


class FileChange(Struct, frozen=True, omit_defaults=True):
    path: str
    status: FileStatus
    old_path: str = ""
    added: int | None = None  # None for binary and untracked files
    removed: int | None = None
    uncommitted: bool = False
    patch: str = ""  # unified hunks from the first `@@` on, oldest commit first
    cut: bool = False  # the patch is shortened or left out
    steps: tuple[DiffStep, ...] = ()  # pages label the hunks by these; empty unless other work lies between
    version: str = ""  # that it left, as git/worktree.py writes it
    balance: int = 0  # hashes of the added lines less those of the removed: steps add up to it, on any other work


class EditMarks(Struct, frozen=True, array_like=True):
    """Hashes of one file's edit."""

    lines: str  # its names, its modes, and its added and removed lines
    before: int = 0  # the whole file
    after: int = 0
    places: tuple[tuple[int, int], ...] = ()  # what lies above and below each run of changed lines


class Footprint(Struct, frozen=True, omit_defaults=True):
    """What a decision is bound to. A decision's basis is a hash of this form, so a new field needs a default."""

    edits: tuple[EditMarks, ...] = ()
    untracked: tuple[str, ...] = ()  # the `lines` that each untracked file which is no code would have once committed
    prose: dict[str, str] = {}  # a hash of the path -> the `lines` of each file of prose, untracked or not


class Change(Struct, frozen=True, omit_defaults=True):
    commits: tuple[Commit, ...] = ()  # oldest first
    files: tuple[FileChange, ...] = ()
    unknown: Literal["", "no-git", "no-repository", "shallow", "partial"] = ""  # why commits or files may be missing
    digest: str = ""  # of the net change, which committing, squashing or rebasing the work leaves as it is
    shared: bool = False  # its branch held other work too, which a squash would mix with it
    footprint: Footprint | None = None


class CodeState(Struct, frozen=True, omit_defaults=True):
    """The working tree, as its differences from a commit. A folder stands for its files where they are too many."""

    commit: Annotated[str, Meta(pattern=r"^[0-9a-f]*$")]  # empty before the first commit
    digest: str = ""  # of every path and its content, for clones that lack the commit
    edits: dict[str, str] = {}  # path -> version, as git/worktree.py writes it; empty for a deleted file
    by_products: tuple[str, ...] = ()  # untracked files, and whole folders ending in `/`, that the command wrote
    extras: dict[str, str] = {}  # path -> version of untracked files that are no code, but are once committed
    folders: dict[str, tuple[str, str]] = {}  # `path/` -> the digests of its code without its extras, and with them
    rest: str = ""  # the digest of the code outside `folders`, if there are any
    format: int = 1  # 1 is release 0.1.0's, which saw no modes and took fewer files for code

    @property
    def is_committed(self) -> bool:
        return not (self.edits or self.folders)
