"""What the terminal UI calls: levels, the game in progress, review and the ladder."""

import json
from itertools import pairwise
from random import Random

import pytest

from plyground.agents import Turn, decide, load_agent
from plyground.arena import ladder as ladder_module
from plyground.arena import ladder_remake
from plyground.arena.catalogue import opponents
from plyground.arena.ladder import ladder, rated_sitting
from plyground.arena.ladder_remake import remake
from plyground.arena.levels import EXPERT, LEVELS, MASTER, YOU, Seat, levels_of, seat_for
from plyground.arena.playing import Sitting, unfinished_games
from plyground.arena.records import Player, person
from plyground.arena.referee import Referee
from plyground.arena.review import Analyst
from plyground.games import UserError, load_game, replay
from tests.samples.endless import Endless
from tests.samples.strip import Strip

BOT = Seat("bot", "random")


@pytest.mark.parametrize("level", LEVELS, ids=lambda level: level.name)
def test_a_level_blunders_at_its_stated_rate(level):
    game = load_game("coin:pile=4")  # taking one wins, and the rule knows it
    agent, turn = load_agent(seat_for("rule", level).spec, game), Turn(game, rng=Random(1))
    blunders = sum(decide(agent, game.initial_state(), turn).action != 0 for _ in range(20_000))
    assert blunders / 20_000 == pytest.approx(level.blunders, abs=0.015)


def test_each_level_beats_the_one_below():
    game = load_game("connect-four")
    agents, referee = [load_agent(seat_for("mcts", level).spec, game) for level in LEVELS], Referee(game)
    for weaker, stronger in pairwise(agents):
        points = sum(referee.play([stronger, weaker], seeds=(seed, 99 + seed)).score for seed in range(40))
        points += sum(1 - referee.play([weaker, stronger], seeds=(seed, 99 + seed)).score for seed in range(40))
        assert points / 80 > 0.62


def test_only_built_in_agents_have_levels_and_only_open_searches_a_master():
    assert MASTER in levels_of("mcts") and MASTER in levels_of("minimax")
    assert levels_of("mcts:simulations=9") == levels_of("rule") == list(LEVELS)
    assert levels_of("mine.py") == levels_of("ugi:cmd=x") == [EXPERT]
    for inner in ("mine.py", "ugi", "blunder"):
        with pytest.raises(UserError, match="cannot wrap"):
            load_agent(f"blunder:agent={inner}", load_game("coin"))


def test_opponents_say_what_they_lack():
    found = opponents(load_game("coin:pile=77"))
    assert found["mcts"] is None and found["alphazero"] == "no model" and "ugi" not in found


def test_undo_goes_back_to_the_persons_move_even_when_a_seat_moves_twice():
    sitting = Sitting(Strip(), (YOU, BOT), [0, 1, 2, 3, 4], rated=True)  # line 3 closes a box for the bot
    assert sitting.undo() and sitting.moves == [0, 1] and not sitting.rated
    assert sitting.undo() and not sitting.undo() and sitting.moves == []
    assert sitting.redo() and sitting.redo() and sitting.moves == [0, 1, 2, 3, 4]
    sitting.undo()
    sitting.play(6)
    assert not sitting.redo()


def test_a_game_that_never_ends_is_drawn_at_the_ply_cap():
    assert Sitting(Endless(), (BOT, BOT), [0] * 2000).result[::2][:2] == (0.5, "ply cap")


def test_saved_games_come_back_and_a_newer_format_is_refused(home):
    games = [Sitting(load_game("coin:pile=9"), (YOU, BOT), moves, rated=True) for moves in ([0, 1], [1])]
    for sitting in games:
        sitting.save()
    resumed = [saved.resume() for saved in unfinished_games()[0]]
    assert [(each.state, each.seats, each.rated) for each in resumed] == [
        (each.state, each.seats, True) for each in reversed(games)
    ]
    (home / "unfinished" / "later.json").write_text(json.dumps({"format": 2}))
    assert "Upgrade" in unfinished_games()[1][0]


def test_review_of_the_coin_game_agrees_with_arithmetic():
    game, rng = load_game("coin:pile=40"), Random(0)
    sitting = Sitting(game, (BOT, BOT))
    while not sitting.result:
        sitting.play(rng.choice(game.legal_actions(sitting.state)))
    judgements = list(Analyst(game, seconds=30).review(sitting.moves))
    assert len(judgements) == len(sitting.moves)
    for judged in judgements:
        pile = 40 - sum(action + 1 for action in sitting.moves[: judged.ply])
        assert judged.exact and judged.mistake == (pile % 3 not in (0, judged.played + 1))
        assert judged.chances == float((pile % 3 != 0) == (judged.mover == 0))
        assert not judged.mistake or judged.opinion.action + 1 == pile % 3


def test_beyond_the_solver_a_blunder_is_still_found_as_an_estimate():
    game = load_game("connect-four")
    state, moves = replay(game, "1 4 1 4 1 5")  # the last move should have blocked column 1
    analyst = Analyst(game, seconds=0.5)
    judged = next(analyst.review(moves))
    assert judged.mistake and not judged.exact and judged.opinion.action == 0
    assert analyst.hint(state, moves).action == 0


def test_a_proof_from_later_in_the_game_corrects_the_search(monkeypatch):
    game = load_game("coin:pile=200")  # random play cannot tell these piles apart
    analyst, solve = Analyst(game, seconds=0.01), Analyst(game, seconds=30)._solved
    unhurried = Turn(game, seconds=30)
    monkeypatch.setattr(analyst, "_solved", lambda state, turn: solve(state, unhurried) if turn.moves else None)
    *_, right = analyst.review([1, 0])  # leaves 198, a multiple of three
    assert right.exact and right.opinion.value == 1 and not right.mistake
    *_, wrong = analyst.review([0, 0])
    assert wrong.mistake and not wrong.exact and wrong.opinion.action == 1


def test_a_person_climbs_the_ladder_by_rated_games_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(ladder_module, "SHIPPED", tmp_path / "ladder.db")
    seats = [seat_for("random"), seat_for("rule", LEVELS[1]), seat_for("rule")]
    monkeypatch.setattr(ladder_remake, "entrants", lambda game: seats)
    remake(["coin:pile=22"], 40, tmp_path / "ladder.db")
    game = load_game("coin:pile=22")
    before = ladder(game)
    assert before.you is None and before.suggestion == seats[0]

    def win_by_resignation(sitting):
        sitting.resigned = 1 - sitting.people[0]
        rival = Player("rule", before.ratings["rule"].identity)
        sitting.record([rival if seat.spec else person() for seat in sitting.seats])
        return sitting.people[0]

    win_by_resignation(Sitting(game, (YOU, seats[2])))
    assert ladder(game).you is None
    assert [win_by_resignation(rated_sitting(game, seats[2])) for _ in range(4)] == [0, 1, 0, 1]
    after = ladder(game)
    assert after.you.games == 4 and after.you.low < after.you.elo < after.you.high
    assert after.you.elo > after.ratings["rule"].elo and after.suggestion == seats[2]
    assert not rated_sitting(game, seat_for("mcts", MASTER)).rated


def test_a_save_that_vanishes_while_the_saves_are_listed_is_not_called_damaged(home):
    (home / "unfinished").mkdir(parents=True)
    (home / "unfinished" / "finished.json").symlink_to(home / "nowhere")  # listed, and then not there
    assert unfinished_games() == ([], [])
