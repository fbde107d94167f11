"""What a test's assertions reached when it failed."""

from msgspec import Struct


class Reach(Struct, frozen=True, array_like=True, omit_defaults=True):
    conditions: tuple[int, ...] = ()  # how many each of its assertions stood under
    rows: int = 0  # of the written-out tables that it looped over
    shared_rows: int = 0  # those, and the rows over which the file's other tests made one of its assertions
    subjects: tuple[str, ...] = ()  # a digest of the name of each function whose result it checked
