"""Cycles of the loop: how a card was delivered."""

from msgspec import Struct


class Process(Struct, frozen=True):
    """How one card was delivered, for its review page."""
