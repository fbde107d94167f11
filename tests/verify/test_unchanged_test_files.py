"""An earlier card's test file stays as it was, while what it relies on changes."""

from harness import junit_xml
from team import REFUND, TIP, earlier, rules

FIXTURE = (
    "import pytest\n\n\n@pytest.fixture\ndef same():\n    def check(a, b):\n        assert a == b\n\n    return check\n"
)
TESTS = REFUND["test_refund.py"].replace("all():\n    assert refund(30) == 30", "all(same):\n    same(refund(30), 30)")


def test_gutting_a_shared_fixture_waits_for_a_person_and_adding_one_does_not(team):
    team.deliver("PAY-1", REFUND | {"conftest.py": FIXTURE, "test_refund.py": TESTS})
    team.branch("TIP-1", TIP | {"conftest.py": f"{FIXTURE}\n\n@pytest.fixture\ndef bill():\n    return 40\n"})
    assert earlier(team.verify()) == {"PAY-1": "holds"}
    team.write("conftest.py", FIXTURE.replace("assert a == b", "pass"))
    answer = team.verify()
    assert (earlier(answer), rules(answer)) == ({"PAY-1": "test-removed"}, {"test-removed"})


def test_go_tests_are_followed_to_a_new_module_path(team):
    def verify(module, outcome="passed"):
        report = junit_xml({"TestPAY_1_AC1": "passed", "TestPAY_1_AC2": outcome}, module)
        return team.run("verify", "--json", "--", "cp", team.write(team.base / "r.xml", report), "{junit}")

    tests = "".join(f"func TestPAY_1_AC{n}(t *testing.T) {{ if Pay({n}) != {n} {{ t.Fail() }} }}\n" for n in (1, 2))
    code = {"pay.go": "package pay\nfunc Pay(n int) int { return n }\n", "pay_test.go": f"package pay\n{tests}"}
    team.branch("PAY-1", code | {"go.mod": "module till\n"})
    assert verify("till").code == 0
    team.merge("PAY-1")
    team.branch("publish", {"go.mod": "module example.org/team/till\n"})
    assert earlier(verify("example.org/team/till")) == {"PAY-1": "holds"}
    team.merge("publish")
    team.branch("tidy", {"more.go": "package pay\n"})
    assert earlier(verify("example.org/team/till")) == {"PAY-1": "holds"}
    assert earlier(verify("example.org/team/till", "failure")) == {"PAY-1": "regressed"}
