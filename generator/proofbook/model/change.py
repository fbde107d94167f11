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


class FileChange(Struct, frozen=True, omit_defaults=True):
    path: str
    status: FileStatus
    old_path: str = ""
    added: int | None = None  # None for binary and untracked files
    removed: int | None = None
    uncommitted: bool = False
    patch: str = ""  # unified hunks from the first `@@` on, oldest commit first
    cut: bool = False  # the patch is shortened or left out


class Change(Struct, frozen=True, omit_defaults=True):
    commits: tuple[Commit, ...] = ()  # oldest first
    files: tuple[FileChange, ...] = ()
    unknown: Literal["", "no-git", "no-repository", "shallow"] = ""  # why history may be missing


class CodeState(Struct, frozen=True, omit_defaults=True):
    """The working tree, as its differences from a commit."""

    commit: Annotated[str, Meta(pattern=r"^[0-9a-f]*$")]  # empty before the first commit
    digest: str = ""  # of every path and its content, for clones that lack the commit
    edits: dict[str, str] = {}  # path -> blob hash; empty for a deleted file
    by_products: tuple[str, ...] = ()  # untracked files that the recorded command itself wrote
