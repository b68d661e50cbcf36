"""Ratings of stored games: a whole pool's, or one tournament's."""

from collections.abc import Iterable, Iterator, Mapping

from plyground.arena.clocks import TimeControl
from plyground.arena.fingerprints import pool_of
from plyground.arena.ratings import Anchor, Ratings, rate
from plyground.arena.records import FORFEITS, Pool
from plyground.arena.results import Result, Results
from plyground.arena.store import Selection, Store
from plyground.games import Spec, UserError, game_key, load_game


def rate_pool(pool: Pool, *stores: Store, anchor: Anchor | None = None) -> Ratings:
    """Rate a pool's games in all the stores together.

    A player is an identity, shown under its newest name; that of an earlier store comes first. Where several
    identities have one name, as a bot that was changed does, the older ones get a suffix.
    """
    selection = Selection(pool=pool, rated_only=True)
    newest: dict[str, str] = {}
    for store in stores:
        seated = {player for seats in store.select("DISTINCT first, second", selection) for player in seats}
        for number, player in reversed(store.players().items()):
            if number in seated:
                newest.setdefault(player.identity, player.name)
    names = dict(zip(newest, distinct_names(newest.values()), strict=True))
    results = Results()
    for store in stores:
        numbered = {number: names[p.identity] for number, p in store.players().items() if p.identity in names}
        results.extend(stored_results(store, selection, numbered))
    return rate(results, anchor=anchor, identities={name: identity for identity, name in names.items()})


def rate_tournament(store: Store, name: str, *, anchor: Anchor | None = None) -> Ratings:
    """Rate one tournament's own games, with each entrant under its own name."""
    results = stored_results(store, Selection(tournament=name), player_names(store))
    return rate(results, anchor=anchor, identities=dict(store.entrants(store.event(name))))


def matching_pools(store: Store, game: str | None, control: TimeControl | None) -> list[Pool]:
    """The store's pools of a game and a time control, where those are given; the one last played in first."""
    pools = store.pools()
    key = game and stored_key(store, game)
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


def stored_key(store: Store, game: str) -> str:
    """What a game's results are filed under. The key itself will do, even once the game is uninstalled."""
    return game if any(pool.game == game for pool in store.pools()) else game_key(load_game(game))


def player_names(store: Store) -> dict[int, str]:
    return {number: player.name for number, player in store.players().items()}


def stored_results(store: Store, selection: Selection, names: Mapping[int, str]) -> Iterator[Result]:
    """The named players' games. Runs with one seed share their rounds, as they are not independent."""
    seeds = {event.id: event.settings["seed"] for event in store.events()}
    columns = f"first, second, score, tournament, round, opening_plies, moves, ending IN {FORFEITS}, "
    columns += "first_seconds, second_seconds, first_turns, second_turns"
    for row in store.select(columns, selection):
        first, second, score, event, number, plies, moves, forfeit, _, _, _, _ = row
        if first in names and second in names:  # another run may be adding players
            pair = None if number is None else (seeds.get(event), number)
            opening = " ".join(moves.split(" ", plies)[:plies])
            yield Result(names[first], names[second], score, pair, opening, moves, forfeit, row[8:10], row[10:])


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with a suffix on each that has come before: `mcts`, `mcts#2`."""
    names = list(names)
    given: dict[str, None] = {}
    for name in names:
        unique, number = name, 1
        while unique in given or (number > 1 and unique in names):
            number += 1
            unique = f"{name}#{number}"
        given[unique] = None
    return list(given)
