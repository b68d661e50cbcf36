"""Serve an agent over UGI: `plyground ugi`, and the process in which a stranger's bot runs."""

import json
import os
import random
import sys
import traceback
from functools import cached_property
from typing import BinaryIO

from plyground.agents import Agent, Decision, Turn, load_agent
from plyground.agents.protocol import MayRefuse, close, start_game
from plyground.arena.collector import collect_less_often
from plyground.arena.fingerprints import identify
from plyground.arena.listener import Listener
from plyground.arena.processes import usable_cores
from plyground.arena.records import Forfeit, LoadFailure
from plyground.arena.referee import as_forfeit, legal_action
from plyground.arena.ugi import FAULT, Go, read_go, read_move, write_decision
from plyground.games import Game, Spec, State, UserError, load_game, move_name, winner


def serve(game_spec: str, agent_spec: str) -> None:
    """Speak UGI on this process's standard streams until `quit`. Raises `Forfeit` if the agent fails."""
    # The protocol gets descriptors of its own: a bot's prints go to stderr, and `input()` finds nothing.
    commands, answers = os.dup(0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    Host(game_spec, agent_spec, commands, answers).run()


class Host:
    """One agent at one game. Both load at the first command that needs them."""

    def __init__(self, game_spec: str, agent_spec: str, commands: int, answers: BinaryIO) -> None:
        self.game_spec, self.spec, self.answers = game_spec, Spec.parse(agent_spec), answers
        self.listener, self.rng = Listener(commands, self._say), random.Random()
        self.cores = 1
        self._agent: Agent | None = None
        self._agent_spec = self.spec
        self._names: list[str] | None = []  # None after a position that was refused
        self._moves: tuple[int, ...] = ()
        self._state: State = None

    def run(self) -> None:
        try:
            while (words := self.listener.next_command())[0] != "quit":
                try:
                    self._obey(words)
                except Forfeit as fault:
                    cause = type(fault.__cause__).__name__
                    self._say(FAULT + json.dumps([fault.ending, fault.detail, fault.output, cause]))
                    raise
                except UserError as error:
                    self._say(f"info string error: {' '.join(str(error).split())}")
                    if reply := {"go": "bestmove none", "query": "response none"}.get(words[0]):
                        self._say(reply)
        finally:
            self._release()

    def _obey(self, words: list[str]) -> None:
        match words:
            case ["position", "startpos", *rest]:
                self._set_position(rest[1:] if rest[:1] == ["moves"] else rest)
            case ["go", *rest]:
                self._go(rest)
            case ["position", *_]:
                self._names = None
                raise UserError("`position fen` is not supported: send `position startpos moves ...`.")
            case ["ugi"]:
                self._say(
                    f"id name plyground {self.spec}\nid author plyground\n"
                    f"option name Seed type spin default 0 min 0 max {2**31 - 1}\n"
                    f"option name Threads type spin default 1 min 1 max {usable_cores()}\n"
                    "ugiok"
                )
            case ["isready"]:
                self._load(self._agent_spec)
                self._say("readyok")
            case ["uginewgame"]:
                self._set_position([])
                try:
                    start_game(self._agent)
                except (Exception, SystemExit) as error:
                    raise as_forfeit(error) from error
            case ["setoption", "name", name, "value", value] if name.lower() == "seed":
                self._seed(int(value) % 2**32 if value.isdecimal() and len(value) < 100 else 0)
            case ["setoption", "name", name, "value", value] if name.lower() == "threads":
                self.cores = min(max(int(value), 1), usable_cores()) if value.isdecimal() and len(value) < 100 else 1
            case ["query", question]:
                self._say(f"response {self._answer(question)}")

    @cached_property
    def game(self) -> Game:
        try:
            return load_game(self.game_spec)
        except UserError as error:
            raise LoadFailure("start-up", str(error)) from error

    def _load(self, spec: Spec) -> Agent:
        if self._agent is None or spec != self._agent_spec:
            self._release()
            game = self.game
            random.seed(0)
            try:
                self._agent, self._agent_spec = load_agent(spec, game), spec
            except (Exception, SystemExit) as error:
                output = as_forfeit(error.__cause__ or error).output
                raise LoadFailure("start-up", as_forfeit(error).detail, output) from error
        return self._agent

    def _release(self) -> None:
        agent, self._agent = self._agent, None
        close(agent)

    def _seed(self, seed: int) -> None:
        # Many bots use a library's global generator, and their games should repeat too.
        self.rng.seed(seed)
        random.seed(seed + 1)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(seed)

    def _set_position(self, names: list[str]) -> None:
        known, self._names = self._names, None
        if not known or names[: len(known)] != known:
            known, self._moves, self._state = [], (), self.game.initial_state()
        for name in names[len(known) :]:
            self._moves += (read_move(self.game, self._state, name),)
            self._state = self.game.next_state(self._state, self._moves[-1])
        self._names = names

    def _position(self) -> State:
        if self._names is None:
            raise UserError("There is no position: the last one was refused.")
        return self._state if self._names else self.game.initial_state()

    def _answer(self, question: str) -> str:
        state = self._position()
        returns = self.game.returns(state)
        match question:
            case "gameover":
                return str(returns is not None).lower()
            case "p1turn":
                return str(self.game.current_player(state) == 0).lower()
            case "result":
                return "none" if returns is None else {0: "p1win", 1: "p2win", None: "draw"}[winner(returns)]
            case "identity":
                return identify(self.spec, self._load(self.spec))
            case "refusal":
                return json.dumps(self._refusal(state))
        raise UserError(f"There is no query {question!r}. Choose from: gameover, p1turn, result.")

    def _refusal(self, state: State) -> str | None:
        try:
            if isinstance(agent := self._load(self.spec), MayRefuse):
                agent.check_start(state, Turn(self.game, self._moves, self.rng))
        except UserError as error:
            return str(error)
        return None

    def _go(self, words: list[str]) -> None:
        game, state, stop = self.game, self._position(), self.listener
        if game.returns(state) is not None:
            raise UserError("The game is over.")
        go = read_go(words, game.current_player(state))
        agent = self._limited(go)

        def report(decision: Decision) -> None:
            self._say(self._info(state, decision))

        try:
            answer = agent.choose(
                state, Turn(game, self._moves, self.rng, go.seconds, go.clock, stop, report, self.cores)
            )
            action = legal_action(answer, game.legal_actions(state))
        except (Exception, SystemExit) as error:
            raise as_forfeit(error) from None
        if go.infinite:
            stop.wait()
        info = self._info(state, answer) + "\n" if isinstance(answer, Decision) else ""
        self._say(f"{info}bestmove {move_name(game, state, action)}")

    def _limited(self, go: Go) -> Agent:
        """The agent, with `go nodes` or `go depth` in place of its own setting, if it has one."""
        if go.nodes is None and go.depth is None:
            return self._load(self.spec)
        settings = getattr(type(self._agent or self._load(self.spec)), "Settings", None)
        known = getattr(settings, "model_fields", {})
        # A tree search's `depth` is that of its rollouts.
        limits = {"simulations": go.nodes} if "simulations" in known else {"nodes": go.nodes, "depth": go.depth}
        limits = {key: max(value, 1) for key, value in limits.items() if value is not None and key in known}
        if not (settings and limits):
            self._say("info string this agent has no such limit, and plays as usual")
            return self._load(self.spec)
        spec = Spec(self.spec.name, {**self.spec.without("label").options, **limits})
        spec.validate(settings)
        return self._load(spec)

    def _info(self, state: State, decision: Decision) -> str:
        try:
            return write_decision(self.game, state, decision)
        except Exception:  # muddled reasoning does not lose a game
            return "info string the decision's details are malformed"

    def _say(self, lines: str) -> None:
        self.answers.write(lines.encode(errors="replace") + b"\n")
        self.answers.flush()


if __name__ == "__main__":
    collect_less_often()
    status = 1
    try:
        serve(*sys.argv[1:])
        status = 0
    except Forfeit:
        pass  # it has been reported
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)  # without waiting for threads that the bot has left running
