"""What is staged for the next commit."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from proofbook.git.repo import Repo

_BLOCK = 4 * 1024 * 1024
_REGULAR = ("100644", "100755")


def staged_files(repo: Repo, folders: Sequence[Path]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each added or changed file's path and its staged content, in blocks. The working file is not looked at."""
    options = ("--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--diff-filter=d")
    fields = repo.paths("diff", *options, "--", *map(str, folders)) if folders else []
    entries = [(path, facts.split()) for facts, path in zip(fields[::2], fields[1::2], strict=True)]
    blobs = [(path, facts[3]) for path, facts in entries if facts[1] in _REGULAR]
    with repo.stream("cat-file", "--batch", stdin="".join(f"{blob}\n" for _, blob in blobs).encode()) as output:
        for path, _ in blobs:
            blocks = _blocks(output, int(output.readline().split()[2]))
            yield path, blocks
            for _unread in blocks:
                pass
            output.readline()


def _blocks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size and (block := stream.read(min(size, _BLOCK))):
        size -= len(block)
        yield block
