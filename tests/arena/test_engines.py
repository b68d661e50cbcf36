import subprocess
import sys
import threading
from contextlib import closing
from random import Random

import psutil
import pytest

from plyground.agents import Clock, Turn, load_agent
from plyground.arena.clocks import Limits, TimeControl
from plyground.arena.engines import isolate
from plyground.arena.match import play_match
from plyground.arena.processes import usable_cores
from plyground.arena.records import Forfeit, LoadFailure
from plyground.arena.referee import Referee
from plyground.games import Spec, UserError, load_game
from tests.arena.helpers import AT_RANDOM, PLYGROUND, ROOT, STRIP, alive, eventually, write_bot

GAME = load_game(STRIP)
START, RANDOM = GAME.initial_state(), load_agent("random", GAME)
SLEEPER = "['sleep', '600'], start_new_session=True"


def outside(tmp_path, on_go, **settings):
    """An engine that plays the lowest free line, unless `on_go` does otherwise."""
    (script := tmp_path / "an engine.py").write_text(f"""\
import sys, time
for line in sys.stdin:
    words = line.split()
    print("chatter:", *words, flush=True)
    if words == ["ugi"]: print("option name Move Overhead type spin\\r\\nugiok\\r", flush=True)
    if words == ["isready"]: print("readyok", flush=True)
    if words[0] == "position": move = min(set("0123456") - set(words))
    if words[0] == "go": {on_go}; print("bestmove", move, "ponder 0", flush=True)
""")
    return Spec("ugi", {"cmd": f"{sys.executable} '{script}'", **settings})


@pytest.mark.parametrize(
    ("fault", "ending", "evidence"),
    [
        ("raise KeyError('[1, 2]')", "crash", "line 6, in choose"),
        ("os._exit(7)", "crash", "status 7"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "crash", "signal 9"),
        ("raise ValueError('half of \\ud83d')", "crash", "half of ?"),
        ("input()", "crash", "EOFError"),
        ("return 'e4'", "illegal", "'e4'"),
        ("hoard = b'x' * 400_000_000; time.sleep(60)", "memory", "of 200 MB"),
    ],
)
def test_a_fault_forfeits_one_game_and_the_next_gets_a_fresh_process(tmp_path, fault, ending, evidence):
    bot = write_bot(tmp_path / "bot.py", f"if turn.moves == (6,):\n    print('last words')\n    {fault}\n{AT_RANDOM}")
    with closing(isolate(bot, GAME, Limits(memory_mb=200))) as agent:
        lost, next_game = (Referee(GAME).play([RANDOM, agent], opening) for opening in [(6,), (5,)])
    assert (lost.score, lost.ending, next_game.ending) == (1, ending, "rules")
    assert "last words" in lost.output and evidence in lost.detail + lost.output


@pytest.mark.parametrize("control", [TimeControl(), TimeControl(0.05), TimeControl(base=0.05)])
def test_a_hang_is_killed_with_all_that_it_started(tmp_path, control):
    top = f"open({str(tmp_path / 'pid')!r}, 'w').write(str(subprocess.Popen({SLEEPER}).pid))"
    with closing(
        isolate(write_bot(tmp_path / "bot.py", "time.sleep(600)", top), GAME, Limits(move_limit=0.2))
    ) as agent:
        agent.start()
        sleeper = psutil.Process(int((tmp_path / "pid").read_text()))
        family = [sleeper, sleeper.parent()]
        assert Referee(GAME, control).play([agent, RANDOM]).ending == "time"
        eventually(lambda: not alive(family))


def test_start_up_has_its_own_allowance(tmp_path):
    slow = write_bot(tmp_path / "slow.py", top="time.sleep(0.5)")
    with closing(isolate(slow, GAME)) as agent:
        played = Referee(GAME).play([agent, RANDOM])
    assert played.ending == "rules" and played.seconds[0] < 0.5
    never = write_bot(tmp_path / "never.py", top="time.sleep(600)")
    with closing(isolate(never, GAME, Limits(start_up=0.2))) as agent, pytest.raises(LoadFailure, match="gave no"):
        agent.start()


def test_a_bot_runs_on_one_thread_in_one_process_that_is_seeded_for_each_game(tmp_path):
    body = "assert os.environ['OMP_NUM_THREADS'] == '1'\nreturn random.choice(turn.game.legal_actions(state))"
    bot = write_bot(tmp_path / "bot.py", body, f"open({str(tmp_path / 'starts')!r}, 'a').write('x')")
    with closing(isolate(bot, GAME)) as agent:
        games = [Referee(GAME).play([agent, RANDOM], (), (seed, 0)).moves for seed in (1, 2, 3, 1)]
    assert games[0] == games[3] and len(set(games)) == 3 and (tmp_path / "starts").read_text() == "x"


def test_decisions_reports_clocks_and_stop_cross_the_boundary(tmp_path):
    top = "from plyground.agents import Candidate, Decision"
    body = (
        "turn.report(Decision(1, 0.25))\nturn.stop.wait()\n"
        "candidates = [Candidate(2, 0.5, 9, -1.0, True)]\n"
        "return Decision(2, turn.clock.increment, {2: 1.0}, 9, candidates, [2, 3], True)"
    )
    reports, stop = [], threading.Event()
    turn = Turn(GAME, (), Random(0), 9.0, Clock(500, 0.5), stop, lambda heard: (reports.append(heard), stop.set()))
    with closing(isolate(write_bot(tmp_path / "bot.py", body, top), GAME, Limits(margin=30))) as agent:
        assert agent.choose(START, turn) == (2, 0.5, {2: 1.0}, 9, [(2, 0.5, 9, -1.0, True)], [2, 3], True)
    assert reports[0][:2] == (1, 0.25)


def test_a_bot_hears_how_many_cores_it_may_use(tmp_path):
    body = "return Decision(0, simulations=turn.cores)"
    with closing(isolate(write_bot(tmp_path / "bot.py", body, "from plyground.agents import Decision"), GAME)) as agent:
        heard = [agent.choose(START, Turn(GAME, cores=cores)).simulations for cores in (1, 1000, 1)]
    assert heard == [1, usable_cores(), 1]


def test_another_thread_can_close_a_hung_agent(tmp_path):
    body = "turn.report(Decision(0))\ntime.sleep(600)"
    agent = isolate(write_bot(tmp_path / "bot.py", body, "from plyground.agents import Decision"), GAME)
    with pytest.raises(Forfeit, match="closed"):
        agent.choose(START, Turn(GAME, report=lambda _: threading.Thread(target=agent.close).start()))


def test_identity_follows_the_file_and_its_helpers_but_not_their_place(tmp_path):
    def identity(folder, helper):
        bot = write_bot(tmp_path / folder / "bot.py", top="import helper")
        (tmp_path / folder / "helper.py").write_text(helper)
        with closing(isolate(f"{bot}:label={folder}", GAME)) as agent:
            agent.start()
            return agent.identity

    assert identity("here", "X = 1") == identity("there", "X = 1") != identity("here", "X = 2")


@pytest.mark.parametrize(
    ("on_go", "ending"),
    [
        ("print('x' * 3_000_000); print('info string decision [1'); print('info string fault 3')", "rules"),
        ("move = 'zz'", "illegal"),
        ("sys.exit()", "crash"),
    ],
)
def test_an_outside_engine(tmp_path, on_go, ending):
    with closing(isolate(outside(tmp_path, on_go), GAME)) as engine:
        assert Referee(GAME).play([engine, RANDOM]).ending == ending


def test_an_outside_engine_gets_its_options_and_limits(tmp_path):
    with closing(isolate(outside(tmp_path, "move = ''", options="move_overhead=5", nodes=7), GAME)) as engine:
        with pytest.raises(Forfeit) as lost:
            engine.choose(GAME.next_state(START, 4), Turn(GAME, (4,)))
        for order in ("setoption name Move Overhead value 5", "position startpos moves 4", "go nodes 7"):
            assert f"chatter: {order}\n" in lost.value.output
    with pytest.raises(UserError, match="no option 'hash'"):
        isolate(outside(tmp_path, "pass", options="hash=1"), GAME).start()
    with pytest.raises(UserError, match="no program"):
        isolate("ugi:cmd=./missing", GAME)


def test_the_example_engine_is_perfect_at_any_pile():
    game = load_game("coin:pile=30,take=3")
    with closing(isolate(Spec("ugi", {"cmd": f"{sys.executable} '{ROOT}/examples/tiny_engine.py'"}), game)) as engine:
        match = play_match(game, engine, "rule", [(), (0,), (1,)])
    assert (match.split, match.forfeits) == (1, 0)


def test_serving_an_agent_follows_the_protocol():
    dialogue = [
        ("ugi", "ugiok"),
        ("what is this\nsetoption name Hash value 1\nisready", "readyok"),
        ("uginewgame\nposition startpos moves a1 b1 a2\nquery p1turn", "response false"),
        ("go nodes 300", "bestmove a3"),
        ("go p1time 1 p2time 3000 p1inc 0 p2inc 0", "bestmove a3"),
        ("go infinite\nisready", "readyok"),
        ("stop", "bestmove a3"),
        ("query result", "response none"),
        ("position startpos moves a1 b1 a2 b2 a3\nquery gameover", "response true"),
        ("query result", "response p1win"),
        ("position fen 3/3/3 x", "info string error: `position fen` is not supported"),
        ("go", "bestmove none"),
        ("position startpos moves a1 a1", "info string error: 'a1' is illegal"),
    ]
    pipe = subprocess.PIPE
    with subprocess.Popen([*PLYGROUND, "ugi", "tic-tac-toe", "mcts"], stdin=pipe, stdout=pipe, text=True) as engine:
        for orders, reply in dialogue:
            print(orders, file=engine.stdin, flush=True)
            skipped = ("id ", "option ", *(() if reply.startswith("info") else ("info ",)))
            assert next(line for line in engine.stdout if not line.startswith(skipped)).startswith(reply)
        engine.communicate("quit\n", timeout=60)
    assert engine.returncode == 0
