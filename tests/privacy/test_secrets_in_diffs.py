"""A card's diff is masked as the whole file would be, though a hunk lacks the name that gives a secret away."""

import pytest

from harness import CARD

pytestmark = pytest.mark.slow

KEY = "aK9fj" + "Q2LmZp8w"
KEYS = [f"Kx{n}{KEY}" for n in range(8)]
FORMS = {
    "deploy.yml": lambda keys: f"env:\n  - name: DB_PASSWORD\n    value: {keys[-1]}\n",
    "keys.py": lambda keys: "API_KEYS = [\n" + "".join(f"    '{key}',\n" for key in keys) + "]\n",
    "users.csv": lambda keys: "user,password\n" + "".join(f"ann,{key}\n" for key in keys),
}


@pytest.mark.parametrize("is_committed", [True, False])
def test_neither_git_nor_a_page_gets_them(box, is_committed):
    box.card(["a"])
    box.commit("Start", {name: form(KEYS[:-1]) for name, form in FORMS.items()} | {"sums.txt": "0\n"})
    box.git("switch", "--quiet", "-c", CARD)
    changed = {name: form(KEYS[1:]) for name, form in FORMS.items()} | {"sums.txt": "Zq8xLm2Vw9pR\n"}
    for name, text in changed.items():
        box.write(name, text)
    if is_committed:
        box.commit_all(f"{CARD}: new keys")
    box.record("--ac", 1)
    assert box.attest().code == 0
    (record,) = box.folder().glob("2*/review.json")
    for text in (record.read_text(encoding="utf-8"), box.run("share", CARD, "-o", "-").out):
        assert KEY not in text and "Zq8xLm2Vw9pR" in text
    assert box.ask("audit", CARD).code == 0
    box.commit_all(f"{CARD}: evidence")
    box.git("switch", "--quiet", "main")
    box.git("merge", "--quiet", "--squash", CARD)
    box.commit_all(f"{CARD}: squashed")
    assert box.ask("audit", CARD).code == 0
