"""Made-up cards, and their specs in the several ways that people write them."""

import textwrap
from random import Random

from msgspec import Struct

AREAS = ("loans", "holds", "members", "catalogue", "fines", "branches", "notices", "reports")

_THINGS = ("loan", "hold", "renewal", "fine", "shelf mark", "reader card", "due date", "transfer", "reminder", "title")
_STATES = ("overdue", "cancelled", "duplicate", "expired", "shared", "archived", "pending", "damaged", "reserved")
_DEEDS = ("updates", "keeps", "rejects", "lists", "merges", "releases", "recounts", "hides", "restores", "exports")
_CASES = (
    "when the branch is closed",
    "within one working day",
    "unless a librarian overrides it",
    "after the nightly import",
    "even if two desks save at once",
    "for readers under sixteen",
    "without changing the order of the queue",
)
_ZH_THINGS = ("借阅记录", "预约", "续借申请", "罚款", "索书号", "读者证", "到期日", "调拨单", "催还通知")
_ZH_DEEDS = ("更新", "保留", "拒绝", "列出", "合并", "释放", "重新计算", "隐藏", "恢复", "导出")
_ZH_CASES = ("分馆闭馆时", "夜间导入之后", "两个柜台同时保存时", "读者未满十六岁时", "馆员手动处理以后")

_HEADINGS = {
    "en": ("Background", "Rules", "Example", "Acceptance Criteria", "Out of scope"),
    "zh": ("背景", "规则", "示例", "验收标准", "不在范围内"),
}
_BULLETS = ("- [ ] ", "- [ ] ", "- [x] ", "* [ ] ", "- ", "{number}. ")

# What became of a card -> its status in the backlog, and its share of the cards in percent.
FATES = {
    "passing": ("✅ Done", 80),
    "failing": ("✅ Done", 3),
    "started": ("🔨 In Progress", 5),
    "waiting": ("📋 Todo", 10),
    "held": ("🚫 Hold", 2),
}
_CARDS_IN_EPIC = 25


class Card(Struct, frozen=True):
    id: str
    epic: str
    title: str
    language: str
    fate: str
    criteria: int
    pictured: bool

    @property
    def folder(self) -> str:
        return f".roll/features/{self.epic}/{self.id}"

    @property
    def module(self) -> str:
        return self.id.lower().replace("-", "_")


def make_card(rng: Random, number: int) -> Card:
    """The first card always passes and has pictures, so that the smallest project has one to time."""
    lap, place = divmod((number - 1) // _CARDS_IN_EPIC, len(AREAS))
    family = rng.choice((f"US-{AREAS[place].upper()}",) * 4 + ("FIX", "REFACTOR"))
    language = "zh" if rng.random() < 0.3 else "en"
    fate = rng.choices(list(FATES), [share for _, share in FATES.values()])[0]
    return Card(
        id=f"{family}-{number:03}",
        epic=f"{AREAS[place]}-{lap + 1}",
        title=sentence(rng, language, marked=False).rstrip(".。"),
        language=language,
        fate="passing" if number == 1 else fate,
        criteria=rng.randint(3, 8),
        pictured=number == 1 or rng.random() < 0.25,
    )


def sentence(rng: Random, language: str = "en", marked: bool = True) -> str:
    mark = rng.choice(("", "", "", "**", "`", "*")) if marked else ""
    if language == "zh":
        thing = f"{mark}{rng.choice(_ZH_THINGS)}{mark}"
        return f"{rng.choice(_ZH_CASES)}，系统{rng.choice(_ZH_DEEDS)}对应的{thing}和{rng.choice(_ZH_THINGS)}。"
    thing = f"{mark}{rng.choice(_STATES)} {rng.choice(_THINGS)}{mark}"
    return f"Each {rng.choice(_THINGS)} {rng.choice(_DEEDS)} its {thing} {rng.choice(_CASES)}."


def identifier(rng: Random) -> str:
    return "_".join(rng.choice(words) for words in (_DEEDS, _STATES, _THINGS)).replace(" ", "_")


def source(rng: Random, functions: int) -> str:
    return "\n\n".join(
        f'def {identifier(rng)}(items):\n    """{sentence(rng, marked=False)}"""\n'
        f"    return [item for item in items if item.days < {rng.randint(1, 90)}]\n"
        for _ in range(functions)
    )


def spec(rng: Random, card: Card) -> str:
    background, rules, example, criteria, beyond = _HEADINGS[card.language]
    mode = "visual_ui" if card.pictured else rng.choice(("refactor_contract", "data_state", "cli_output"))
    parts = [
        f"---\nid: {card.id}\ntitle: {card.title}\nest_min: {rng.randint(10, 60)}\nevidence_mode: {mode}\n---",
        f"# {card.id} — {card.title}",
        f"> {sentence(rng, card.language)}",
        f"## {background}",
        *(_wrapped(rng, card, "", rng.randint(2, 6)) for _ in range(rng.randint(1, 5))),
    ]
    if rng.random() < 0.5:
        rows = [f"| `{identifier(rng)}` | {rng.randint(1, 90)} | {sentence(rng, card.language)} |" for _ in range(6)]
        parts += [f"## {rules}", "\n".join(["| Rule | Days | Effect |", "|---|--:|---|", *rows[: rng.randint(2, 6)]])]
    if rng.random() < 0.5:
        parts += [f"## {example}", f"```python\n{source(rng, rng.randint(1, 3))}```"]
    parts += [
        rng.choice((f"## {criteria}", f"## {criteria}", f"### {criteria}", "**AC:**")),
        _items(rng, card, rng.choice(_BULLETS), card.criteria),
        f"## {beyond}",
        _items(rng, card, "- ", rng.randint(1, 4)),
        f"[{card.epic}](https://example.com/wiki/{card.epic})",
    ]
    return "\n\n".join(parts) + "\n"


def _items(rng: Random, card: Card, bullet: str, count: int) -> str:
    lines = []
    for number in range(1, count + 1):
        lines.append(_wrapped(rng, card, bullet.format(number=number), rng.choice((1, 1, 2, 3))))
        lines += [_wrapped(rng, card, "   - ", 1) for _ in range(rng.choice((0, 0, 0, 2)))]
    return "\n".join(lines)


def _wrapped(rng: Random, card: Card, lead: str, sentences: int) -> str:
    text = " ".join(sentence(rng, card.language) for _ in range(sentences))
    return textwrap.fill(text, 96, initial_indent=lead, subsequent_indent=" " * len(lead))
