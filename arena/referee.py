"""The referee: it asks for each move, checks it, runs the clocks and says why the game ended."""

import reprlib
import time
import traceback
from collections.abc import Callable, Sequence
from random import Random
from threading import Event
from typing import Any

from plyground.agents import Agent, Clock, Decision, Turn
from plyground.agents.protocol import is_legal, start_game
from plyground.arena.clocks import DEFAULT_LIMITS, NO_CLOCK, Limits, TimeControl
from plyground.arena.records import KEPT_OUTPUT, Ending, Forfeit, Played
from plyground.games import Game, UserError, winner
from plyground.games.plugins import describe
from plyground.games.protocol import Named

_CALLERS = ("plyground.arena", "plyground.agents", "plyground.games")


class Referee:
    """Plays games of one kind, one at a time."""

    def __init__(
        self,
        game: Game,
        control: TimeControl = NO_CLOCK,
        limits: Limits = DEFAULT_LIMITS,
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        self.game, self.control, self.limits, self.now = game, control, limits, now
        self._name = game.action_name if isinstance(game, Named) else lambda state, action: str(action)
        self._alarm = _Alarm(now)
        self._rngs = (Random(), Random())  # apart, so that one agent's draws never shift the other's

    def play(self, agents: Sequence[Agent], opening: Sequence[int] = (), seeds: Sequence[int] = (0, 1)) -> Played:
        """One game between the agents in seat order. An agent's fault is a forfeit, and never raises."""
        game, now, alarm, name = self.game, self.now, self._alarm, self._name
        base, increment = self.control.base, self.control.increment
        allowance, max_plies = self.limits.allowance(self.control.move_time), self.limits.max_plies
        seconds, asked, names, moves = [0.0, 0.0], [0, 0], list[str](), tuple(opening)

        def ended(score: float, ending: Ending, detail: str = "", output: str = "") -> Played:
            spent, turns = (seconds[0], seconds[1]), (asked[0], asked[1])
            return Played(score, " ".join(names), ending, len(opening), spent, turns, detail, output)

        seat = 0
        try:
            state = game.initial_state()
            for action in opening:
                names.append(name(state, action))
                state = game.next_state(state, action)
            turns = []
            for seat, agent in enumerate(agents):
                turns.append(self._seat(agent, seeds[seat], self._rngs[seat]))
            while (returns := game.returns(state)) is None:
                if len(moves) >= max_plies:
                    return ended(0.5, "ply cap", f"stopped after {len(moves):,} plies")
                seat, legal = game.current_player(state), game.legal_actions(state)
                if not len(legal):
                    raise ValueError("an unfinished position has no legal action")
                turn = turns[seat]
                turn.moves = moves
                if base is not None:
                    remaining = base + asked[seat] * increment - seconds[seat]
                    allowance = self.limits.allowance(remaining)
                    turn.clock = Clock(max(remaining, 0.001), increment)
                    turn.seconds = turn.clock.share()
                asked[seat] += 1
                started = now()
                alarm.at = started + allowance
                try:
                    answer = agents[seat].choose(state, turn)
                except (Exception, SystemExit) as error:
                    raise as_forfeit(error) from None
                finally:
                    elapsed = now() - started
                    seconds[seat] += elapsed
                if elapsed > allowance:
                    raise Forfeit("time", f"took {elapsed:.2f} s over a move, of {allowance:.2f} s allowed")
                action = answer if type(answer) is int and answer in legal else legal_action(answer, legal)
                names.append(name(state, action))
                moves += (action,)
                state = game.next_state(state, action)
            return ended(first_seat_score(returns), "rules")
        except Forfeit as fault:
            return ended(float(seat), fault.ending, fault.detail, fault.output)
        except Exception as error:  # neither player is to blame
            where = traceback.extract_tb(error.__traceback__)[-1]
            raise UserError(
                f"The game's rules failed after the moves {' '.join(map(str, names))!r}: "
                f"{describe(error)} ({where.filename}, line {where.lineno})."
            ) from error

    def _seat(self, agent: Agent, seed: int, rng: Random) -> Turn:
        rng.seed(seed)
        try:
            start_game(agent)
        except (Exception, SystemExit) as error:
            raise as_forfeit(error) from None
        return Turn(self.game, (), rng, self.control.move_time, None, self._alarm)


def first_seat_score(returns: Sequence[float]) -> float:
    seat = winner(returns)
    return 0.5 if seat is None else 1.0 - seat


def legal_action(answer: Any, legal: Sequence[int]) -> int:
    """The action in whatever an agent answered, or its forfeit."""
    action = answer.action if isinstance(answer, Decision) else answer
    if is_legal(action, legal):
        return int(action)
    choices = ", ".join(map(str, legal[:30])) + (", ..." if len(legal) > 30 else "")
    raise Forfeit("illegal", f"answered {reprlib.repr(action)}; the legal actions were {choices}")


def as_forfeit(error: BaseException) -> Forfeit:
    """An error that an agent raised, as the reason why it loses."""
    if isinstance(error, Forfeit):
        return error
    ending: Ending = "memory" if isinstance(error, MemoryError) else "crash"
    detail = str(error) if isinstance(error, UserError) else describe(error)
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") in _CALLERS:
        frames = frames.tb_next  # the author needs the bot's own lines, and not ours
    lines = traceback.format_exception(type(error), error, frames)
    return Forfeit(ending, detail[:1000], "".join(lines)[-KEPT_OUTPUT:])


class _Alarm(Event):
    """A stop flag that goes up by itself when the move's time is out, so that no thread need watch."""

    def __init__(self, now: Callable[[], float]) -> None:
        super().__init__()
        self.now, self.at = now, 0.0

    def is_set(self) -> bool:
        return self.now() > self.at

    def wait(self, timeout: float | None = None) -> bool:
        left = max(self.at - self.now(), 0.0)
        time.sleep(left if timeout is None else min(left, timeout))
        return self.is_set()
