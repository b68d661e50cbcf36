"""Ratings of stored games: a whole pool's, or one tournament's."""

from collections.abc import Iterator, Mapping

from plyground.arena.clocks import TimeControl
from plyground.arena.fingerprints import pool_of
from plyground.arena.ratings import Anchor, Ratings, rate
from plyground.arena.records import FORFEITS, Pool, distinct_names
from plyground.arena.results import Fields, Results
from plyground.arena.store import Selection, Store
from plyground.games import Spec, UserError, load_game


def rate_pool(pool: Pool, *stores: Store, anchor: Anchor | None = None) -> Ratings:
    """Rate a pool's games in all the stores together.

    A player is an identity, shown under its newest name; that of an earlier store comes first. Where several
    identities have one name, as a bot that was changed does, the older ones get a suffix.
    """
    results, newest = Results(), dict[str, str]()
    for store in stores:
        with store.snapshot():
            players, seated = store.players(), set[int]()
            identities = {number: player.identity for number, player in players.items()}
            results.extend(stored_results(store, Selection(pool=pool, rated_only=True), identities, seated))
        for number in sorted(seated, reverse=True):
            newest.setdefault(identities[number], players[number].name)
    names = dict(zip(newest, distinct_names(newest.values()), strict=True))
    results.rename(names)
    return rate(results, anchor=anchor, identities={name: identity for identity, name in names.items()})


def rate_tournament(store: Store, name: str, *, anchor: Anchor | None = None) -> Ratings:
    """Rate one tournament's own games, with each entrant under its own name."""
    with store.snapshot():
        names = {number: player.name for number, player in store.players().items()}
        results = Results(stored_results(store, Selection(tournament=name), names))
        identities = dict(store.entrants(store.event(name)))
    return rate(results, anchor=anchor, identities=identities)


def matching_pools(store: Store, game: str | None, control: TimeControl | None) -> list[Pool]:
    """The store's pools of a game and a time control, where those are given; the one last played in first."""
    pools = store.pools()
    key = game and store.key_of(game)
    rules = pool_of(load_game(game)).rules if game and Spec.parse(game).name.endswith(".py") else None
    found = [
        pool
        for pool in pools
        if key in (None, pool.game)
        and rules in (None, pool.rules)
        and (control is None or str(control) == pool.time_control)
    ]
    if pools and not found:
        raise UserError(f"No rated games match. The pools in {store.path} are: {'; '.join(map(str, pools))}.")
    return found


def stored_results(
    store: Store, selection: Selection, names: Mapping[int, str], seated: set[int] | None = None
) -> Iterator[Fields]:
    """The named players' games; those who played one are added to `seated`.

    Runs with one seed share their rounds, as they are not independent.
    """
    seat = (set() if seated is None else seated).add
    seeds = {event.id: event.settings["seed"] for event in store.events()}
    columns = f"first, second, score, tournament, round, opening_plies, moves, ending IN {FORFEITS}, "
    columns += "first_seconds, second_seconds, first_turns, second_turns"
    for row in store.select(columns, selection):
        first, second, score, event, number, plies, moves, forfeit, _, _, _, _ = row
        if first in names and second in names:
            pair = None if number is None else (seeds.get(event), number)
            opening = " ".join(moves.split(" ", plies)[:plies])
            seat(first)
            seat(second)
            yield names[first], names[second], score, pair, opening, moves, forfeit, row[8:10], row[10:]
