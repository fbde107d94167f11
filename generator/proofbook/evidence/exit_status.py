"""Whether a command's exit status is settled before it runs. What is not understood may fail."""

import re
import shlex
from collections.abc import Iterator, Sequence

_ANY = -1  # among statuses: any but 0
_UNKNOWN = frozenset({0, _ANY})
_STATUS_OF = {**dict.fromkeys((":", "true", "echo", "printf", "sleep", "pwd"), 0), "false": 1}
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")
_WRAPPERS = ("env", "command", "builtin", "time", "nohup")
_ASSIGNMENT = r"(?s)[A-Za-z_]\w*=.*"
# A comment, a redirection, an operator, a word, or a stray quote.
_TOKEN = (
    r"""(?s)#[^\n]*|&>>?|\d*(?:>[>&|]?|<[<&>]*)|&&|\|[|&]?|[;&\n()]"""
    r"""|(?:\$\([^()]*\)|`[^`]*`|\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s;&|<>()'"`\\])+|\S"""
)
_OPERATORS = (";", "\n", "&", "&&", "||", "|")
_BLOCK_WORDS = ("if", "fi", "for", "while", "until", "done", "case", "esac")
_BODY_WORDS = ("then", "else", "do")
_MAY_LEAVE = (".", "source", "exec", "eval", "trap", "return", "alias", "shopt")  # or change what a later command does
# A here-document, a stray quote, the shell's own process, or a variable that must be set.
_NOT_FOLLOWED = r"""^\d*<<$|^['"`\\]$|\$\$|\$\{\w+:?\?"""
_FILTER = r"tee\b.*|(?:cat|head|tail|wc)(?: -[-\w=]+| \+?\d+)*"  # at the end of a pipe


class _NotUnderstoodError(Exception):
    pass


def is_settled(command: Sequence[str]) -> bool:
    """As with `true`, or `check || true`."""
    statuses = _of_program(command)
    return len(statuses) == 1 and _ANY not in statuses


def runs_nothing(command: Sequence[str]) -> bool:
    """Whether all that it prints is its own words, as with `echo 3 passed`."""
    name, given = _program(command)
    if not (script := _script(name, given)):
        return name in (*_STATUS_OF, "exit", "")
    commands = (words for _, words in _split(_tokens(script[1]), _OPERATORS))
    return not re.search(r"\$\(|`", script[1]) and all(map(runs_nothing, commands))


def programs(command: Sequence[str]) -> list[list[str]]:
    """The words of each program that it runs, less those that only print their own words or prepare the shell."""
    name, given = _program(command)
    if script := _script(name, given):
        commands = (words for _, words in _split(_tokens(script[1]), _OPERATORS))
        return [program for words in commands for program in programs([*map(_unquoted, words)])]
    is_idle = name in (*_STATUS_OF, "exit", "", "cd", "set", "export") or "".join(given).endswith("/activate")
    return [] if is_idle and not re.search(r"\$\(|`", " ".join(command)) else [[name, *given]]


def _program(command: Sequence[str]) -> tuple[str, Sequence[str]]:
    """Its name and arguments. A program in any other folder is the project's own, whatever it is called."""
    for n, word in enumerate(command):
        name = re.sub(r"^(?:/usr(?:/local)?)?/bin/", "", word)
        if not (name in _WRAPPERS or re.fullmatch(_ASSIGNMENT, word)):
            return name, command[n + 1 :]
    return "", ()


def _script(name: str, given: Sequence[str]) -> tuple[Sequence[str], str] | None:
    """The options and the text of a shell line."""
    for n, word in enumerate(given[:-1] if name in _SHELLS else ()):
        if re.fullmatch(r"-[a-z]*c[a-z]*", word):
            return given[: n + 1], given[n + 1]
        if not re.fullmatch(r"-[-a-z]+|pipefail|errexit", word):
            break
    return None


def _of_program(command: Sequence[str]) -> frozenset[int]:
    name, given = _program(command)
    if script := _script(name, given):
        try:
            return _Shell(script[0]).statuses(_tokens(script[1]))
        except _NotUnderstoodError:
            return _UNKNOWN
    reads_number = name == "printf" and re.search(r"(?s)%[\d.]*[dif].*[$`]", " ".join(given))
    return frozenset({_STATUS_OF[name]}) if name in _STATUS_OF and not reads_number else _UNKNOWN


def _tokens(script: str) -> list[str]:
    joined = re.sub(r"\\\n|(?<=[|&][|&])\s*\n|(?<=\|)\s*\n", " ", script)
    tokens = [token for token in re.findall(_TOKEN, joined.strip()) if token[0] != "#"]
    is_wrapped = tokens[:1] == ["("] and tokens[-1] == ")" and tokens.count("(") == 1
    return tokens[1:-1] if is_wrapped else tokens


def _split(tokens: Sequence[str], operators: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each part, with the operator before it."""
    before, part = "", list[str]()
    for token in (*tokens, operators[0]):
        if token not in operators:
            part.append(token)
        elif part:
            yield before, part
            before, part = token, []


def _has_block(tokens: Sequence[str]) -> bool:
    has_word = any(words[0] in _BLOCK_WORDS for _, words in _split(tokens, _OPERATORS))
    return has_word or not {*"(){}"}.isdisjoint(tokens)


class _Shell:
    """Follows a line's lists and pipes, with the statuses that each step may have."""

    def __init__(self, options: Sequence[str]) -> None:
        self._options = " ".join(options)
        self._exits: set[int] = set()

    def statuses(self, tokens: Sequence[str]) -> frozenset[int]:
        if any(re.search(_NOT_FOLLOWED, token) for token in tokens):
            raise _NotUnderstoodError
        tokens = self._less_idle_blocks(tokens)
        # Other blocks are not followed. Each command in one may fail, which is safe unless one leaves the shell.
        if _has_block(tokens) and not {"exit", "set", *_MAY_LEAVE}.isdisjoint(tokens):
            raise _NotUnderstoodError
        last = frozenset({0})
        for _, chain in _split(tokens, (";", "\n", "&")):
            if not (last := self._chain(chain)):
                break
        return last | self._exits

    def _less_idle_blocks(self, tokens: Sequence[str]) -> list[str]:
        """With `true` for each `if` or loop whose branches all end well, as those that only print a verdict do."""
        kept: list[str] = []
        starts: list[int] = []
        options = "-eu pipefail" if "set" in tokens else self._options
        for token in tokens:
            is_keyword = not kept or kept[-1] in (*_OPERATORS, *_BODY_WORDS)
            kept.append(token)
            if is_keyword and token in ("if", "for", "while", "until"):
                starts.append(len(kept) - 1)
            elif is_keyword and token in ("fi", "done") and starts:
                block = kept[(start := starts.pop()) :]
                bodies = (part for word, part in _split(block, (*_BODY_WORDS, "elif", token)) if word in _BODY_WORDS)
                stays = {"exit", "set", *_MAY_LEAVE, *"(){}"}.isdisjoint(block)
                if stays and all(not _has_block(body) and _Shell([options]).statuses(body) == {0} for body in bodies):
                    kept[start:] = ["true"]
        return kept

    def _chain(self, tokens: Sequence[str]) -> frozenset[int]:
        """Empty if it always leaves the shell."""
        statuses, last = frozenset({0}), frozenset[int]()
        for operator, pipe in _split(tokens, ("&&", "||")):
            going_on = {status for status in statuses if bool(status) == (operator == "||")}
            last = self._pipe(pipe) if going_on else frozenset()
            statuses = (statuses - going_on) | last
        if re.search(r"(?:^| )-[a-z]*e|errexit", self._options):
            self._exits |= last - {0}
        if re.search(r"(?:^| )-[a-z]*u|nounset", self._options) and any("$" in token for token in tokens):
            self._exits.add(_ANY)
        return statuses

    def _pipe(self, tokens: Sequence[str]) -> frozenset[int]:
        commands = [words for _, words in _split(tokens, ("|", "|&"))]
        if len(commands) == 1:
            return self._command(commands[0])
        if "pipefail" in self._options or _has_block(tokens) or {"!", "exit"} & {*tokens}:
            return _UNKNOWN
        return frozenset({0}) if re.fullmatch(_FILTER, " ".join(commands[-1])) else self._command(commands[-1])

    def _command(self, tokens: Sequence[str]) -> frozenset[int]:
        if _has_block(tokens) or any(re.fullmatch(r"\d*<.*", token) for token in tokens):
            return _UNKNOWN
        name, given = _program(words := [_unquoted(token) for token in tokens])
        if name in _MAY_LEAVE and not "".join(given).endswith("/activate"):
            raise _NotUnderstoodError
        if name == "set":
            self._options = " ".join((self._options, *given))
            return frozenset({0})
        if name == "exit":
            self._exits |= {int(given[0])} if given and re.fullmatch(r"[0-9]{1,3}", given[0]) else _UNKNOWN
            return frozenset()
        return _of_program(words)


def _unquoted(token: str) -> str:
    try:
        return " ".join(shlex.split(token))
    except ValueError:
        return token
