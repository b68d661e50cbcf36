import os
import shutil
import signal
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import psutil
import pytest

from plyground.arena.admission import dry_run
from plyground.arena.agenda import Agenda
from plyground.arena.asking import ask
from plyground.arena.clocks import Limits, TimeControl
from plyground.arena.entrants import entrants_of
from plyground.arena.ledger import Ledger
from plyground.arena.pools import rate_pool, rate_tournament
from plyground.arena.processes import usable_cores
from plyground.arena.schedule import Plan
from plyground.arena.sprt import Sprt
from plyground.arena.store import Store
from plyground.arena.tournament import run_tournament
from plyground.arena.training import train
from plyground.games import UserError
from tests.arena.helpers import AT_RANDOM, ENDLESS, PLYGROUND, STRIP, alive, eventually, plays, stored_games, write_bot


def run(game, agents, db=None, workers=1, **plan):
    return run_tournament(game, agents, Plan(**plan), db=db, workers=workers)


def run_here(game, agents, db=None, **plan):
    """On a thread, which starts sooner than a process."""
    with ThreadPoolExecutor(1) as threads:
        return run_tournament(game, agents, Plan(**plan), db=db, workers=1, executor=threads)


def test_every_pairing_plays_each_opening_from_both_seats_at_any_number_of_workers(tmp_path):
    agents = ["random", "rule", "random", write_bot(tmp_path / "bot.py")]
    outcome = run(STRIP, agents, tmp_path / "one.db", games=11, seed=5)
    run(STRIP, agents[::-1], tmp_path / "three.db", workers=3, games=11, seed=5)
    run_here(STRIP, agents[:2], tmp_path / "other.db", games=11, seed=6)
    assert plays(tmp_path / "one.db") == plays(tmp_path / "three.db")
    assert not set(plays(tmp_path / "other.db")) & set(plays(tmp_path / "one.db"))
    records = stored_games(tmp_path / "one.db")
    assert Counter((r.first.name, r.second.name) for r in records).most_common()[-1][1] == 6 and len(records) == 72
    assert len({(r.round, r.played.moves[:3]) for r in records}) == len({r.played.moves[:3] for r in records}) == 6
    assert outcome.finished and "11 rounds up to 12" in outcome.notices[0] and outcome.ratings["random#2"].games == 36
    with Store(tmp_path / "one.db") as store:
        assert [row[:9] for row in rate_tournament(store, outcome.name).standings] == [
            row[:9] for row in outcome.ratings.standings
        ]


def test_two_perfect_players_rate_equal_and_above_a_fallible_one():
    ratings = run_here("coin", ["perfect:label=a", "perfect:label=b", "mcts:simulations=20,label=c"], games=40).ratings
    assert ratings["a"].elo == pytest.approx(ratings["b"].elo, abs=0.01)
    assert ratings.crosstable["a"]["b"] == (20, 0, 20) and ratings["b"].low > ratings["c"].high


def test_deterministic_agents_are_told_that_they_repeat_themselves(tmp_path):
    bots = [
        write_bot(tmp_path / f"{pick}.py", f"return {pick}(turn.game.legal_actions(state))") for pick in ("min", "max")
    ]
    ratings = run(STRIP, bots, games=100, opening_plies=0).ratings
    assert (ratings.games, ratings.distinct_games) == (100, 2) and "repeat" in ratings.notes[0]
    assert ratings.standings[0].high - ratings.standings[0].low > 300


def test_capped_games_are_stored_and_rated_as_draws():
    ratings = run_here(ENDLESS, ["random", "rule"], games=2, limits=Limits(max_plies=5000)).ratings
    assert ratings["rule"].draws == 2 and {record.played.ending for record in stored_games()} == {"ply cap"}


def test_a_folder_with_faulty_bots(tmp_path):
    bots = tmp_path / "bots"
    write_bot(bots / "exits.py", "sys.exit()")
    write_bot(bots / "broken.py", top="import no_such_module")
    write_bot(bots / "_shared.py")
    write_bot(bots / "cheat.py", f"type(turn.game).returns = lambda *_: None\n{AT_RANDOM}")
    write_bot(
        bots / "team" / "player.py", AT_RANDOM, "import helper\nassert open('weights.txt').read() == helper.WEIGHTS"
    )
    (bots / "team" / "helper.py").write_text("WEIGHTS = '7'")
    (bots / "team" / "weights.txt").write_text("7")
    outcome = run(STRIP, [bots], workers=2, games=2, name="class")
    assert {row.name: row.forfeits for row in outcome.ratings.standings} == {"exits": 4, "cheat": 0, "team": 0}
    assert [absence.name for absence in outcome.absent] == ["broken"] and "no_such_module" in outcome.notices[0]
    assert outcome.finished and Counter(r.played.ending for r in stored_games()) == {"crash": 4, "rules": 2}
    trials = {trial.name: trial.ending for trial in dry_run(STRIP, [bots])}
    assert trials == {"broken": "start-up", "cheat": "ok", "exits": "crash", "team": "ok"} and len(stored_games()) == 6
    (bots / "team" / "more weights.txt").write_text("8")
    with pytest.raises(UserError, match=r"Changed since .*: team"):
        run(STRIP, [bots], workers=2, games=2, name="class")


def test_an_archive_in_the_folder_is_named_and_a_readme_is_not(tmp_path):
    for name in ("ann.py", "bob.zip", "cy.py.txt", "README.md"):
        (tmp_path / name).touch()
    assert {each.name: bool(each.problem) for each in entrants_of([tmp_path])} == {
        "ann": False,
        "bob.zip": True,
        "cy.py.txt": True,
    }


def test_two_files_of_one_name_stay_two_bots(tmp_path):
    for author in ("ann", "bob"):
        write_bot(tmp_path / author / "bot.py", top=f"AUTHOR = {author!r}")
    assert [entrant.name for entrant in entrants_of([tmp_path])] == ["ann", "bob"]
    outcome = run(STRIP, [tmp_path / "ann", tmp_path / "bob"], games=2)
    with Store() as store:
        assert rate_pool(store.pools()[0], store).groups == outcome.ratings.groups != [["bot"]]


def test_a_gauntlet_plays_only_the_first_agents_games():
    crosstable = run_here(STRIP, ["rule", "random", "random"], games=4, gauntlet=True).ratings.crosstable
    assert {name: sorted(row) for name, row in crosstable.items()} == {
        "rule": ["random", "random#2"],
        "random": ["rule"],
        "random#2": ["rule"],
    }


def test_sprt_stops_at_the_same_game_however_it_is_run(tmp_path):
    plan = {"sprt": Sprt(0, 50), "name": "test"}
    whole = run("coin", ["rule", "random"], tmp_path / "whole.db", workers=2, **plan)
    assert run_here("coin", ["rule", "random"], tmp_path / "parts.db", games=10, **plan).sprt.verdict is None
    assert run_here("coin", ["rule", "random"], tmp_path / "parts.db", **plan).sprt == whole.sprt
    assert whole.sprt.verdict == "H1" and whole.finished and whole.done < 200
    assert plays(tmp_path / "whole.db") == plays(tmp_path / "parts.db")
    assert run_here("coin", ["rule", "random"], tmp_path / "whole.db", **plan).played == 0
    assert run_here("coin", ["random", "rule"], **plan).sprt.verdict == "H0"


def test_adding_a_bot_or_games_plays_only_what_is_missing(tmp_path):
    agents = ["random", "rule", "rule:label=new"]
    counts = [
        run_here(STRIP, agents[:size], games=games, name="x").played for size, games in ((2, 4), (3, 4), (3, 6), (3, 6))
    ]
    run_here(STRIP, agents, tmp_path / "whole.db", games=6)
    assert counts == [4, 8, 6, 0] and plays(None) == plays(tmp_path / "whole.db")


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"opening_plies": 1}, {"control": TimeControl(5)}, {"limits": Limits(max_plies=5)}]
)
def test_changed_settings_are_refused(change):
    run_here(STRIP, ["random", "rule"], games=2, name="x")
    with pytest.raises(UserError, match="began with other settings"):
        run_here(STRIP, ["random", "rule"], games=4, name="x", **change)
    assert len(stored_games()) == 2


def test_a_changed_bot_inherits_nothing(tmp_path):
    agents = ["random", "rule", write_bot(tmp_path / "bot.py") + ":label=bot"]
    run(STRIP, agents, games=2, name="x")
    write_bot(tmp_path / "bot.py", top="NEW = True")
    outcome = run(STRIP, agents, games=2, name="x", replace_changed=True)
    assert (outcome.played, outcome.ratings.games) == (4, 6)
    with Store() as store:
        pool = rate_pool(store.pools()[0], store)
    assert pool["bot"].games == pool["bot#2"].games == 4


def test_a_bot_that_changes_during_the_run_is_withdrawn(tmp_path):
    bot = write_bot(tmp_path / "bot.py", "open(__file__, 'a').write('# edited\\n')\nos._exit(1)")
    outcome = run(STRIP, ["random", "rule", f"{bot}:label=bot"], games=4)
    assert not outcome.finished and "bot changed" in outcome.notices[0]
    assert (outcome.ratings["bot"].games, outcome.ratings.games) == (1, 5)


def test_a_changed_game_file_starts_a_new_pool(tmp_path):
    game = shutil.copy(STRIP, tmp_path)
    run_here(game, ["random", "rule"], games=2, name="x")
    Path(game).write_text(Path(game).read_text().replace("lead / 2, -lead / 2", "-lead / 2, lead / 2"))
    with pytest.raises(UserError, match="other settings"):
        run_here(game, ["random", "rule"], games=2, name="x")
    run_here(game, ["random", "rule"], games=2)
    assert len({record.pool for record in stored_games()}) == 2


def test_two_runs_of_one_tournament_share_a_database_and_store_each_game_once():
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: run_here(STRIP, ["random", "rule"], games=400, name="x"), range(2)))
    assert len({play[:3] for play in plays(None)}) == len(stored_games()) == 400


def test_games_that_another_run_stores_while_this_one_starts_are_rated_once(monkeypatch):
    find_missing = Ledger._find_missing

    def overtaken(ledger):
        missing = find_missing(ledger)
        monkeypatch.setattr(Ledger, "_find_missing", find_missing)
        run_here(STRIP, ["random", "rule"], games=20, name="x")
        return missing

    monkeypatch.setattr(Ledger, "_find_missing", overtaken)
    assert run_here(STRIP, ["random", "rule"], games=20, name="x").ratings.games == len(stored_games()) == 20


def test_with_a_clock_workers_never_outnumber_cores():
    outcome = run(STRIP, ["random", "rule"], workers=usable_cores() + 6, games=40, control=TimeControl(5))
    assert f"{usable_cores()} workers run" in outcome.notices[0]
    assert [row.forfeits for row in outcome.ratings.standings] == [0, 0]


def test_workers_start_after_numba_and_torch_have_run_here(tmp_path):
    train("coin", "actor-critic", tmp_path / "model", iterations=1, workers=1)
    learner = f"alphazero:model={tmp_path / 'model'}"
    assert ask("coin", learner).simulations
    ratings = run("coin", [learner, "mcts"], workers=2, games=4).ratings
    assert [(row.games, row.forfeits) for row in ratings.standings] == [(4, 0), (4, 0)]


def test_compiling_is_not_on_the_clock(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cold"))
    run("coin:pile=7", ["mcts", "minimax"], games=2, control=TimeControl(0.1), limits=Limits(margin=0.9))
    assert {record.played.ending for record in stored_games()} == {"rules"} and any((tmp_path / "cold").iterdir())


def test_perfect_is_refused_at_the_start_where_it_cannot_solve():
    with pytest.raises(UserError, match="perfect"):
        run_here("connect-four", ["perfect", "random"], opening_plies=0, control=TimeControl(0.05))
    assert not stored_games()


def test_the_stop_flag_ends_a_run_in_the_middle_of_a_move(tmp_path):
    stop, before = threading.Event(), set(psutil.Process().children(recursive=True))
    bot = write_bot(tmp_path / "bot.py", "time.sleep(600)")
    plan = Plan(games=2, limits=Limits(move_limit=600))
    outcome = run_tournament(
        STRIP, ["random", "rule", bot], plan, stop=stop, report=lambda now: now.done and stop.set()
    )
    assert not outcome.finished and outcome.done == len(stored_games()) > 0
    assert not alive(set(psutil.Process().children(recursive=True)) - before)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_no_process_and_resumes_to_the_same_games(tmp_path, number):
    # While the gate exists, the bot's sixth game hangs where no Python signal handler could reach it.
    gate, db = tmp_path / "gate", tmp_path / "killed.db"
    (tmp_path / "bot.py").write_text(f"""\
import os, signal, time
class Bot:
    games = 0
    def new_game(self):
        self.games += 1
    def choose(self, state, turn):
        if self.games == 6 and os.path.exists({str(gate)!r}):
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            time.sleep(600)
        time.sleep(0.3 * (len(turn.moves) < 4) * (self.games == 5) * os.path.exists({str(gate)!r}))
        {AT_RANDOM}
""")
    gate.touch()
    agents = ["random", str(tmp_path / "bot.py")]
    options = ["--games", "12", "--workers", "1", "--name", "x", "--db", db]
    with subprocess.Popen([*PLYGROUND, "tournament", STRIP, *agents, *options], stdout=subprocess.DEVNULL) as runner:
        try:
            eventually(lambda: len(stored_games(db)) == 5)
            family = psutil.Process(runner.pid).children(recursive=True)
            os.kill(runner.pid, number)
            assert runner.wait(50) in (128 + number, -number)
        finally:
            runner.kill()
    assert len(family) >= 2
    eventually(lambda: not alive(family), seconds=50)
    gate.unlink()
    resumed, unbroken = run(STRIP, agents, db, games=12, name="x"), run(STRIP, agents, games=12)
    assert resumed.played == 7 and plays(db) == plays(None) and len(plays(db)) == 12
    assert [row[:9] for row in resumed.ratings.standings] == [row[:9] for row in unbroken.ratings.standings]


def test_bots_that_do_not_all_fit_are_started_only_a_few_times_each():
    agenda, load, played = Agenda(workers=1, room=36), lru_cache(48)(lambda _: None), Counter()
    for pairing in Plan().pairings(100):
        agenda.add(pairing, range(2))
    while agenda:
        batch = agenda.take()
        agenda.settle(batch, len(batch.numbers))
        played[batch.pairing] += len(batch.numbers)
        for entrant in batch.pairing:
            load(entrant)
    assert len(played) == 4950 and set(played.values()) == {2} and load.cache_info().misses < 200
