"""Finds the criteria among a spec's lines. Where a form is doubtful it reads one too many, never one too few."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Literal

from msgspec import Struct, structs

from proofbook.model.cards import Criterion
from proofbook.sources import items, labels
from proofbook.sources.blocks import LABEL_LEVEL, Line
from proofbook.sources.labels import Label, Meaning, OwnNames, bare_name, hints_at_criteria, label_of, meaning_of
from proofbook.sources.nesting import outer_bullets
from proofbook.sources.numbering import Numbering
from proofbook.sources.siblings import Role, Siblings
from proofbook.sources.wording import TICK, words_hash

EMPTY = "(empty)"

_NO_CRITERION = r"(?i)\W*+(?:tbd|todo|none|n/a|待定|无)?\W*+|[(（].*[)）]|.*[:：]"
_REFERENCES = r"(?i)(?>(?:ac|[#,\s-])*)\d(?>(?:ac|[#\d,\s-])*)"  # `AC: 1, 2` under a task
_ROW_LABEL = rf"(?i)[*_`]*+(?:AC[-_ ]?|#)?\d[\d.]*+[a-z]?[*_`]*+|{TICK}"
_FIRST_ROW_LABEL = r"(?i)[*_`]*+(?:(?:AC[-_ ]?|#)?\d[\d.]*+(?:[:：].+)?|\[[ x]\].*)[*_`]*+"
_PROGRESS_HEADER = r"(?i)\W*(?:status|state|done|result|met|verified|状态|狀態|结果|完成)\W*"
_LEAD = r".{1,60}[:：][*_]?|([*_])[^*_]{1,60}\1"
_NUMBERED_TITLE = rf"(?i)[*_]*(?:(?:criterion )?\d[\d.]*[.):、]|{TICK})"
_DONE_WHEN = re.compile(r"(?i)\W*(?:(?:it|this)(?: is|'s) )?done when\b")
_HASH_NUMBER = re.compile(r"#(\d+)\s+")


class Reading(Struct, frozen=True):
    criteria: tuple[Criterion, ...]
    announced: bool  # the lines hold something like a criteria section or a checklist
    unread: Line | None = None  # a requirement whose criteria could not be read; then none are given
    doubtful: Line | None = None  # seems to be a criterion and is not written as one; then none are given


class _Draft(Struct):
    form: items.Form
    lines: list[str]
    group: str
    indent: int = 0
    level: int = LABEL_LEVEL  # of the heading that is its title
    counts: bool = True  # False for an item that is held only so that those nested in it are passed over too
    stray: bool = False  # outside any criteria section, so it counts only where no section gives criteria
    after_checklist: bool = False  # a plain item under a label that follows checkboxes
    fenced: bool = False  # a scenario in a code block
    index: int = 0  # of its first line


class _Section(Struct):
    level: int  # of its heading; for a label, of the heading above it
    labelled: bool = False
    indent: int = -1  # of the list item that is its label
    group: str = ""
    takes: Literal["all", "checkboxes", "nothing"] = "all"
    filled: bool = False
    checklist: bool = False
    after_checklist: bool = False  # its current label follows checkboxes
    in_passing: bool = False  # a bare `Criteria:` among notes, which may be of anything
    grouped_by: int = 0  # the level of a heading or label that came before its first item
    among_notes: bool = False  # its current label or sub-heading calls what follows notes
    prose: Line | None = None  # its first line that is part of no criterion


class _Group(Struct):
    """A sub-heading or label among criteria."""

    index: int
    name: str
    level: int
    has_text: bool = False

    @property
    def is_criterion(self) -> bool:
        """If it has no items: `2. Empty keys are rejected` is, and `Example` or a template's unused `Errors` is not."""
        if re.match(_NUMBERED_TITLE, self.name) or (self.has_text and labels.names_more_cases(self.name)):
            return True
        if self.level == LABEL_LEVEL or labels.is_like_aside(self.name):
            return False
        return len(self.name.split()) > 2 or (self.has_text and not labels.is_about_the_work(self.name, frozenset()))


def read_criteria(lines: Sequence[Line], card: str, own: OwnNames) -> Reading:
    reader = _Reader(lines, own, {}, card)
    siblings = Siblings(lines, reader.openers, own)
    titles: dict[int, Role] = dict.fromkeys(reader.titles, "scenario")
    if titles or siblings.roles:
        reader = _Reader(lines, own, {**titles, **siblings.roles}, card)
    drafts = [draft for draft in reader.drafts if not draft.stray] or reader.drafts
    if drafts and (unread := siblings.first_unread([draft.index for draft in drafts])):
        return Reading((), announced=True, unread=unread)
    if drafts and reader.doubtful:
        return Reading((), announced=True, doubtful=reader.doubtful[0])
    texts = _texts(drafts)
    criteria = (
        Criterion(f"{card}:AC{number}", number, text or EMPTY, words_hash(text), draft.group)
        for number, (draft, text) in enumerate(zip(drafts, texts, strict=True), 1)
    )
    return Reading(tuple(criteria) if any(texts) else (), reader.promised or bool(drafts))


def _opens_scenario(text: str) -> bool:
    return items.is_scenario(text) or items.is_example(text)


def _is_titled(draft: _Draft) -> bool:
    return items.is_title(draft.lines[0]) or items.is_example(draft.lines[0])


def _texts(drafts: list[_Draft]) -> list[str]:
    marks = [_HASH_NUMBER.match(draft.lines[0]) for draft in drafts]
    # `#12` is a label in a list that is numbered so, and else may name an issue.
    of_list = [mark for draft, mark in zip(drafts, marks, strict=True) if mark or not draft.after_checklist]
    numbered = len(of_list) > 1 and all(of_list)
    texts = []
    for number, (draft, mark) in enumerate(zip(drafts, marks, strict=True), 1):
        text = "\n".join(draft.lines)
        is_label = mark and (numbered or mark[1] == str(number))
        texts.append(items.without_number(text[mark.end() :] if mark and is_label else text).strip())
    return texts


class _Reader:
    def __init__(self, lines: Sequence[Line], own: OwnNames, roles: Mapping[int, Role], card: str) -> None:
        self._own, self._roles = own, roles
        self._story_title = lines[0].text if lines and card.upper() in lines[0].text.upper() else ""
        self.openers: set[int] = set()  # the lines that open a section or a scenario
        self._index = 0
        self.drafts: list[_Draft] = []
        self.promised = False
        self.doubtful: list[Line] = []
        self._itemless: _Group | None = None  # the current group, while it has no item
        self.titles: list[int] = []  # the lines of the groups that got none, and are criteria themselves
        self._remarks: list[list[Line]] = []  # the paragraphs of criteria sections that are part of no criterion
        self._cases_level = 0  # of the heading above that names more cases, such as `Edge cases`
        self._headings: list[Line] = []  # those that the line stands under
        self._unread_cases: list[tuple[int, Line]] = []  # checkboxes that may be criteria, with their heading's level
        self._numbered_outside: list[tuple[int, Line]] = []  # items such as `AC4: …` that were passed over
        self._criteria_level = 2  # of the deepest heading that criteria stand under
        self._heading_level = 0  # of the last criteria heading, or 2 for a label in the spec's top part
        self._numbering = Numbering()
        self._outer_bullets = outer_bullets(lines)
        self._bullet_groups: list[tuple[int, _Section, str]] = []  # each one's indent, and the group that it hides
        self._label_leads_list = False  # nothing but items has followed the last label
        self._title = ""  # of the heading or label above
        self._label = ""  # the last one under that heading
        self._section: _Section | None = None
        self._open: _Draft | None = None  # the criterion that further lines may belong to
        self._heading = Line(0, "heading", "")
        self._shut: tuple[int, Meaning] | None = None  # the level and kind of a part that holds no criteria
        self._after_gap = True
        self._following = ""  # the text of the next line
        self._after_notes = False  # the last item was passed over for its label
        self._margin: int | None = None  # by how much the open criterion's further lines are indented
        self._header: tuple[str, ...] = ()
        self._rows_are_criteria = False
        for line, following in zip_longest(lines, lines[1:]):
            self._before_gap = following is None or following.kind == "blank"
            self._following = following.text if following else ""
            self._read(line)
        self._end_group(0)
        self.doubtful += (each[0] for each in self._remarks if items.is_demand(" ".join(line.text for line in each)))
        # Tasks and notes often repeat a criterion. One with a new number repeats none.
        last = max(len(self.drafts), *(items.number_of(draft.lines[0]) for draft in self.drafts), 0)
        self.doubtful += (line for number, line in self._numbered_outside if number > last)
        # A deeper heading is part of something else, such as a test plan.
        self.doubtful += (line for level, line in self._unread_cases if level <= self._criteria_level)

    def _read(self, line: Line) -> None:
        self._index = line.index
        if line.kind == "blank":
            self._after_gap = True
            return
        if self._itemless and line.kind in ("text", "fence") and not re.fullmatch(_NO_CRITERION, line.text):
            self._itemless.has_text |= not label_of(line.text, self._own)
        self._leave_bullet_group(line)
        if line.kind == "heading" and not (self._open and self._open.form == "listed" and line.indent > 1):
            self._read_heading(line)
        elif self._open and line.indent >= self._open.indent + 2 and not self._starts_own(line):
            self._extend(line)
        elif line.kind in ("header", "row"):
            self._read_row(line)
        elif line.kind == "rule":
            self._open = None
        elif line.kind == "fence":
            self._label_leads_list &= self._open is not None
            self._read_fence(line)
        elif line.kind == "text" or self._section:
            self._read_text(line)
        else:
            self.promised |= not self._shut and bool((item := items.item_of(line.text)) and item.ticked)
        self._after_gap = line.kind in ("rule", "fence")

    def _leave_bullet_group(self, line: Line) -> None:
        while self._bullet_groups and line.indent < self._bullet_groups[-1][0] + 2:
            _, section, outer = self._bullet_groups.pop()
            section.group = outer

    def _read_fence(self, line: Line) -> None:
        """A scenario that is no criterion's example is one itself."""
        section = self._section
        is_free = section and section.takes == "all" and not (self._shut or section.among_notes or section.in_passing)
        is_scenario = items.is_scenario(line.text) or self._is_example(line)
        if section and is_free and (not self._open or self._open.fenced) and is_scenario:
            self._add(_Draft("listed", [line.text], section.group, line.indent, fenced=True))
        else:
            self._extend(line)

    def _is_example(self, line: Line) -> bool:
        """Gherkin's other word for a scenario, which elsewhere only illustrates."""
        is_among_scenarios = line.kind == "fence" and bool(self._open and self._open.fenced)
        return items.is_example(line.text) and (is_among_scenarios or items.is_first_step(self._following))

    def _is_next_scenario(self, line: Line) -> bool:
        return self._is_example(line) and bool(self._open and _opens_scenario(self._open.lines[0]))

    def _starts_own(self, line: Line) -> bool:
        """Whether an indented line is no part of the criterion above it."""
        if not self._open or line.kind != "text":
            return False
        if not self._open.counts:
            item = items.item_of(line.text)
            label = label_of(item.text if item else line.text, self._own)
            return label is not None and label.meaning == "criteria"
        if self._open.form == "titled":
            return items.is_title(line.text)
        # `AC3:` under `AC2:` was indented by mistake.
        number, item = items.number_of(self._open.lines[0]), items.item_of(line.text)
        return bool(number and item and items.number_of(item.text) == number + 1)

    def _read_heading(self, line: Line) -> None:
        title, section = line.text, self._section
        role = self._roles.get(line.index)
        is_criterion = role == "scenario" or items.is_title(title)
        meaning = "other" if is_criterion else "criteria" if role else meaning_of(title, self._own)
        meaning = "other" if self._is_success_group(title, line.level) else meaning
        if meaning == "other" and not is_criterion and self._opens_part(title, line.level):
            meaning = "criteria"
        if self._open and line.level > self._open.level and not is_criterion and meaning in ("other", "step"):
            self._extend(line)
            return
        self._open, self._title, self._label = None, title, ""
        self._end_group(line.level)
        self._headings = [each for each in (*self._headings, line) if 1 < each.level < line.level or each is line]
        if not 0 < self._cases_level < line.level or meaning == "tasks":
            self._cases_level = line.level if line.level > 1 and labels.names_more_cases(title) else 0
        if self._shut and line.level <= self._shut[0]:
            self._shut = None
        if section and not self._goes_on(section, line.level, is_criterion, meaning):
            section = self._section = None
        if meaning == "criteria":
            self._heading_level = line.level
            self._begin(_Section(line.level))
        elif meaning in ("done", "never"):
            self._shut = self._shut or (line.level, meaning)
        elif is_criterion and not self._shut:
            group = section.group if section else self._group_above(line.level)
            stray = not section and not role and not items.is_scenario(title)
            if not section and not stray:
                self.openers.add(line.index)
            self._add(_Draft("titled", [title], group, level=line.level, stray=stray))
        else:
            self.promised |= line.level > 1 and not self._shut and hints_at_criteria(title)
            if section:
                self._divide(section, title, meaning, line.level)
            self._heading = line

    @staticmethod
    def _goes_on(section: _Section, level: int, is_criterion: bool, meaning: Meaning) -> bool:
        if section.indent >= 0:
            return False
        if section.labelled:
            return is_criterion or (level >= max(section.level, 3) and meaning != "tasks")
        return level > section.level or (is_criterion and level == section.level)

    def _opens_part(self, name: str, level: int) -> bool:
        """Whether it names the criteria of a part of the card. A title and notes may speak of criteria too."""
        is_inside = self._section and not self._section.labelled and level > self._section.level
        if (
            level == 1
            or name == self._story_title
            or is_inside
            or self._shut
            or not labels.names_criteria_of_part(name)
        ):
            return False
        return all(meaning_of(each.text, self._own) != "aside" for each in self._headings if each.level < level)

    def _is_success_group(self, name: str, level: int) -> bool:
        section = self._section
        return bool(section and not section.labelled and level > section.level and labels.names_success(name))

    def _group_above(self, level: int) -> str:
        return self._heading.text if 1 < self._heading.level < level else ""

    def _begin(self, section: _Section) -> None:
        self.promised, self._open, self._shut = True, None, None
        self._criteria_level = max(self._criteria_level, section.level)
        outer = self._section
        if outer and not outer.labelled and (section.labelled or section.level > outer.level):
            # Inside a criteria section, another such name starts a new list; the outer one says where they end.
            self._section = _Section(outer.level, group=outer.group)
        else:
            # The heading above a section tells apart several in one spec, as with Kiro's requirements.
            section.group = self._group_above(LABEL_LEVEL if section.labelled else section.level)
            self._section = section
            if not section.in_passing:
                self.openers.add(self._index)

    def _divide(self, section: _Section, name: str, meaning: Meaning, level: int) -> None:
        """A sub-heading or a later label: decide which of the items below it are still criteria."""
        self._doubt_prose(section, name)
        is_label, is_aside = level == LABEL_LEVEL, meaning in ("aside", "tasks", "never", "done")
        if not section.filled and level > section.level and not (is_aside and section.labelled):
            section.grouped_by = section.grouped_by or level
        is_like_first = section.grouped_by == level
        if not (is_label or section.labelled):
            is_group = True
        elif is_aside or (section.checklist and labels.is_like_aside(name)):
            is_group = is_like_first and not section.checklist
        else:
            # A label ends no heading's section, but it stands beside a criteria label as the spec's next part.
            is_group = is_like_first or not section.labelled or (is_label and labels.names_more_criteria(name))
        takes_checkboxes = is_label or section.checklist or not section.filled or not section.labelled
        section.takes = "all" if is_group else "checkboxes" if takes_checkboxes else "nothing"
        section.group, section.after_checklist = name, is_label and section.checklist
        self._end_group(level)
        if is_group and not (is_aside or self._shut or section.in_passing):
            self._itemless = _Group(self._index, name, level)

    def _end_group(self, level: int) -> None:
        """One that holds other groups is no criterion, whatever becomes of those."""
        group, self._itemless = self._itemless, None
        if group and group.level >= level and group.is_criterion:
            self.titles.append(group.index)

    def _read_text(self, line: Line) -> None:
        section, current = self._section, self._open
        is_title = self._roles.get(line.index) == "scenario" or self._is_next_scenario(line)
        item = items.ListItem("titled", line.text) if is_title else items.item_of(line.text)
        if section and line.indent <= section.indent:
            if item and item.ticked and not section.filled:
                section.indent = -1  # the checklist stands beside its label, not under it
            else:
                section = current = self._section = self._open = None
        if item and item.form == "decimal" and current and current.form == "listed" and not self._after_gap:
            item = None  # a wrapped line that starts with a number
        # A checkbox, or an item of a list of criteria, is no label however it begins.
        is_listed = item and (item.ticked or (section and section.indent < 0 and section.takes == "all"))
        is_criterion = is_listed or (item and item.form == "titled")
        label = None if is_criterion else label_of(item.text if item else line.text, self._own)
        if not (label or item) and (lead := self._ends_notes(line)):
            label = Label(lead, meaning_of(lead, self._own), "")
        if label and not label.rest and (line.index in self._roles or self._opens_part(label.name, LABEL_LEVEL)):
            label = structs.replace(label, meaning="criteria")
        if label and label.meaning == "criteria" and not re.fullmatch(_REFERENCES, label.rest):
            self._read_criteria_label(label, line, in_list=item is not None and item.form == "listed")
        elif item:
            self._read_item(item, line)
        elif label and label.meaning != "step" and self._is_break(label):
            self._read_label(label)
            if label.rest and label.meaning == "other" and not labels.is_like_aside(label.name):
                self._pass_over(line)
        elif current and not self._starts_requirement(line) and (current.form == "titled" or self._is_wrapped(line)):
            self._extend(line)
        elif section and items.is_requirement(line.text):
            self._read_item(items.ListItem("titled", line.text), line)
        else:
            self._open = None
            self._pass_over(line)

    def _pass_over(self, line: Line) -> None:
        """A line of prose that is part of no criterion."""
        section, self._label_leads_list = self._section, False
        self.promised |= not self._shut and bool(_DONE_WHEN.match(line.text))
        is_beside = self._cases_level == self._heading_level > 0 and not labels.is_restated(self._title)
        if is_beside and not (section or self._shut) and items.is_requirement(line.text):
            self._unread_cases.append((self._cases_level, line))
        if not section or self._shut or section.in_passing:
            return
        if lead := re.fullmatch(_LEAD, line.text):
            self._doubt_prose(section, lead[0].strip("*_:： "))
        if section.takes != "all" or section.among_notes:
            return
        if re.search(r"(?i)<li[\s>]", line.text):
            self.doubtful.append(line)
        elif not line.text.startswith("<"):
            section.prose = section.prose or (None if lead else line)
            if not self._remarks or self._remarks[-1][-1].index != line.index - 1:
                self._remarks.append([])
            self._remarks[-1].append(line)

    def _doubt_prose(self, section: _Section, name: str) -> None:
        """Where notes follow sentences and no item, the sentences were the criteria."""
        section.among_notes = meaning_of(name, self._own) in ("aside", "tasks") or labels.is_like_aside(name)
        if section.among_notes and section.prose and not section.filled:
            self.doubtful.append(section.prose)

    def _ends_notes(self, line: Line) -> str:
        """Under a criteria heading, the words of a line that leads into another list after a list of notes."""
        section = self._section
        if not (section and not section.labelled and self._after_notes and (found := re.fullmatch(_LEAD, line.text))):
            return ""
        return found[0].strip("*_:： ")

    def _is_wrapped(self, line: Line) -> bool:
        return not self._after_gap and not line.text.startswith("</")

    def _starts_requirement(self, line: Line) -> bool:
        return bool(self._open and items.is_requirement(self._open.lines[0]) and items.is_requirement(line.text))

    def _is_break(self, label: Label) -> bool:
        """Whether a label ends the open criterion, or is only a line of it such as `**Expected:** 200`."""
        if not self._open or label.meaning == "done":
            return True
        if self._open.level < LABEL_LEVEL:
            return label.meaning == "never"
        is_known = label.bold and label.meaning != "other"
        return not label.rest or is_known or (self._after_gap and self._open.form != "titled")

    def _read_criteria_label(self, label: Label, line: Line, *, in_list: bool) -> None:
        among_notes = meaning_of(self._heading.text, self._own) in ("aside", "tasks")
        in_passing = among_notes and bare_name(label.name) == "criteria"
        indent = line.indent if in_list else -1
        self._label = ""
        if not (self._section or in_passing) and self._heading.level <= 2:
            self._heading_level = 2
        self._begin(_Section(self._heading.level, labelled=True, indent=indent, in_passing=in_passing))
        if self._section and not re.fullmatch(_NO_CRITERION, label.rest):
            item = items.item_of(label.rest) or items.ListItem("listed", label.rest)
            self._add(_Draft("listed", [item.text], self._section.group, line.indent))

    def _read_label(self, label: Label) -> None:
        self._open, self._after_notes = None, False
        self._title = self._label = label.name
        self._label_leads_list = not label.rest or label.rest.endswith((":", "："))
        if self._shut and self._shut[0] == LABEL_LEVEL:
            self._shut = None
        if self._is_success_group(label.name, LABEL_LEVEL):
            label = structs.replace(label, meaning="other")
        if label.meaning in ("done", "never") and not label.rest:
            self._shut = self._shut or (LABEL_LEVEL, label.meaning)
            return
        self.promised |= not self._shut and hints_at_criteria(label.name)
        if not (section := self._section):
            return
        # A label with its own text is a remark between items, unless it leads into a list.
        leads = section.labelled or not self._before_gap or label.rest.endswith((":", "："))
        if not label.rest or (section.checklist and leads):
            self._divide(section, label.name, label.meaning, LABEL_LEVEL)

    def _read_item(self, item: items.ListItem, line: Line) -> None:
        section, current = self._section, self._open
        numbered = items.is_title(item.text) or self._is_next_scenario(line)
        self.promised |= (item.ticked or numbered) and not (self._shut and self._shut[1] == "done")
        if current and current.form == "titled" and not numbered and _is_titled(current):
            self._extend(line)
        elif self._shut or not section:
            if item.ticked and not self._shut and self._may_be_under_criteria():
                self.doubtful.append(line)
            self._pass_over_item(item, line)
            self._open, self._after_notes = None, bool(self._shut and self._shut[0] == LABEL_LEVEL)
            if item.form == "titled" and not self._shut:
                self._add(_Draft("titled", [item.text], "", line.indent, stray=True))
        elif current and not item.ticked and line.text[0] in "-*+" and items.is_next_step(item.text, current.lines):
            current.lines.append(item.text)
        elif section.takes == "all" and self._outer_bullets.get(line.index) == "group":
            self._bullet_groups.append((line.indent, section, section.group))
            self._open, section.group = None, item.text.strip("*_:： ")
        elif section.takes == "all" or (section.takes == "checkboxes" and (item.ticked or numbered)):
            is_later = section.after_checklist and not item.ticked
            section.checklist |= item.ticked
            self._add(_Draft(item.form, [item.text], section.group, line.indent, after_checklist=is_later))
            if line.index in self._outer_bullets:
                self._open = None
            self._numbering.take(line.text)
        elif self._label and self._numbering.goes_on(line.text):
            self._add(_Draft(item.form, [item.text], self.drafts[-1].group, line.indent))
            self._numbering.take(line.text)
        else:
            self._open = _Draft("listed", [item.text], "", line.indent, counts=False)
            self._after_notes = True
            self._pass_over_item(item, line)
            if self._is_among_criteria(section) and items.is_demand(item.text):
                self.doubtful.append(line)

    def _may_be_under_criteria(self) -> bool:
        is_title = not self._label and (self._heading.level == 1 or self._title == self._story_title)
        return not is_title and labels.may_name_criteria(self._title)

    def _is_among_criteria(self, section: _Section) -> bool:
        """After a criteria label, a heading or a label with a list of its own starts the spec's next part."""
        if section.in_passing or not section.labelled:
            return not section.in_passing
        return bool(self._label) and (not self._label_leads_list or labels.names_more_demands(self._label))

    def _pass_over_item(self, item: items.ListItem, line: Line) -> None:
        # What was moved under a heading such as `Out of scope` may have kept its number.
        if self._numbering.goes_on(line.text) and not (self._shut and self._shut[0] < LABEL_LEVEL):
            self.doubtful.append(line)
        self._numbering.pass_over(line.text)
        if self._shut:
            return
        # A sign such as ✅ is often only decoration there.
        is_checkbox = "[" in line.text.removesuffix(item.text)
        if item.form == "listed" and (number := items.number_of(item.text)):
            self._numbered_outside.append((number, line))
        if self._cases_level and (is_checkbox or self._is_demand_beside(item)):
            self._unread_cases.append((self._cases_level, line))
        elif is_checkbox and items.is_demand(item.text):
            names = [heading.text for heading in self._headings if heading.level > 1]
            if not any(labels.is_about_the_work(name, self._own) for name in (*names, self._label)):
                self._unread_cases.append((0, line))

    def _is_demand_beside(self, item: items.ListItem) -> bool:
        """Under a heading of cases that is level with the criteria's."""
        is_level = self._cases_level == self._heading_level
        return is_level and items.is_demand(item.text) and not labels.is_restated(self._title)

    def _read_row(self, line: Line) -> None:
        section = self._section
        self.promised |= any(re.match(TICK, cell) and cell[0] == "[" for cell in line.cells) and not self._shut
        if line.kind == "header":
            self._header = line.cells
            self.promised |= not self._shut and any(meaning_of(cell, self._own) == "criteria" for cell in line.cells)
            # Under a criterion, a table is its examples.
            self._rows_are_criteria = self._open is None or self._open.form == "decimal"
            if line.cells and re.fullmatch(_FIRST_ROW_LABEL, line.cells[0]) and self._rows_are_criteria:
                self._header, line = (), structs.replace(line, kind="row")  # the table has no header
        named = line.kind == "row" and items.is_title(line.cells[0])
        if not section or self._shut or not (named or (self._rows_are_criteria and section.takes == "all")):
            self._extend(line)
        elif line.kind == "row" and any(line.cells):
            progress = {place for place, name in enumerate(self._header) if re.fullmatch(_PROGRESS_HEADER, name)}
            cells = [cell for place, cell in enumerate(line.cells) if cell and place not in progress]
            words = cells[1:] if cells and re.fullmatch(_ROW_LABEL, cells[0]) else cells
            self._add(_Draft("listed", [" — ".join(words)], section.group))
            self._open = None
        else:
            self._open = None

    def _add(self, draft: _Draft) -> None:
        self.drafts.append(draft)
        self._itemless = None
        self._after_notes = False
        self._open, self._margin, draft.index = draft, None, self._index
        if self._section:
            draft.stray |= self._section.in_passing
            self._section.filled = True

    def _extend(self, line: Line) -> None:
        if self._open:
            if self._margin is None:
                self._margin = line.indent
            if self._after_gap and line.kind != "fence":
                self._open.lines.append("")
            self._open.lines.append(" " * (line.indent - self._margin) + line.text)
