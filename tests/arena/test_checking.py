import pytest

from plyground.arena.checking import check_agent, check_game
from plyground.games import replay
from tests.samples import broken


@pytest.mark.parametrize(
    ("game", "rule"),
    [
        (broken.Mutates, "mutated state"),
        (broken.Unhashable, "unhashable state"),
        (broken.Stuck, "no legal move"),
        (broken.Greedy, "returns"),
        (broken.FalselySymmetric, "false symmetry"),
        (broken.SameNames, "move names"),
        (broken.SpacedNames, "move names"),
        (broken.Misspelt, "misspelt method heuristics"),
        (broken.TooFewActions, "actions"),
        (broken.CountsFromOne, "mover"),
        (broken.GrowingObservation, "observation"),
        (broken.Unrepeatable, "repeatability"),
        (broken.Fragile, "error"),
    ],
)
def test_each_broken_game_is_caught(game, rule):
    assert [breach.rule for breach in check_game(game())] == [rule]


@pytest.mark.parametrize(
    ("agent", "rule"),
    [
        (broken.Cheat, "illegal move"),
        (broken.Slow, "time budget"),
        (broken.Overconfident, "value"),
        (broken.Forgetful, "misspelt method newgame"),
        (broken.Crashing, "error"),
    ],
)
def test_each_broken_agent_is_caught(agent, rule):
    assert [breach.rule for breach in check_agent(agent(), "tic-tac-toe", seconds=0.1)] == [rule]


def test_the_moves_of_a_breach_show_it_again():
    (breach,) = check_game(broken.Fragile())
    with pytest.raises(ZeroDivisionError):
        replay(broken.Fragile(), breach.moves)
