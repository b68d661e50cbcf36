import csv
import json
import subprocess

import pytest

from plyground.arena.records import Played, Player, Pool
from plyground.arena.store import Store
from plyground.games import UserError
from tests.arena.helpers import AT_RANDOM, PLYGROUND, STRIP, command, command_json, plays, write_bot

ROW = {"name", "elo", "low", "high", "games", "wins", "draws", "losses", "forfeits"}
ODD_NAMES = ["bot[/", '=cmd|"x" $a^$ \\']


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """A finished tournament's database and JSON."""
    folder = tmp_path_factory.mktemp("contest")
    write_bot(folder / "bots/oops.py", "print('\\x1b[2Jclue')\nraise ValueError([1, 2])")
    write_bot(folder / "bots/typo.py", top="def (")
    agents = [f"random:label={ODD_NAMES[0]}", f"rule:label='{ODD_NAMES[1]}'", folder / "bots"]
    db = folder / "results.db"
    return db, command_json("tournament", STRIP, *agents, "--games", 4, "--db", db, "--name", "cup")


def rows(document):
    return [{key: row[key] for key in ROW} for row in document["standings"]]


def test_tournament_and_ratings_print_the_same_standings(contest):
    db, played = contest
    assert played["games"] == 12 >= played["distinct_games"] and played["seconds"] > 0
    assert [absence["name"] for absence in played["absent"]] == ["typo"]
    for choice in ([], [STRIP], ["Strip", "--no-clock"], ["--tournament", "cup"]):
        rated = command_json("ratings", *choice, "--db", db)
        assert rows(rated) == rows(played) and rated["first_move_advantage"] == played["first_move_advantage"]
    assert command_json("ratings", "--db", db, "--anchor", "oops=100")["standings"][-1]["elo"] == 100


def test_names_appear_literally(contest):
    for listing in ("ratings", "games"):
        assert all(name in command(listing, "--db", contest[0]) for name in ODD_NAMES)


def test_games_are_listed_shown_and_replayed(contest):
    db = contest[0]
    forfeits = command_json("games", "--forfeits", "--player", "bot[/", "--limit", 3, "--page", 2, "--db", db)
    assert forfeits["total"] == 4 and len(forfeits["games"]) == 1
    shown = command("show", forfeits["games"][0]["id"], "--db", db)
    assert "oops forfeited (crash): ValueError: [1, 2]" in shown and "clue" in shown and "\x1b" not in shown
    with Store() as store:
        store.add(Pool("tic-tac-toe"), "tic-tac-toe", [Player("x", "x"), Player("o", "o")], Played(1, "a1 b2 a2 c2 a3"))
    replayed = command("replay", 1)
    assert "5. a3" in replayed and "2 X O O" in replayed and replayed.count("a b c") == 6


def test_exports_hold_every_game_and_pgn_rates_the_same(contest, tmp_path):
    db, played = contest
    for suffix in ("pgn", "csv", "json"):
        command("export", tmp_path / f"games.{suffix}", "--db", db)
    assert rows(command_json("ratings", "--pgn", tmp_path / "games.pgn")) == rows(played)
    games = json.loads((tmp_path / "games.json").read_text())["games"]
    assert sorted(
        (g["first"], g["second"], g["round"] - 1, g["score"], g["moves"], g["ending"]) for g in games
    ) == plays(db)
    with (tmp_path / "games.csv").open(newline="") as file:
        assert {row["first"] for row in csv.DictReader(file)} == {"oops", ODD_NAMES[0], "'" + ODD_NAMES[1]}


def test_ratings_are_written_as_a_table_or_a_figure(contest, tmp_path):
    for suffix in ("csv", "svg"):
        command("ratings", "--db", contest[0], "--out", tmp_path / f"elo.{suffix}")
    with (tmp_path / "elo.csv").open(newline="") as file:
        assert [float(row["elo"]) for row in csv.DictReader(file)] == [row["elo"] for row in rows(contest[1])]
    assert "bot[/" in (tmp_path / "elo.svg").read_text()


def test_each_author_gets_one_file_of_failures(contest, tmp_path):
    command("failures", tmp_path / "out", "--db", contest[0])
    reports = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert reports.keys() == {"oops.txt", "typo.txt"} and "SyntaxError" in reports["typo.txt"]
    assert reports["oops.txt"].count("Forfeit (crash): ValueError: [1, 2]") == 8


def test_a_bot_that_prints_megabytes_changes_nothing(tmp_path):
    top = "NOISE = 'bestmove 0\\n' * 100_000 * ('LOUD' in os.environ)"
    shout = "print(NOISE)\nprint(NOISE, file=sys.stderr)\nos.write(1, b'\\xff')"
    bot = write_bot(tmp_path / "bot.py", f"{shout}\n{AT_RANDOM}", top)
    arguments = ["tournament", STRIP, "random", bot, "--games", "4", "--workers", "1"]
    quiet = command_json(*arguments)
    loud = subprocess.run(["env", "LOUD=1", *PLYGROUND, *arguments, "--json"], capture_output=True, check=True)
    assert rows(json.loads(loud.stdout)) == rows(quiet) and len(loud.stderr) < 500


def test_an_empty_store_has_empty_standings():
    assert command_json("ratings")["standings"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tournament coin random rulle", "Did you mean 'rule'"),
        ("tournament coin random", "needs two agents"),
        ("tournament coin random rule:depth=2", "no setting 'depth'"),
        ("tournament coin random missing.py", "no file"),
        ("tournament coin random bots/", "no folder"),
        ("tournament coin random rule --games 0", "from 1 to"),
        ("tournament coin random rule --games 999999999999", "from 1 to"),
        ("tournament coin random rule --workers 0", "workers"),
        ("tournament coin random rule --clock 1:30", "BASE\\+INCREMENT"),
        ("tournament coin random rule --clock 1 --move-time 1", "not both"),
        ("tournament coin random rule rule --sprt 0,10", "two agents"),
        ("tournament coin random rule --openings missing.txt", "Cannot read"),
        ("ratings --db missing.db", "no results file"),
        ("ratings --pgn missing.pgn", "Cannot read"),
        ("ratings --tournament cup", "no tournament"),
        ("games --player nobody", "No stored player"),
        ("show 99999999999999999999", "no game"),
        ("export games.pgn", "No games"),
    ],
)
def test_mistakes_are_named(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=message):
        command(*arguments.replace("coin", STRIP).split())
