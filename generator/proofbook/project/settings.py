"""Reads `policy.yaml` and `local.yaml`. Keys that only roll knows are passed over."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.model.settings import Gate, Language, Local, Policy
from proofbook.project.layout import Layout

if TYPE_CHECKING:
    from proofbook.project.yamlfile import YamlFile

LARGEST_SETTINGS = 1 * files.MB

_GATES: tuple[Gate, ...] = ("hard", "soft")
_LANGUAGES: tuple[Language, ...] = ("en", "zh")
_YES = ("true", "yes", "1")
_Choice = TypeVar("_Choice", bound=str)


def read_policy(layout: Layout) -> Policy:
    path = layout.policy
    return policy_from(path, files.read_text(path, LARGEST_SETTINGS)) if path.exists() else Policy()


def policy_from(path: Path, text: str) -> Policy:
    from proofbook.project.yamlfile import YamlFile

    file = YamlFile(path, text, "POLICY_INVALID")
    return Policy(
        gate=_choice(file, "loop_safety.attest_gate", _GATES),
        exempt_epics=file.texts("acceptance.screenshot_exempt_epics") or (),
        visual_globs=file.texts("acceptance.visual_surfaces"),
        code_ignore=file.texts("acceptance.code_ignore") or (),
        mask_patterns=file.texts("masking.patterns") or (),
        mask_exceptions=file.texts("masking.exceptions") or (),
        criteria_headings=file.texts("criteria.headings") or (),
        commit_pages=_switch(file, "storage.commit_pages"),
        language=_choice(file, "site.lang", _LANGUAGES),
        title=file.text("site.title"),
    )


def read_local(layout: Layout) -> Local:
    if not (path := layout.roll / "local.yaml").exists():
        return Local()
    from proofbook.project.yamlfile import YamlFile

    file = YamlFile(path, files.read_text(path, LARGEST_SETTINGS), "LOCAL_INVALID")
    return Local(
        waiver=file.text("evidence_public_waiver").lower() in _YES,
        last_visibility=file.text("evidence_visibility"),
        last_remote=file.text("evidence_remote"),
        github_hosts=file.texts("github_hosts") or (),
        gitlab_hosts=file.texts("gitlab_hosts") or (),
    )


def remember_visibility(layout: Layout, visibility: str, remote: str) -> None:
    """Record the forge's last answer in `local.yaml`, keeping all else in it. `remote` must hold no credentials."""
    local = read_local(layout)
    if (local.last_visibility, local.last_remote) == (visibility, remote):
        return
    from proofbook.project.yamlfile import YamlFile, with_value

    path = layout.roll / "local.yaml"
    with files.locked(layout.cache, "local.yaml", path):
        exists = path.is_file()
        text = files.read_bytes(path, LARGEST_SETTINGS).decode() if exists else ""
        values = {"evidence_visibility": visibility, "evidence_remote": remote}
        for key, value in values.items():
            text = with_value(text, key, value)
            if YamlFile(path, text, "LOCAL_INVALID").text(key) != value:
                raise ProofbookError("LOCAL_INVALID", f"`{key}` cannot be set", "Remove that key.", path=path)
        mode = path.stat().st_mode if exists else None
        files.write(path.resolve() if exists else path, text)
        if mode is not None:
            path.chmod(mode)


def _switch(file: "YamlFile", key: str) -> bool:
    written = file.text(key).lower()
    if (node := file.node(key)) and written not in (*_YES, "on", "", "false", "no", "off", "0"):
        raise file.invalid(node, f"`{key}` is `{written}`", "Write true or false.")
    return written in (*_YES, "on")


def _choice(file: "YamlFile", key: str, choices: tuple[_Choice, ...]) -> _Choice:
    """Exactly one of the choices; the first where the key is absent."""
    node = file.node(key)
    if node is None:
        return choices[0]
    written = file.text(key)
    for choice in choices:
        if choice == written:
            return choice
    raise file.invalid(node, f"`{key}` is {f'`{written}`' if written else 'empty'}", f"Write {' or '.join(choices)}.")
