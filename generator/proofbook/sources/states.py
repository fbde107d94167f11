"""What a backlog's status cell says: the first marker in it decides."""

import re
from functools import lru_cache

from proofbook.model.cards import State

_DONE = "done|completed?|finished|closed|resolved|shipped|released|fixed|delivered|deployed|implemented|landed"
_UNDONE, _UNDONE_IN_CHINESE = "re-?opened|reverted|rolled[ _-]?back|backed[ _-]out|undone", "重开|回滚|回滾|撤销|撤銷"

# State, glyphs, English words, Chinese words. Where two markers start at one place, the earlier row wins.
_MARKERS: tuple[tuple[State, str, str, str], ...] = (
    (
        "todo",
        r"📋|⬜|☐|\[ \]|⏳\W*待复评",
        rf"to[ _-]?do|not[ _-](?:yet )?(?:{_DONE}|started|merged)|unresolved|backlog|planned|open|ready",
        "待复评|待办|待辦|待开始|待開始|待处理|待處理|待开发|未开始|未開始|未完成",
    ),
    (
        "in_progress",
        "🔨|🔄|🚧",
        r"in[ _-]?progress|wip|doing|in[ _-]review",
        "进行中|進行中|开发中|開發中|处理中|處理中",
    ),
    (
        "cut",
        "🗑",
        r"cut|cancell?ed|dropped|won['’]?t ?(?:do|fix)",
        "取消|废弃|廢棄|放弃|放棄|砍掉",
    ),
    (
        "hold",
        "🚫|🔒|⏸|⏳",
        r"hold|blocked|deferred|paused|waiting",
        "暂停|暫停|暂缓|暫緩|搁置|擱置|阻塞|挂起|掛起|延期",
    ),
    ("unknown", "❌|✗|❓", f"failed|{_UNDONE}", f"失败|失敗|{_UNDONE_IN_CHINESE}"),
    (
        "done",
        r"(?<!not )(?:✅|✔|☑|✓|\[x\]|:(?:(?:white|heavy)_check_mark|ballot_box_with_check):)",
        # After another word or a share (`almost done`, `80% done`, `部分完成`) it is not a state.
        rf"(?<![a-z%][ _-])(?:{_DONE}|merged(?! (?:into|with) (?!main|master)))(?!\?)",
        r"已(?:修复|修復|交付|部署|上线|上線|发布|發布)|已关闭|已關閉|已解决|已解決|"
        r"已完成(?! ?\d+ ?%)|(?<![\w%])完成(?![中度]| ?\d+ ?%)",
    ),
)
_FIRST_MARKER = re.compile(
    "|".join(rf"(?P<{state}>{glyphs}|(?<![a-z])(?:{en})(?![a-z])|{zh})" for state, glyphs, en, zh in _MARKERS)
)
# Right after a tick or `Done`, these take it back. Further on, they are a remark about something else.
_TAKEN_BACK = (
    rf"(?:[\W_]|done|then|but|later|已|完成|pr\b|\d)*(?:{_UNDONE}|{_UNDONE_IN_CHINESE}|not (?:done|merged|shipped))"
)
_GIVEN_UP = r"(?:[\W_]|as\b)*(?:won['’]?t ?(?:do|fix)|not planned|duplicate)\b"

# These also say that a report or a plan was agreed to, so they mean done only with no more than a name or a date.
_SIGNED_OFF = (
    r"[\W_]*(?:accepted|verified|已验收|已驗收|验收通过|驗收通過)(?:[\W\d_]*| (?:by|on) [\w@ ./-]+| ?\(.*\))(?<!\?)"
)
_ARROW = r"→|➡|⇒|[-=]+>"

_STRUCK_OR_STRESSED = re.compile(r"~~[^~]*~~|<(s|del|strike)>.*?</\1>|[*`]")


@lru_cache(maxsize=256)
def state_of(cell: str) -> State:
    *earlier, last = re.split(_ARROW, cell)
    # `Todo → Done` is a history, whereas `Done → see FIX-9` and `Hold → done by May` are remarks.
    steps = (*(re.sub(r"[(（][^()（）]*[)）]", "", part) for part in earlier), re.split(r"[(（,]|\d", last)[0])
    if earlier and all(map(is_marker, steps)):
        return state_of(last)
    found = _FIRST_MARKER.search(words := _words(cell))
    if not found and re.fullmatch(_SIGNED_OFF, words):
        return "done"
    if found and found["done"] and re.match(_TAKEN_BACK, found.string[found.end() :]):
        return "unknown"
    if found and found["done"] and re.match(_GIVEN_UP, found.string[found.end() :]):
        return "cut"
    return next((state for state, *_ in _MARKERS if found and found[state]), "unknown")


def is_marker(cell: str) -> bool:
    """Whether the cell holds a state and nothing more, as in a legend."""
    rest, markers = _FIRST_MARKER.subn("", _words(cell))
    is_bare = markers > 0 and not re.search(r"[^\W_]", rest.removeprefix("on "))
    return is_bare or re.fullmatch(_SIGNED_OFF, rest) is not None


def _words(cell: str) -> str:
    return " ".join(_STRUCK_OR_STRESSED.sub("", cell).lower().split())
