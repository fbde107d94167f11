"""The tags in a backlog row's description, such as `depends-on:FIX-7`."""

import re

from msgspec import Struct

_TAG = (
    r"(?i)(?<![\w-])`?(?:depends[-_]on:\s?(?P<needs>#?[\w.-]*\w(?:,#?[\w.-]*\w|,\s(?:#\d+|\w+-[\w.-]*\w))*)"
    r"|est[-_]?min:\s?(?P<minutes>\d{1,9})|chain_depth:\d+|target-submodule:[^\s`]+|manual-only:[^\s`]+)`?"
)


class Description(Struct, frozen=True):
    title: str
    depends_on: tuple[str, ...] = ()
    estimate_minutes: int | None = None


def describe(description: str) -> Description:
    """A description's words apart from its tags."""
    tags = list(re.finditer(_TAG, description)) if ":" in description else None
    if not tags:
        return Description(description)
    needs = next((tag["needs"] for tag in tags if tag["needs"]), "")
    minutes = next((int(tag["minutes"]) for tag in tags if tag["minutes"]), None)
    return Description(" ".join(re.sub(_TAG, "", description).split()), tuple(needs.replace(",", " ").split()), minutes)
