"""The project under test, and the steps that put it into the state that a row needs."""

import json
import shutil
import sysconfig
from collections.abc import Container
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path

from msgspec import Struct

from benchmarks.cycles import cycle_id
from benchmarks.stopwatch import BenchmarkError, Timing, call

PROOFBOOK = Path(sysconfig.get_path("scripts")) / "proofbook"


class Listed(Struct, frozen=True):
    id: str
    folder: Path
    done: bool
    passing: bool


class Bench:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.data, self.scratch = root, root / ".roll", scratch
        self._run_numbers = count(100_000)
        self.cards = [
            Listed(
                card["id"],
                self.data / "features" / card["epic"] / card["id"],
                card["state"] == "done",
                card["verdict"] == "pass",
            )
            for card in json.loads(self.proofbook("cards", "--json").output)["cards"]
        ]
        self.done = [card for card in self.cards if card.done]

    @cached_property
    def card(self) -> Listed:
        """The card for the commands that take one: the first that passes and has screenshots."""
        for card in self.done:
            if card.passing and any(card.folder.glob("latest/screenshots/*")):
                return card
        raise BenchmarkError(f"no card with screenshots passes:\n{self.proofbook('audit', codes=(0, 1)).tail}")

    def proofbook(self, *arguments: str | Path, codes: Container[int] = (0,)) -> Timing:
        return call([PROOFBOOK, *arguments], self.root, codes)

    def forget(self, *names: str) -> None:
        """Remove proofbook's cache, and these folders of the data root."""
        for name in (".cache", *names):
            if (self.data / name).exists():
                shutil.rmtree(self.data / name)

    def open_run(self, card: Listed) -> Path:
        """A new open run with evidence like the last, as one more cycle would leave it."""
        run = card.folder / cycle_id(datetime.now(UTC), next(self._run_numbers))
        for name in ("evidence", "screenshots"):
            if (card.folder / "latest" / name).is_dir():
                shutil.copytree(card.folder / "latest" / name, run / name)
        # Bytes that were sealed before would be known as old evidence.
        for path in (*run.glob("evidence/*.log"), *run.glob("evidence/*.xml")):
            with path.open("ab") as stream:
                stream.write(b"\n")
        return run

    def seal(self) -> Timing:
        run = self.open_run(self.card)
        timing = self.proofbook("attest", self.card.id)
        return timing.expect((run / "review.json").is_file(), "seal the open run")

    @cached_property
    def sealing_all(self) -> Timing:
        """Happens once: a second batch would meet a larger project."""
        runs = [self.open_run(card) for card in self.done]
        self.forget("site")
        timing = self.proofbook("build", "--attest")
        timing.expect(all((run / "review.json").is_file() for run in runs), "seal every Done card")
        verdicts = {
            card["id"]: card["verdict"] for card in json.loads(self.proofbook("cards", "--json").output)["cards"]
        }
        return timing.expect(all(verdicts[card.id] == "pass" for card in self.done if card.passing), "keep each pass")
