"""A game that people play or watch: its moves so far, undo and redo, and keeping it across a quit."""

import time
from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from plyground.arena.clocks import DEFAULT_LIMITS, TimeControl
from plyground.arena.fingerprints import pool_of
from plyground.arena.levels import Seat
from plyground.arena.records import Ending, Played, Player
from plyground.arena.referee import first_seat_score
from plyground.arena.store import Store
from plyground.games import Game, State, UserError, game_spec, load_game, move_name, replay
from plyground.games.files import write_whole
from plyground.games.home import home
from plyground.games.protocol import Solved

FORMAT = 1


class Sitting:
    """One game in progress. `states` holds the start, and then the position after each of `moves`."""

    def __init__(self, game: Game, seats: Sequence[Seat], moves: Iterable[int] = (), *, rated: bool = False) -> None:
        self.game, self.seats = game, (seats[0], seats[1])
        self.id, self.resumed = uuid4().hex, False
        self.states: list[State] = [game.initial_state()]
        self.moves: list[int] = []
        self.names: list[str] = []
        self.undone: list[list[int]] = []
        self.resigned: int | None = None
        for action in moves:
            self.play(action)
        self.rated = rated and len(self.people) == 1 and not any(seat.seconds for seat in seats)
        """True until the person takes help. A bot on a clock is as strong as its machine: never rated."""

    @property
    def state(self) -> State:
        return self.states[-1]

    @property
    def people(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if seat.spec is None]

    @property
    def mover(self) -> int | None:
        """The seat to move, or None once the game is over."""
        return None if self.result else self.game.current_player(self.state)

    @property
    def result(self) -> Played | None:
        ending: Ending
        if self.resigned is not None:
            score, ending = float(self.resigned), "resigned"
        elif (returns := self.game.returns(self.state)) is not None:
            score, ending = first_seat_score(returns), "rules"
        elif len(self.moves) >= DEFAULT_LIMITS.max_plies:
            score, ending = 0.5, "ply cap"
        else:
            return None
        return Played(score, " ".join(self.names), ending)

    def play(self, action: int) -> None:
        if self.result or action not in self.game.legal_actions(self.state):
            raise UserError(f"The action {action} cannot be played here.")
        self.names.append(move_name(self.game, self.state, action))
        self.states.append(self.game.next_state(self.state, action))
        self.moves.append(action)
        self.undone.clear()

    def copy(self) -> "Sitting":
        """The game as it stands, safe from later changes."""
        twin = copy(self)
        twin.states, twin.moves, twin.names, twin.undone = [*self.states], [*self.moves], [*self.names], []
        return twin

    def _last_by_a_person(self) -> int | None:
        plies = reversed(range(len(self.moves)))
        return next((ply for ply in plies if self.game.current_player(self.states[ply]) in self.people), None)

    @property
    def can_undo(self) -> bool:
        return self.resigned is not None or self._last_by_a_person() is not None

    def undo(self) -> bool:
        """Go back to before the last move that a person made, if there is one."""
        ply = self._last_by_a_person()
        if self.resigned is not None:
            self.resigned = None
        elif ply is None:
            return False
        else:
            self.undone.append(self.moves[ply:])
            del self.moves[ply:], self.names[ply:], self.states[ply + 1 :]
        self.rated = False
        return True

    def redo(self) -> bool:
        """Play again what the last undo took back, the bot's replies included."""
        if not self.undone or self.result:
            return False
        *earlier, latest = self.undone
        for action in latest:
            self.play(action)
        self.undone = earlier
        return True

    def resign(self) -> None:
        """The person gives up; of two people, the one to move."""
        if self.people and not self.result:
            self.resigned = self.mover if self.mover in self.people else self.people[0]

    def save(self) -> None:
        """Keep the game for `unfinished_games`, unless there is nothing to come back to."""
        if self.result or not self.can_undo:
            self.discard()
            return
        fields = {"game": game_spec(self.game), "seats": self.seats, "moves": self.names, "rated": self.rated}
        text = Unfinished(id=self.id, saved_at=time.time(), **fields).model_dump_json()
        write_whole(_file_of(self.id), text.encode())

    def discard(self) -> None:
        _file_of(self.id).unlink(missing_ok=True)

    def record(self, players: Sequence[Player]) -> int:
        """Store the finished game under the players' identities, and return its number."""
        assert self.result is not None
        control = TimeControl(max(seat.seconds or 0 for seat in self.seats) or None)
        with Store() as store:
            pool = pool_of(self.game, control)
            number = store.add(pool, game_spec(self.game), players, self.result, rated=self.rated)
        self.discard()
        return number


class Unfinished(BaseModel):
    """A saved game, as it is on disk."""

    format: int = FORMAT
    id: str
    saved_at: float
    game: str
    seats: tuple[Seat, Seat]
    moves: list[str]
    rated: bool

    def resume(self) -> Sitting:
        game = load_game(self.game)
        sitting = Sitting(game, self.seats, replay(game, self.moves)[1], rated=self.rated)
        sitting.id, sitting.resumed = self.id, True
        return sitting

    def discard(self) -> None:
        _file_of(self.id).unlink(missing_ok=True)


class _Header(BaseModel):
    format: int


def unfinished_games() -> tuple[list[Unfinished], list[str]]:
    """The saved games, newest first, and a message for each file that cannot be read, which is kept."""
    games, problems = [], []
    for file in (home() / "unfinished").glob("*.json"):
        try:
            text = file.read_text(encoding="utf-8-sig")
            if (version := _Header.model_validate_json(text).format) > FORMAT:
                problems.append(f"{file} has format {version}, and this plyground reads {FORMAT}. Upgrade it.")
            else:
                games.append(Unfinished.model_validate_json(text).model_copy(update={"id": file.stem}))
        except FileNotFoundError:
            pass  # it has just been finished
        except (OSError, UnicodeError, ValidationError):
            problems.append(f"The saved game {file} is damaged.")
    return sorted(games, key=lambda game: -game.saved_at), problems


def _file_of(id: str) -> Path:
    return home() / "unfinished" / f"{id}.json"


def winning_seat(game: Game) -> int | None:
    """The seat that is known to win by force, and so the one to offer a person first."""
    return game.forced_winner() if isinstance(game, Solved) else None


def seated(person: Seat, opponent: Seat, seat: int) -> tuple[Seat, Seat]:
    return (person, opponent) if seat == 0 else (opponent, person)
