import pytest

from team import REFUND, Team


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def later(team):
    """PAY-1 is on main."""
    team.deliver("PAY-1", REFUND)
    return team
