"""Agents in processes of their own, spoken to over UGI: outside engines, and isolated Python agents."""

import json
import re
import shlex
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from threading import RLock
from typing import Any

from pydantic import Field

from plyground.agents import Decision, Turn, agent_identity
from plyground.arena.channel import Channel
from plyground.arena.clocks import DAY, DEFAULT_LIMITS, Limits
from plyground.arena.fingerprints import files_hash
from plyground.arena.processes import python_module
from plyground.arena.records import FORFEITS, Forfeit, LoadFailure
from plyground.arena.ugi import DECISION, FAULT, read_decision, read_move, write_go
from plyground.games import Game, Spec, State, UserError, game_spec, move_name, specs
from plyground.games.errors import suggest
from plyground.games.home import located

STOP_PATIENCE = 2.0
"""Seconds that an engine has to answer `stop`."""


class Engine:
    """A UGI program as an agent. After a fault its process is killed, and the next call starts another."""

    identity = ""
    """Known once it has started."""
    missing_model = False

    def __init__(self, command: Sequence[str], game: Game, limits: Limits, folder: Path | None = None) -> None:
        self.command, self.game, self.limits, self.folder = command, game, limits, folder
        self._channel: Channel | None = None
        self._lock, self._closed = RLock(), False
        self._options: dict[str, str] = {}  # those that it offers, by their names in lower case
        self._seeded, self._cores = False, 1
        self._decision: Decision | None = None
        self._moves: Sequence[int] = ()
        self._state, self._names = game.initial_state(), ""

    def start(self) -> None:
        """Launch the process unless it runs, and wait until it is ready. Raises `LoadFailure`."""
        with self._lock:
            if self._channel:
                return
            try:
                self._channel = Channel(self.command, self.limits.memory_mb, self.folder)
            except OSError as error:
                raise LoadFailure("start-up", f"{self.command[0]} cannot be run: {error.strerror}") from error
            self._seeded, self._cores = False, 1
            try:
                self._ask("ugi", "ugiok")
                self._ask(f"{self._setup()}isready", "readyok")
                self.identity = self._identify()
            except (Forfeit, UserError) as fault:
                self._end()
                raise LoadFailure("start-up", str(fault), getattr(fault, "output", "")) from None

    def new_game(self) -> None:
        with self._lock:
            reused = self._channel is not None
            self.start()
            assert self._channel
            self._seeded = False
            self._channel.forget_output()
            try:
                self._ask("uginewgame\nisready", "readyok")
            except Forfeit:
                if not reused:
                    raise
                self.new_game()  # it may have failed between games, which costs it none

    def choose(self, state: State, turn: Turn) -> Decision:
        with self._lock:
            self.start()
            orders = "" if self._seeded else self._option("Seed", turn.rng.getrandbits(31))
            if turn.cores != self._cores:
                orders, self._cores = orders + self._option("Threads", turn.cores), turn.cores
            orders += f"{self._position(state, turn.moves)}\n{write_go(turn) or self._untimed_go()}"
            self._seeded, self._decision = True, None
            allowance = self.limits.allowance(turn.clock.remaining if turn.clock else turn.seconds)
            answer = self._ask(orders, "bestmove", allowance, turn).split() or [""]
            try:
                action = read_move(self.game, state, answer[0][:100])
            except UserError as error:
                assert self._channel
                fault, self._channel = self._channel.fail("illegal", str(error)), None
                raise fault from None
            return self._decision._replace(action=action) if self._decision else Decision(action)

    def check_start(self, state: State, turn: Turn) -> None:
        self.start()

    def close(self) -> None:
        """End the process for good. Another thread may call this in the middle of a search."""
        self._closed = True
        with self._lock:
            if self._channel:
                self._channel.send("quit\n")
            self._end(patience=0.2)

    @property
    def own_memory_mb(self) -> float:
        return self._channel.own_memory_mb if self._channel else 0.0

    def _identify(self) -> str:
        raise NotImplementedError

    def _setup(self) -> str:
        return ""

    def _untimed_go(self) -> str:
        return "go"

    def _option(self, name: str, value: object) -> str:
        offered = self._options.get(name.lower())
        return f"setoption name {offered} value {value}\n" if offered else ""

    def _position(self, state: State, moves: Sequence[int]) -> str:
        moves, known = tuple(moves), len(self._moves)
        if moves[:known] != self._moves:
            self._state, self._names, known = self.game.initial_state(), "", 0
        for action in moves[known:]:
            self._names += " " + move_name(self.game, self._state, action)
            self._state = self.game.next_state(self._state, action)
        self._moves = moves
        if self._state != state:
            raise UserError("An engine is told the moves from the start, and `turn.moves` does not lead here.")
        return f"position startpos moves{self._names}" if moves else "position startpos"

    def _ask(self, orders: str, reply: str, seconds: float | None = None, turn: Turn | None = None) -> str:
        """Send the orders, and give the rest of the first line that begins with `reply`."""
        channel, started, stopped = self._channel, time.monotonic(), False
        assert channel
        deadline = started + (self.limits.start_up if seconds is None else seconds)
        # An engine that has used all its time is told so, and has the margin in which to answer.
        warning = deadline - self.limits.margin if turn and (turn.clock or turn.seconds) else deadline
        try:
            channel.send(orders + "\n")
            while not self._closed:
                if line := channel.receive():
                    word, _, rest = line.replace("\t", " ").partition(" ")
                    if word == reply:
                        return rest
                    self._note(channel, line, turn)
                if (now := time.monotonic()) > deadline:
                    raise channel.fail("time", f"gave no `{reply}` in {now - started:.2f} s")
                if turn and not stopped and (now > warning or turn.stop.is_set()):
                    channel.send("stop\n")
                    stopped, deadline = True, min(deadline, now + max(STOP_PATIENCE, self.limits.margin))
            raise channel.fail("crash", "was closed")
        except BaseException:  # half a conversation cannot be taken up again
            self._end()
            raise

    def _note(self, channel: Channel, line: str, turn: Turn | None) -> None:
        """Deal with a line that is not the reply."""
        if line.startswith(DECISION):
            if turn and (decision := read_decision(self.game, self._state, line.removeprefix(DECISION))):
                self._decision = decision
                if turn.report:
                    turn.report(decision)
        elif line.startswith(FAULT) and (fault := _read_fault(line.removeprefix(FAULT))):
            ending, detail, trace, cause = fault
            self.missing_model = cause == "MissingModel"
            channel.close()
            channel.keep(trace.encode(errors="replace"))
            raise channel.fail(ending, detail)
        elif offer := re.match(r"option\s+name\s+(.{1,100}?)\s+type\b", line):
            self._options[offer[1].lower().replace(" ", "_")] = offer[1]
        elif not line.startswith(("id ", "info nodes")):
            channel.keep(line.encode() + b"\n")

    def _end(self, patience: float = 0.0) -> None:
        channel, self._channel = self._channel, None
        if channel:
            channel.close(patience)


class IsolatedAgent(Engine):
    """Any Python agent, hosted in a process where its faults harm nothing else."""

    def __init__(
        self, spec: str | Spec, game: Game, limits: Limits = DEFAULT_LIMITS, folder: Path | None = None
    ) -> None:
        rules = Spec.parse(game_spec(game))
        rules = rules._replace(name=str(Path(rules.name).absolute())) if rules.name.endswith(".py") else rules
        super().__init__(python_module("plyground.arena.host", str(rules), str(spec)), game, limits, folder)

    def check_start(self, state: State, turn: Turn) -> None:
        with self._lock:
            self.start()
            answer = self._ask(f"{self._position(state, turn.moves)}\nquery refusal", "response")
        if refusal := json.loads(answer):
            raise UserError(refusal)

    def _identify(self) -> str:
        return self._ask("query identity", "response")


class OutsideEngine(Engine):
    """A program in any language that speaks the Universal Game Interface."""

    class Settings(specs.Settings):
        cmd: str = Field(min_length=1)
        """The program and its arguments, split as a shell would split them."""
        options: str = ""
        """The engine's own options, such as options="hash=64,threads=1"."""
        nodes: int | None = Field(None, ge=1)
        """Positions to search for each move, where there is no clock."""
        depth: int | None = Field(None, ge=1)
        """Plies to search, where there is no clock."""
        seconds: float = Field(1.0, gt=0, le=DAY)
        """Time for each move, where nothing else limits it."""

    def __init__(self, game: Game, settings: Settings, limits: Limits = DEFAULT_LIMITS) -> None:
        super().__init__(engine_command(settings.cmd), game, limits)
        self.settings, self.version = settings, self._hash()

    def _hash(self) -> str:
        """Of the program, and of each file among its arguments: a script, or weights."""
        return files_hash(path for path in map(Path, self.command) if len(str(path)) < 255 and path.is_file())

    def _identify(self) -> str:
        self.version = self._hash()
        return agent_identity(Spec("ugi", self.settings.model_dump()), self)

    def _setup(self) -> str:
        chosen: Mapping[str, str] = Spec.parse(f"options:{self.settings.options}").options
        for name, value in chosen.items():
            if name.lower() not in self._options or "\n" in value:
                raise UserError(f"The engine has no option {name!r}. {suggest(name, self._options)}")
        options = {"Game": game_spec(self.game), **chosen}
        return "".join(self._option(name, value) for name, value in options.items())

    def _untimed_go(self) -> str:
        nodes, depth = self.settings.nodes, self.settings.depth
        limits = (f" nodes {nodes}" if nodes else "") + (f" depth {depth}" if depth else "")
        return f"go{limits}" if limits else f"go movetime {max(round(1000 * self.settings.seconds), 1)}"


def isolate(spec: str | Spec, game: Game, limits: Limits = DEFAULT_LIMITS, folder: Path | None = None) -> Engine:
    """The agent that a spec names, in a process of its own. That starts with the first call to it."""
    spec = Spec.parse(spec).without("label")
    if spec.name.lower() == "ugi":
        return OutsideEngine(game, spec.validate(OutsideEngine.Settings), limits)
    return IsolatedAgent(spec, game, limits, folder)


def engine_command(text: str) -> list[str]:
    try:
        program, *arguments = [text] if shutil.which(text) else shlex.split(text)
    except ValueError as error:
        raise UserError(f"Cannot read the command {text!r}: {error}.") from None
    if not (found := shutil.which(Path(program).expanduser() if program.startswith("~") else program)):
        hint = f" To run that file, make it executable and write ./{Path(program)}." if Path(program).is_file() else ""
        raise UserError(f"There is no program {program!r}.{hint}")
    return [str(found), *(str(located(Path(word))) if _is_sent(word) else word for word in arguments)]


def _is_sent(word: str) -> bool:
    """Whether an argument is a file that has a copy on this worker of a cluster."""
    return word.startswith("/") and len(word) < 1000 and located(Path(word)) != Path(word)


def _read_fault(text: str) -> Any:
    try:
        ending, detail, trace, cause = map(str, json.loads(text))
    except (ValueError, TypeError, RecursionError):
        return None
    return (ending, detail, trace, cause) if ending in FORFEITS else None
