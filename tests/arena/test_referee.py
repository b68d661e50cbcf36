import sys

import numpy as np
import pytest

from plyground.agents import Decision, Turn, decide, load_agent
from plyground.arena.clocks import Limits, TimeControl
from plyground.arena.match import play_match
from plyground.arena.openings import balanced_openings, position_after, random_openings, read_openings, usual_plies
from plyground.arena.referee import Referee
from plyground.games import UserError, load_game, replay
from tests.samples.endless import Endless
from tests.samples.strip import Strip


class Acts:
    def __init__(self, act):
        self.choose = act


FIRST_LEGAL = Acts(lambda state, turn: turn.game.legal_actions(state)[0])


class FakeTime:
    now = 0.0

    def __call__(self):
        return self.now

    def thinker(self, seconds, seen):
        def choose(state, turn):
            seen.append((turn.seconds, turn.clock))
            self.now += seconds
            return 0

        return Acts(choose)


def test_the_mover_is_asked_for_and_the_moves_replay_to_the_result():
    game, asked = Strip(), []

    def seat(number):
        def choose(state, turn):
            assert position_after(game, turn.moves) == state
            asked.append(game.current_player(state) == number)
            return Decision(np.int64(turn.rng.choice(game.legal_actions(state))))

        return Acts(choose)

    games = [Referee(game).play([seat(0), seat(1)], (0,), (seed, seed + 999)) for seed in range(100)]
    assert all(asked) and {played.score for played in games} == {0, 0.5, 1}
    for played in games:
        assert (played.ending, sum(played.turns)) == ("rules", 6)
        assert np.sign(game.returns(replay(game, played.moves)[0])[0]) == 2 * played.score - 1


def test_an_endless_game_is_a_draw_at_the_cap():
    played = Referee(Endless(), limits=Limits(max_plies=5000)).play([FIRST_LEGAL] * 2)
    assert (played.score, played.ending, len(played.moves.split())) == (0.5, "ply cap", 5000)


@pytest.mark.parametrize("answer", [0, 7, -1, None, "1", 1.0, True, [1], np.array([1, 2]), Decision("x")])
def test_anything_but_a_legal_action_forfeits(answer):
    played = Referee(Strip()).play([FIRST_LEGAL, Acts(lambda *_: answer)])
    assert (played.score, played.ending, played.moves) == (1, "illegal", "0")


@pytest.mark.parametrize(
    ("act", "detail"), [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: sys.exit(3), "SystemExit")]
)
def test_an_error_forfeits_with_its_traceback(act, detail):
    played = Referee(Strip()).play([Acts(act), FIRST_LEGAL])
    assert (played.score, played.ending) == (0, "crash")
    assert detail in played.detail and "Traceback" in played.output


def test_broken_rules_are_blamed_on_neither_player():
    class Broken(Strip):
        def returns(self, state):
            return {0: None, 1: None}[len(state[0])]

    with pytest.raises(UserError, match=r"after the moves '0 1': KeyError.*test_referee"):
        Referee(Broken()).play([FIRST_LEGAL] * 2)


@pytest.mark.parametrize(
    ("control", "seconds", "ending"),
    [
        (TimeControl(1), 1.2, "ply cap"),
        (TimeControl(1), 1.3, "time"),
        (TimeControl(), 29, "ply cap"),
        (TimeControl(), 31, "time"),
    ],
)
def test_a_move_may_take_its_time_and_the_margin(control, seconds, ending):
    time, seen = FakeTime(), []
    played = Referee(Endless(), control, Limits(max_plies=6), time).play([FIRST_LEGAL, time.thinker(seconds, seen)])
    assert played.ending == ending and seen[0] == (control.move_time, None)


def test_a_clock_runs_down_by_the_time_used_and_up_by_the_increment():
    time, seen = FakeTime(), []
    referee = Referee(Endless(), TimeControl.parse(clock="10+1"), now=time)
    played = referee.play([time.thinker(4, seen), time.thinker(0.5, [])])
    assert [clock.remaining for _, clock in seen] == [10, 7, 4, 1]
    assert (played.score, played.ending, played.seconds, played.turns) == (0, "time", (16, 1.5), (4, 3))


def test_a_search_is_told_to_stop_when_its_time_is_out():
    time = FakeTime()

    def search(state, turn):
        while not turn.stop.is_set():
            time.now += 1
        return 0

    assert Referee(Endless(), now=time).play([Acts(search), FIRST_LEGAL]).ending == "time"


def test_a_match_scores_from_the_first_agents_side():
    game = load_game("coin")
    openings = random_openings(game, 16, 4)
    even, uneven = play_match(game, "rule", "rule", openings), play_match("coin", "random", "rule", openings)
    assert (even.score, even.split) == (0.5, 1) and even.low < 0.5 < even.high
    assert uneven.low <= uneven.score < uneven.high < 0.3 and uneven.wins + uneven.losses == 32


def test_seeded_openings_differ_are_unfinished_and_extend():
    game = load_game("tic-tac-toe")
    assert len(random_openings(game, 500, 2)) == 72 and usual_plies(game) == 2
    late = random_openings(game, 50, 7, seed=1)
    assert len(set(late)) == 50 and all(game.returns(position_after(game, line)) is None for line in late)
    assert random_openings(game, 20, 7, seed=1) == late[:20] != random_openings(game, 20, 7, seed=2)
    with pytest.raises(UserError, match="fewer opening plies"):
        random_openings(game, 1, 9)


def test_balanced_openings_of_tic_tac_toe_are_draws():
    game = load_game("tic-tac-toe")
    openings, solver = balanced_openings(game, 8, plies=3), load_agent("perfect", game)
    assert len(openings) == 8
    assert all(decide(solver, position_after(game, line), Turn(game, line)).value == 0 for line in openings)


def test_openings_come_from_text_or_pgn(tmp_path):
    game, text, pgn = load_game("tic-tac-toe"), tmp_path / "book.txt", tmp_path / "book.pgn"
    text.write_bytes(b"\xef\xbb\xbf# corners\r\nA1, b2\r\n\r\nc3 # alone\r\n")
    pgn.write_text('[Event "?"]\n\n1. a1 {good} b2 *\n\n[Event "?"]\n\n1. c3 *\n')
    wanted = [tuple(replay(game, moves)[1]) for moves in ("a1 b2", "c3")]
    assert read_openings(game, text) == read_openings(game, pgn) == wanted
    text.write_text("a1\nb2 b2\n")
    with pytest.raises(UserError, match="line 2: Move 2"):
        read_openings(game, text)
