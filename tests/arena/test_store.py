import sqlite3
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from plyground.arena.pools import rate_pool, rate_tournament
from plyground.arena.records import Played, Player, Pool, distinct_names, person
from plyground.arena.store import Selection, Store
from plyground.games import UserError

COIN, BOT = Pool("coin"), Player("bot'); DROP TABLE games; --", "v1")


def test_a_game_comes_back_as_it_went_in():
    played = Played(0.0, "1 2 1", "time", 1, (0.5, 0.25), (2, 1), "too slow", "thinking\n")
    with Store() as store:
        number = store.add(COIN, "coin", [BOT, person()], played)
    with Store() as store:
        record = store.game(number)
    assert (record.pool, record.first, record.second, record.played) == (COIN, BOT, person(), played)
    assert record.forfeiter == BOT


def test_pages_and_filters():
    with Store() as store:
        for number in range(1, 11):
            pool, ending = (COIN if number % 2 else Pool("coin", "", "1 s a move"), "crash" if number > 8 else "rules")
            store.add(pool, "coin", [BOT, person(f"p{number % 3}")], Played(1, "", ending))

        def listed(selection, **page):
            return [record.id for record in store.games(selection, **page)]

        assert listed(Selection(game="coin"), limit=3, offset=3) == [7, 6, 5]
        assert listed(Selection(pool=COIN, player="p0")) == [9, 3]
        assert listed(Selection(forfeits_only=True)) == [10, 9]
        assert store.count(Selection(player=BOT.name)) == 10


def test_a_pool_follows_identities_across_stores_and_skips_unrated_games(tmp_path):
    with Store(tmp_path / "shipped.db") as shipped:
        shipped.add(COIN, "coin", [Player("old name", "v1"), Player("rule", "rule")], Played(1, "1"))
    with Store() as own, Store(tmp_path / "shipped.db", frozen=True) as shipped:
        own.add(COIN, "coin", [person(), Player("bot", "v1")], Played(0, "2", "resigned"))
        own.add(COIN, "coin", [person(), Player("bot", "v2")], Played(1, "2"))
        own.add(COIN, "coin", [person(), Player("bot", "v2")], Played(1, "1"), rated=False)
        own.add(Pool("coin:pile=9"), "coin:pile=9", [person(), Player("bot", "v2")], Played(1, "1"))
        ratings = rate_pool(COIN, own, shipped)
    tallies = {row.name: (row.wins, row.losses, row.forfeits) for row in ratings.standings}
    assert tallies == {"bot#2": (2, 0, 0), "bot": (0, 1, 0), "You": (1, 1, 0), "rule": (0, 1, 0)}
    assert ratings["bot"].identity == "v2"


def test_many_writers_can_make_and_share_one_file():
    def write(number):
        with Store() as store:
            for _ in range(10):
                store.add(COIN, "coin", [BOT, person(str(number))], Played(1, "1"))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(write, range(6)))
    with Store() as store:
        assert store.count() == 60


def test_a_reader_sees_one_moment_though_another_run_writes_before_each_of_its_statements():
    numbers = count()

    def write(_=None):
        name = str(next(numbers))
        other.open_event(name, Pool(name), name, {"seed": 0})
        event = other.open_event("shared", COIN, "coin", {"seed": 0})
        other.enter(event, [BOT, person(name)])
        other.add_round_games(event, [(BOT, person(name), 0, Played(1, "1"))])

    with Store() as store, Store() as other:
        write()
        store._db.set_trace_callback(write)
        assert all(event.pool.game == event.name for event in store.events() if event.name != "shared")
        assert {record.tournament for record in store.games()} == {"shared"}
        with store.snapshot():
            assert store.count() == len(list(store.games())) == rate_tournament(store, "shared").games
        assert store.count() < store.count()  # and the other run really is writing


def test_other_files_are_refused_and_left_alone(tmp_path):
    text, foreign, newer = tmp_path / "notes.txt", tmp_path / "other.db", tmp_path / "newer.db"
    text.write_text("Do not lose this. " * 20)
    Store(newer).close()
    for path, sql in ((foreign, "CREATE TABLE games (title)"), (newer, "PRAGMA user_version = 99")):
        (db := sqlite3.connect(path)).execute(sql)
        db.close()
    for path, message in ((text, "not a database"), (foreign, "another program"), (newer, "format 99")):
        before = path.read_bytes()
        with pytest.raises(UserError, match=message):
            Store(path)
        assert path.read_bytes() == before
    with pytest.raises(UserError, match="no results file"):
        Store(tmp_path / "typo.db", create=False)


def test_clashing_names_get_suffixes_that_clash_with_nothing():
    assert distinct_names(["a", "a", "a#2", "a"]) == ["a", "a#3", "a#2", "a#4"]
