"""What is staged for the next commit."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from proofbook.git.ignores import common_dir
from proofbook.git.repo import Repo, Variables

_BLOCK = 4 * 1024 * 1024
_REGULAR = (b"100644", b"100755")
_MOST_POINTER_BYTES = 1024
_POINTER = re.compile(
    rb"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\s+"
    rb"(?P<extensions>ext-.*)?oid sha256:(?P<oid>[0-9a-f]{64})",
    re.DOTALL,
)


def staged_files(repo: Repo, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, Iterator[bytes] | None]]:
    """Each added or changed file's path and its staged content, in blocks. The working file is not looked at.

    A git-lfs pointer gives the content that it stands for. None is content that cannot be read here.
    """
    blobs = [each for each in _new_blobs(repo, repo.head or repo.empty_tree) if is_wanted(each[0])]
    if blobs and (repo.git_dir / "MERGE_HEAD").is_file():
        # What a merge brings is in a commit already, and refusing it would only block the merge.
        new_to_both = set(_new_blobs(repo, "MERGE_HEAD"))
        blobs = [each for each in blobs if each in new_to_both]
    store = None
    with repo.stream("cat-file", "--batch", stdin=b"".join(blob + b"\n" for _, blob in blobs)) as output:
        for path, _ in blobs:
            header = output.readline().split()
            if len(header) < 3:
                yield path, None
                continue
            blocks = _blocks(output, size := int(header[2]))
            small = b"".join(blocks) if size <= _MOST_POINTER_BYTES else b""
            if pointer := _POINTER.match(small.lstrip()):
                store, oid = store or _lfs_store(repo), pointer["oid"].decode()
                file = store / oid[:2] / oid[2:4] / oid
                yield path, _file_blocks(file) if file.is_file() and not pointer["extensions"] else None
            else:
                yield path, iter([small]) if small else blocks
            for _unread in blocks:
                pass
            output.readline()


def _new_blobs(repo: Repo, parent: str) -> list[tuple[str, bytes]]:
    """A file that is only moved shows nothing new."""
    options = ("--cached", "--raw", "-z", "--no-abbrev", "-M100%", "--ita-invisible-in-index", "--diff-filter=dr")
    question = repo.from_top("diff-index", *options, parent, "--")
    fields = repo.run(*question, env=_index_of_the_commit(repo)).split(b"\0")[:-1]
    entries = [(os.fsdecode(path), facts.split()) for facts, path in zip(fields[::2], fields[1::2], strict=True)]
    return [(path, facts[3]) for path, facts in entries if facts[1] in _REGULAR]


def _index_of_the_commit(repo: Repo) -> Variables:
    """`git commit -a` and `git commit PATH` name a temporary index to their hooks. Another repository's is no use."""
    if not (named := os.environ.get("GIT_INDEX_FILE")):
        return {}
    index = repo.top / named
    is_foreign = (index.parent / "HEAD").is_file() and not index.parent.samefile(repo.git_dir)
    return {"GIT_INDEX_FILE": str(index)} if index.is_file() and not is_foreign else {}


def _lfs_store(repo: Repo) -> Path:
    return common_dir(repo) / (repo.setting("lfs.storage") or "lfs") / "objects"


def _file_blocks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        yield from iter(partial(stream.read, _BLOCK), b"")


def _blocks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (block := stream.read(min(size, _BLOCK))):
        size -= len(block)
        yield block
