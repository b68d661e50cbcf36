"""A bot that a person plays or watches. It runs in a process of its own, where its faults harm nothing."""

from collections.abc import Callable, Sequence
from random import Random
from threading import Event, Lock

from plyground.agents import Decision, Turn
from plyground.agents.models import MissingModel
from plyground.arena.clocks import Limits
from plyground.arena.engines import isolate
from plyground.arena.levels import Seat
from plyground.arena.processes import usable_cores
from plyground.arena.records import Forfeit, Player
from plyground.games import Game, State, UserError

LIMITS = Limits(margin=5, move_limit=60, start_up=180)
"""Generous, since a person can always leave or hurry the bot."""


class Bot:
    """Its methods block, and any thread may call them."""

    def __init__(self, seat: Seat, game: Game) -> None:
        assert seat.spec is not None
        self.seat, self.game = seat, game
        self._agent = isolate(seat.spec, game, LIMITS)
        self._player: Player | None = None
        self._starting, self._thinking = Lock(), Lock()
        self._moves: tuple[int, ...] = ()

    def start(self, state: State, moves: Sequence[int] = ()) -> Player:
        """Load the agent, once. Raises `UserError` if that fails, or if it cannot play on from `state`."""
        with self._starting:
            if self._player is None:
                try:
                    self._agent.start()
                    self._agent.check_start(state, Turn(self.game, moves, seconds=self.seat.seconds))
                except Forfeit as fault:
                    raise (MissingModel if self._agent.missing_model else UserError)(fault.detail) from None
                self._player = Player(self.seat.name, self._agent.identity)
            return self._player

    def think(
        self, state: State, moves: Sequence[int], stop: Event, report: Callable[[Decision], None] | None = None
    ) -> Decision:
        """A legal move. Raises `Forfeit` if the agent fails or hangs; asking again starts it afresh."""
        with self._thinking:
            if tuple(moves[: len(self._moves)]) != self._moves:  # another game, or an undo
                self._agent.new_game()
            self._moves = tuple(moves)
            cores = usable_cores() if self.seat.seconds else 1  # without a clock, a move is over in a moment
            turn = Turn(self.game, moves, Random(), self.seat.seconds, None, stop, report, cores)
            return self._agent.choose(state, turn)

    def close(self) -> None:
        """End its process, even in the middle of a search."""
        self._agent.close()
