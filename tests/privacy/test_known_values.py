"""A secret that a command is given, or that the environment holds, is masked where nothing names it."""

import pytest

from harness import CARD, cite, exposed, junit_xml
from proofbook.privacy.masking import Masker

VALUE = "k9Vw2QxLm7" + "Zp4RtY8bNc"
TESTS = {f"test_ac1_keys[{VALUE}]": "passed", "test_ac2_refund": "passed"}


@pytest.mark.parametrize(
    "command",
    [
        ["env", f"SIGNING_SECRET={VALUE}", "pytest"],
        ["check", "--token", VALUE],
        ["check", f"--api-key={VALUE}"],
        ["sh", "-c", f"cd web && SIGNING_SECRET='{VALUE}' pytest"],
        ["sh", "-c", f"export DB_PASSWORD={VALUE}; pytest"],
        ["bash", "-c", f'check --token "{VALUE}" | tee log'],
        ["curl", "-s", "-u", f"kim:{VALUE}", "localhost"],
        ["curl", "-H", f"Authorization: Bearer {VALUE}"],
        ["env", f"DATABASE_URL=postgres://app:{VALUE}@db/app", "pytest"],
        ["env", f"API_KEYS=Zq81LmNv02XcPw7T,{VALUE}", "pytest"],
    ],
)
def test_a_secret_in_a_commands_words_is_a_known_value(command):
    assert VALUE in Masker().values_in(command)


def test_ordinary_words_give_no_values():
    command = ["env", "DB_PASSWORD=postgres", "TOKEN=$TOKEN", "pytest", "-k", "test_token", "tests/test_secret.py"]
    assert Masker().values_in([*command, "tests/test_auth.py::test_password", "it's"]) == ()


@pytest.mark.slow
def test_a_value_given_in_the_command_is_masked_in_its_output_report_and_files(box):
    box.card()
    report = box.write(box.base / "made.xml", junit_xml(TESTS))
    script = 'echo "$SIGNING_SECRET" | tee "$ROLL_EVIDENCE_DIR/seen.txt"; cp "$0" "$1"'
    answer = box.run("record", CARD, "--", "env", f"SIGNING_SECRET={VALUE}", "sh", "-c", script, report, "{junit}")
    assert answer.code == 0
    assert VALUE not in answer.out + box.attest().out
    assert not exposed(box, VALUE)


@pytest.mark.slow
def test_a_supplied_report_is_masked_with_its_map_and_keeps_its_verdict_in_another_environment(box):
    box.delivered()
    box.supply("evidence/r.xml", junit_xml(TESTS))
    box.claim(*([cite("evidence/r.xml", test=name)] for name in TESTS))
    box.env.update(SIGNING_SECRET=VALUE, DB_PASSWORD="refund")
    assert box.attest().code == 0
    assert not exposed(box, VALUE)
    assert "test_ac2_refund" in str(box.rows())
    del box.env["SIGNING_SECRET"]
    assert box.attest().code == box.run("audit").code == 0
