"""What terminals and CI systems add to a runner's words."""

import re

from proofbook.escapes import without_any_escapes

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d++)?(?:Z|[+-]\d\d:?\d\d)?"
# Each with a sign that it holds. Trying one on every line is slow, so a log that lacks the sign is spared that.
_LINE_PREFIXES = (
    (":", rf"\d{{4}}-\d\d-\d\d[T ]{_CLOCK}(?: \d\d[OE]\+?)?"),  # GitHub Actions, GitLab
    (":", rf"\[(?:\d{{4}}-\d\d-\d\d[T ])?{_CLOCK}\]"),  # Jenkins, TeamCity
    (":", _CLOCK),
    ("#", r"#\d++ \d++\.\d++"),  # docker build
    ("|", r"(?!(?:ok|FAILED) \| \d)[\w.-]++ *+\|(?=\s)"),  # docker compose, but not Deno's summary
    ("test:", r"[\w@/.-]++[: ]test(?>(?::[\w-]++)*):(?=\s)"),  # turbo, pnpm
    ("\t", rf"[^\t\n]++\t[^\t\n]++\t\ufeff?[\d-]{{10}}T{_CLOCK}"),  # gh run view --log
)
# No runner's summary is this long, and cutting the lines that are keeps every pattern quick.
_LONGEST_LINE = 500


def plain_lines(text: str) -> str:
    """The lines that the program wrote, less blank ones, with a line feed before and after each."""
    text = without_any_escapes(text.removeprefix("\ufeff").replace("\xa0", " "))
    lines = [line[:_LONGEST_LINE].rstrip() for line in text.replace("\r", "\n").split("\n")]
    text = "\n".join(["", *lines, ""])
    if prefixes := "|".join(prefix for sign, prefix in _LINE_PREFIXES if sign in text):
        text = re.sub(rf"\n(?>(?:(?:{prefixes}) ?)+)", "\n", text)
    return re.sub(r"\n\n+", "\n", text)
