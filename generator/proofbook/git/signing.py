"""Signs a text with git's SSH signing key, and checks a signature against an allowed-signers file."""

import os
import subprocess
import tempfile
from pathlib import Path

from proofbook.errors import ProofbookError
from proofbook.git.repo import Repo

_NAMESPACE = ("-n", "proofbook")  # so that the signature of a commit cannot pass for a decision's


def sign(repo: Repo, text: bytes) -> str:
    key = repo.setting("user.signingkey")
    with tempfile.TemporaryDirectory() as folder:
        # As in git, the setting is a file, or a public key whose private half an agent holds.
        if is_literal := key.startswith(("key::", "ssh-")):
            (file := Path(folder, "key.pub")).write_text(key.removeprefix("key::"))
        elif not os.path.isfile(file := repo.top / os.path.expanduser(key)):
            cure = "Run `git config user.signingkey ~/.ssh/id_ed25519.pub`, with your own key."
            raise ProofbookError("SIGNING_FAILED", "git's user.signingkey names no SSH key", cure)
        done = _ssh_keygen("sign", *_NAMESPACE, "-f", str(file), *(["-U"] if is_literal else []), text=text)
    if done.returncode:
        problem = f"ssh-keygen could not sign: {done.stderr.decode(errors='replace').strip()[-300:]}"
        raise ProofbookError("SIGNING_FAILED", problem, "Check git's user.signingkey.")
    return done.stdout.decode()


def signer_of(text: bytes, signature: str, allowed: bytes) -> str:
    """Whom `allowed` names for the key that signed this text; empty if no one."""
    with tempfile.TemporaryDirectory() as folder:
        (listed := Path(folder, "allowed")).write_bytes(b"\n".join([*allowed.splitlines(), b""]))
        (signed := Path(folder, "signature")).write_bytes(signature.encode(errors="replace"))
        given = ("-f", str(listed), "-s", str(signed))
        for name in _ssh_keygen("find-principals", *given).stdout.decode(errors="replace").splitlines():
            if not _ssh_keygen("verify", *_NAMESPACE, *given, "-I", name, text=text).returncode:
                return name
    return ""


def _ssh_keygen(*args: str, text: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["ssh-keygen", "-Y", *args], input=text, capture_output=True, check=False)
    except FileNotFoundError:
        cure = "Install OpenSSH 8.2 or later."
        raise ProofbookError("SIGNING_FAILED", "signed decisions need ssh-keygen", cure) from None
