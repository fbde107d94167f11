"""Adds to a finished page what only a server can offer: the Refresh control and the sign-off form."""

import re

from msgspec import Struct

from proofbook.privacy.masking import Safe
from proofbook.render.assets import policy_source
from proofbook.render.theme import Theme

_POLICY = re.compile(r'<meta http-equiv="Content-Security-Policy"[^>]*>')
_INLINED = re.compile(r"<(style|script)>(.*?)</\1>", re.DOTALL)


class Ballot(Struct, frozen=True):
    """What a card's page lets its reader decide."""

    card: str
    run: str
    may_approve: bool


def with_controls(theme: Theme, page: str, ballot: Safe[Ballot | None], token: str) -> str:
    refresh = theme.render("traces/refresh.html", ballot)
    allowed = {f"{kind}-src ": f"{kind}-src {policy_source(code)} " for kind, code in _INLINED.findall(refresh)}
    page = _inserted(page, refresh, "</header>")
    if ballot.value:
        page = _inserted(page, theme.render("traces/ballot.html", ballot, token=token), "</main>")
        allowed["form-action 'none'"] = "form-action 'self'"
        # Under `no-referrer` a browser posts a form with `Origin: null`, which the server refuses.
        page = page.replace('<meta name="referrer" content="no-referrer">', "", 1)

    def widened(policy: re.Match[str]) -> str:
        return re.sub("|".join(allowed), lambda found: allowed[found[0]], policy[0])

    return _POLICY.sub(widened, page, count=1)


def _inserted(page: str, addition: str, before: str) -> str:
    """At the end, if a project's theme has no such tag."""
    head, tag, tail = page.partition(before)
    return head + addition + tag + tail
