"""Other tools' runs, in one model."""

from msgspec import Struct


class Trajectory(Struct, frozen=True):
    """What one agent did, step by step."""
