"""The maturity of the project's capabilities, release by release."""

from typing import Literal

from msgspec import Struct

Grade = Literal["S", "A", "B"]


class Capability(Struct, frozen=True):
    name: str
    grades: tuple[Grade | None, ...]  # one for each release; None where it was not graded
    target: str = ""
    measure: str = ""

    @property
    def grade(self) -> Grade | None:
        """Its newest grade."""
        return next(filter(None, reversed(self.grades)), None)


class Fall(Struct, frozen=True):
    """A capability that was graded S, and has not been since."""

    capability: str
    was: str  # the last release with an S
    release: str  # the first one below it
    grade: Grade  # its newest


class Scorecard(Struct, frozen=True):
    releases: tuple[str, ...]  # oldest first
    capabilities: tuple[Capability, ...]

    @property
    def falls(self) -> tuple[Fall, ...]:
        falls = []
        for capability in self.capabilities:
            graded = [
                (release, grade) for release, grade in zip(self.releases, capability.grades, strict=True) if grade
            ]
            peaks = [index for index, (_, grade) in enumerate(graded) if grade == "S"]
            if peaks and peaks[-1] < len(graded) - 1:
                falls.append(Fall(capability.name, graded[peaks[-1]][0], graded[peaks[-1] + 1][0], graded[-1][1]))
        return tuple(falls)

    @property
    def weak(self) -> tuple[str, ...]:
        return tuple(capability.name for capability in self.capabilities if capability.grade == "B")

    @property
    def ungraded(self) -> tuple[str, ...]:
        """Capabilities that the newest release does not grade."""
        return tuple(capability.name for capability in self.capabilities if not capability.grades[-1])

    @property
    def releasable(self) -> bool:
        return not (self.falls or self.weak or self.ungraded)
