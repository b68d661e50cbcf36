"""A running tournament's books: what is stored, what is missing, and the ratings so far."""

from collections import defaultdict
from collections.abc import Sequence

from plyground.arena.admission import Venue
from plyground.arena.jobs import Admitted
from plyground.arena.pools import stored_results
from plyground.arena.ratings import Ratings, find_anchor, rate
from plyground.arena.records import Absence, Played, Player
from plyground.arena.results import Results, result_of
from plyground.arena.schedule import Plan
from plyground.arena.sprt import SprtRun, SprtState
from plyground.arena.store import Event, Selection, Store
from plyground.games import UserError

Pairing = tuple[int, int]


def check_settings(event: Event, venue: Venue) -> None:
    """Refuse to continue a tournament under other settings than it began with."""
    before = {"game and time control": event.pool, **event.settings}
    now = {"game and time control": venue.pool, **venue.settings}
    if changes := [
        f"{key.replace('_', ' ')} was {before.get(key)}, now {now[key]}" for key in now if before.get(key) != now[key]
    ]:
        raise UserError(
            f"The tournament {event.name!r} began with other settings: {'; '.join(changes)}. "
            "Repeat those, or choose another name."
        )


class Ledger:
    def __init__(
        self, store: Store, venue: Venue, plan: Plan, admitted: Sequence[Admitted], absent: Sequence[Absence]
    ) -> None:
        self.store, self.plan, self.admitted = store, plan, admitted
        self.players = [each.player for each in admitted]
        self._anchor = None
        if plan.anchor:
            index, level = find_anchor(plan.anchor, [player.name for player in self.players])
            self._anchor = self.players[index].name, level
        self.event = store.open_event(plan.name, venue.pool, venue.conditions.game, venue.settings)
        check_settings(self.event, venue)
        if changed := store.enter(self.event, self.players, replace=plan.replace_changed):
            raise UserError(
                f"Changed since the tournament {self.event.name!r} began: {', '.join(changed)}. "
                "Add --replace-changed to play their games anew, or choose another name."
            )
        for absence in absent:
            store.add_absence(self.event, absence)
        self._selection = Selection(tournament=self.event.name)
        self._indices = {id: self.players.index(p) for id, p in store.players().items() if p in self.players}
        names = {id: self.players[index].name for id, index in self._indices.items()}
        self._unsaved: list[tuple[Player, Player, int, Played]] = []
        self._test = SprtRun(plan.sprt) if plan.sprt else None
        self._held: dict[int, Played] = {}  # under SPRT, games wait here until all before them are in
        self._tested = 0
        with store.snapshot():  # or a game that another run stores now would be both missing and rated
            self.missing = self._find_missing()
            """For each pairing, the numbers of the games that were not stored at the start."""
            self._results = Results(stored_results(store, self._selection, names))
            if self._test:
                self._resume_test()
        self.total = 2 * plan.rounds * len(self.missing)
        self.done, self.played = self.total - sum(map(len, self.missing.values())), 0

    @property
    def notices(self) -> list[str]:
        notices = []
        if self.done:
            notices.append(f"Continuing {self.event.name!r}: {self.done:,} of {self.total:,} games are stored.")
        if gone := [player.name for player in self.store.entrants(self.event) if player not in self.players]:
            notices.append(f"The stored games of {', '.join(gone)} are kept, but not rated in this run.")
        return notices

    @property
    def sprt(self) -> SprtState | None:
        return self._test.state if self._test else None

    @property
    def finished(self) -> bool:
        return self.done >= self.total or bool(self.sprt and self.sprt.verdict)

    def ratings(self) -> Ratings:
        has_played = self._anchor and self._anchor[0] in self._results.names
        return rate(self._results, anchor=self._anchor if has_played else None, identities=dict(self.players))

    def add(self, pairing: Pairing, numbers: Sequence[int], games: Sequence[Played]) -> None:
        if not self._test:
            self._accept(pairing, numbers, games)
            return
        self._held.update(zip(numbers, games, strict=False))
        for number in self._testable():
            self._accept(pairing, (number, number + 1), [self._held.pop(number), self._held.pop(number + 1)])

    def commit(self) -> None:
        games, self._unsaved = self._unsaved, []
        if games:
            self.store.add_round_games(self.event, games)
            self._results.extend(
                result_of(first.name, second.name, played, (self.plan.seed, number))
                for first, second, number, played in games
            )

    def _accept(self, pairing: Pairing, numbers: Sequence[int], games: Sequence[Played]) -> None:
        one, other = (self.players[index] for index in pairing)
        for number, played in zip(numbers, games, strict=False):
            self._unsaved.append((other, one, number // 2, played) if number % 2 else (one, other, number // 2, played))
        self.done, self.played = self.done + len(games), self.played + len(games)

    def _find_missing(self) -> dict[Pairing, Sequence[int]]:
        stored: dict[Pairing, set[int]] = defaultdict(set)
        for first, second, number in self.store.select("first, second, round", self._selection):
            if first in self._indices and second in self._indices:
                one, other = self._indices[first], self._indices[second]
                stored[min(one, other), max(one, other)].add(2 * number + (one > other))
        every = range(2 * self.plan.rounds)
        return {
            pairing: [number for number in every if number not in stored[pairing]] if stored[pairing] else every
            for pairing in self.plan.pairings(len(self.players))
        }

    def _resume_test(self) -> None:
        for record in self.store.games(self._selection):
            if record.first in self.players and record.second in self.players and record.round is not None:
                self._held[2 * record.round + self.players.index(record.first)] = record.played
        for number in self._testable():
            del self._held[number], self._held[number + 1]

    def _testable(self) -> list[int]:
        """Give the test the pairs that are next in order, until it decides. Returns their first numbers."""
        assert self._test
        taken = []
        while not self._test.state.verdict and {self._tested, self._tested + 1} <= self._held.keys():
            first, second = self._held[self._tested], self._held[self._tested + 1]
            opening = result_of("", "", first).opening
            self._test.add(first.score + 1 - second.score, opening, (first[:2], second[:2]))
            taken.append(self._tested)
            self._tested += 2
        return taken
