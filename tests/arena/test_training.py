import errno
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from threading import Event

import numpy as np
import pytest

from plyground.agents import Turn, alphazero, load_agent, models, runs
from plyground.agents.learning import zero_trainer
from plyground.agents.learning.selfplay import self_play
from plyground.agents.models import MODEL_FILE, read_model
from plyground.agents.runs import RunFolder, checkpoints, read_metrics
from plyground.agents.trainer import Diverged, Resources, Step
from plyground.arena import training
from plyground.arena.checking import check_agent
from plyground.arena.grading import grade
from plyground.arena.training import train
from plyground.games import UserError, load_game
from tests.truth import SAMPLES, STRIP

LEARNERS = ["reinforce", "actor-critic", "alphago:expert=rule", "alphazero:games=16"]


def checksum(folder):
    return read_model(folder).metadata.checksum


def stop_after(iterations):
    stop = Event()
    return {"stop": stop, "report": lambda progress: progress.iteration == iterations and stop.set()}


@pytest.mark.parametrize("seed", range(3))
def test_actor_critic_solves_coin_and_its_critic_takes_the_movers_side(tmp_path, seed):
    result = train("coin", "actor-critic", tmp_path, seed=seed)
    assert result.solved and result.episodes < 3000
    assert grade("coin", f"actor-critic:model={tmp_path}").overall.mistakes == 0
    game = load_game("coin")
    agent = load_agent(f"actor-critic:model={tmp_path}", game)
    values = {pile: agent.choose((0, -1, pile, 2), Turn(game)).value for pile in (2, 3, 4)}
    assert values[2] > 0 > values[3] and values[4] > 0


@pytest.mark.parametrize("spec", LEARNERS)
def test_every_learner_trains_on_plain_python_rules_and_then_plays(tmp_path, spec):
    train(STRIP, spec, tmp_path, iterations=4, workers=2)
    name = spec.partition(":")[0]
    simulations = ",simulations=10" if name.startswith("alpha") else ""
    assert check_agent(f"{name}:model={tmp_path}{simulations}", STRIP, games=2, seconds=1) == []


def test_alphazero_learns_a_game_with_extra_turns(tmp_path):
    result = train(STRIP, "alphazero:games=48,reuse=20", tmp_path, iterations=25, workers=1)
    assert result.metrics["strength"] > 0.9 > read_metrics(tmp_path)[0]["strength"]


@pytest.mark.parametrize("spec", LEARNERS)
def test_two_and_two_resumed_equal_four_in_a_row(tmp_path, spec):
    train("tic-tac-toe", spec, tmp_path / "whole", iterations=4, workers=2)
    if spec.startswith("alphago"):  # its stages divide the budget, so that is fixed from the start
        train("tic-tac-toe", spec, tmp_path / "parts", iterations=4, workers=2, **stop_after(2))
    else:
        train("tic-tac-toe", spec, tmp_path / "parts", iterations=2, workers=2)
    assert checksum(tmp_path / "parts") != checksum(tmp_path / "whole")
    train("tic-tac-toe", spec, tmp_path / "parts", iterations=4, workers=2)
    assert checksum(tmp_path / "parts") == checksum(tmp_path / "whole")
    assert [row["iteration"] for row in read_metrics(tmp_path / "parts")] == [1, 2, 3, 4]


def test_workers_play_different_games(tmp_path, monkeypatch):
    played = []

    def spy(job):
        played.append(self_play(job))
        return played[-1]

    monkeypatch.setattr(zero_trainer, "self_play", spy)
    train("tic-tac-toe", "alphazero:games=16", tmp_path, iterations=1, workers=4)
    assert len({harvest.examples.packed.tobytes() for harvest in played}) == 2


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_run_that_is_killed_or_interrupted_resumes_to_the_same_model(tmp_path, how, status):
    # It saves at every iteration, and dawdles over the last ten, so that even a late signal finds it running.
    saving_often = (
        "import time, plyground.arena.training as t, plyground.tui.cli as cli; t.SAVE_SECONDS = 0; flat = t._flat;"
        "t._flat = lambda now: time.sleep(now.iteration > 80) or flat(now); cli.main()"
    )
    arguments = ["train", "coin", "reinforce", "--iterations", "90", "--out", tmp_path / "broken"]
    with subprocess.Popen([sys.executable, "-c", saving_often, *arguments]) as process:
        while len(read_metrics(tmp_path / "broken")) < 3 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(how)
    assert process.returncode == status
    assert 2 <= read_model(tmp_path / "broken").metadata.iterations < 90
    for folder in ("broken", "whole"):
        train("coin", "reinforce", tmp_path / folder, iterations=90)
    assert checksum(tmp_path / "broken") == checksum(tmp_path / "whole")
    assert len(read_metrics(tmp_path / "broken")) == 90


def test_a_full_disk_leaves_the_last_save_whole(tmp_path, monkeypatch):
    train("coin", "reinforce", tmp_path, iterations=2)
    before = checksum(tmp_path)

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(UserError, match="No space left on device"):
        train("coin", "reinforce", tmp_path, iterations=4, report=lambda _: patch.setattr(os, "fsync", full))
    assert checksum(tmp_path) == before and not list(tmp_path.glob(".*"))
    assert train("coin", "reinforce", tmp_path, iterations=4).iterations == len(read_metrics(tmp_path)) == 4


def test_divergence_stops_the_run_and_keeps_the_last_good_save(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SAVE_SECONDS", -1)
    with pytest.raises(Diverged):
        train("coin", "actor-critic:learning_rate=1e30", tmp_path, iterations=50)
    assert all(np.isfinite(array).all() for array in read_model(tmp_path).arrays.values())


def test_nothing_is_overwritten_by_accident(tmp_path):
    train("coin", "reinforce", tmp_path, iterations=1)
    before = checksum(tmp_path)
    for game, agent, seed, message in [
        ("coin:pile=9", "reinforce", 0, "its game is coin, not coin:pile=9"),
        ("coin", "alphazero", 0, "its agent is reinforce"),
        ("coin", "reinforce:entropy=0.01", 0, "its entropy is"),
        ("coin", "reinforce", 1, "its seed is 0, not 1"),
    ]:
        with pytest.raises(UserError, match=message):
            train(game, agent, tmp_path, iterations=2, seed=seed)
    with RunFolder(tmp_path), pytest.raises(UserError, match="Another run is training"):
        train("coin", "reinforce", tmp_path, iterations=2)
    (tmp_path / runs.STATE_FILE).unlink()
    with pytest.raises(UserError, match="no run to resume"):
        train("coin", "reinforce", tmp_path, iterations=2)
    assert checksum(tmp_path) == before


def test_checkpoints_are_thinned_evenly(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "MOST_CHECKPOINTS", 4)
    for iterations in range(1, 14):
        train("coin", "reinforce", tmp_path, iterations=iterations)
    kept = [int(path.stem) for path in checkpoints(tmp_path)]
    assert (len(kept), kept[0], kept[-1]) == (4, 1, 13) and max(np.diff(kept)) <= 6


def test_a_model_is_one_file_and_a_wrong_one_says_what_is_wrong(tmp_path, monkeypatch):
    train("coin", "reinforce", tmp_path / "run", iterations=1)
    file, game = tmp_path / "alone.safetensors", load_game("coin")
    content = (tmp_path / "run" / MODEL_FILE).read_bytes()
    file.write_bytes(content)
    assert load_agent(f"reinforce:model={file}", game).choose(game.initial_state(), Turn(game)).action in (0, 1)
    with pytest.raises(UserError, match="for another game: coin, not coin:pile=20"):
        load_agent(f"reinforce:model={file}", load_game("coin:pile=20"))
    with pytest.raises(UserError, match="for the agent reinforce"):
        load_agent(f"alphago:model={file}", game)
    for damaged in (
        b"",
        content[:-9],
        content[:-1] + bytes([content[-1] ^ 1]),
        content.replace(b'width\\":64', b'width\\":65'),
    ):
        file.write_bytes(damaged)
        with pytest.raises(UserError, match="damaged"):
            load_agent(f"reinforce:model={file}", game)
    monkeypatch.setattr(models, "FORMAT", 0)
    with pytest.raises(UserError, match="from a later plyground"):
        read_model(tmp_path / "run")


def test_the_folder_that_a_missing_model_suggests_is_then_found():
    game = load_game("coin:pile=5")
    train("coin:pile=5", "reinforce", models.default_folder(game, "reinforce"), iterations=1)
    assert load_agent("reinforce", game).model.metadata.iterations == 1


def test_a_plugin_brings_its_own_trainer_and_evaluator(tmp_path):
    plugin = str(SAMPLES / "counter.py")
    assert train("coin", f"{plugin}:games=500", tmp_path, iterations=2).episodes == 1000
    assert json.loads((tmp_path / "model.json").read_text())["agent"] == "Counter"
    assert grade("coin", f"{plugin}:model={tmp_path},simulations=5000").overall.mistakes == 0


@pytest.mark.parametrize(
    ("game", "agent", "options", "message"),
    [
        ("coin", "mcts", {}, "does not learn. These do: actor-critic, alphago, alphazero, reinforce"),
        ("coin", "reinforce", {"minutes": 0}, "above 0"),
        ("coin", "reinforce", {"scheduler": "tcp://127.0.0.1:1"}, "takes no scheduler"),
        ("coin", "reinforce", {"minutes": 1, "iterations": 1}, "not both"),
        ("coin", "reinforce", {"device": "tpu"}, "no device 'tpu'"),
        ("coin", "alphago:expert=mtcs", {}, "Did you mean 'mcts'"),
        ("gym:id=CartPole-v1", "alphazero", {}, "needs a game"),
        ("gym:id=Pendulum-v1", "reinforce", {}, r"action space Box\(-2"),
        ("gym:id=Blackjack-v1", "reinforce", {}, r"observation space Tuple\("),
        ("gym:id=CartPol-v1", "reinforce", {}, "CartPole"),
    ],
)
def test_a_bad_request_names_its_fault_and_writes_nothing(tmp_path, game, agent, options, message):
    with pytest.raises(UserError, match=message):
        train(game, agent, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_only_the_games_really_played_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr("plyground.agents.search.search.TREE_BYTES", 2**16)  # room for a few trees at once
    result = train("tic-tac-toe", "alphazero:games=500", tmp_path, iterations=1, workers=1)
    assert 0 < result.episodes <= result.moves < 500


def test_a_run_grows_its_tower_and_resumes_across_that(tmp_path, monkeypatch):
    monkeypatch.setattr(alphazero, "SIZES", (alphazero.Size(0, 4, 1, 1), alphazero.Size(100, 6, 2, 2)))
    spec = "alphazero:games=16"
    for folder, iterations in [("whole", 5), ("parts", 1), ("parts", 4), ("parts", 5)]:
        train("tic-tac-toe", spec, tmp_path / folder, iterations=iterations, workers=1)
    assert checksum(tmp_path / "parts") == checksum(tmp_path / "whole")
    game = load_game("tic-tac-toe")
    agents = [load_agent(f"alphazero:model={path}", game) for path in checkpoints(tmp_path / "parts")]
    assert [agent.model.metadata.networks["network"]["channels"] for agent in agents] == [4, 6, 6]
    for fixed, channels in [("growth=false", 4), ("channels=5", 5)]:
        train("tic-tac-toe", f"{spec},{fixed}", tmp_path / fixed, iterations=5, workers=1)
        assert read_model(tmp_path / fixed).metadata.networks["network"]["channels"] == channels


def test_the_same_command_resumes_a_run_that_began_under_other_defaults(tmp_path, monkeypatch):
    train("coin", "alphazero:games=16", tmp_path, iterations=1, workers=1)
    monkeypatch.setitem(alphazero.FOR_OTHER_GAMES, "temperature", 2.0)
    train("coin", "alphazero:games=16", tmp_path, iterations=2, workers=1)
    assert read_model(tmp_path).metadata.settings["temperature"] == 0.7


@pytest.mark.parametrize("agent", ["alphazero", "alphago", "actor-critic"])
def test_a_run_stored_by_the_first_release_plays_and_resumes(tmp_path, agent):
    shutil.copytree(SAMPLES / "released" / agent, tmp_path, dirs_exist_ok=True)
    saved = read_model(tmp_path).metadata
    _, _, game, spec, *_ = shlex.split(saved.command)
    assert check_agent(f"{agent}:model={tmp_path}", game, games=1, seconds=0.01) == []
    result = train(game, spec, tmp_path, iterations=4, workers=1)
    assert saved.iterations == 2 and result.iterations == 4 and result.moves > saved.moves


def test_a_run_of_the_first_release_does_not_start_to_grow(tmp_path, monkeypatch):
    monkeypatch.setattr(alphazero, "SIZES", (alphazero.Size(0, 4, 1, 1), alphazero.Size(1, 6, 2, 2)))
    searched = []
    monkeypatch.setattr(zero_trainer, "self_play", lambda job: searched.append(job.settings) or self_play(job))
    shutil.copytree(SAMPLES / "released" / "alphazero", tmp_path, dirs_exist_ok=True)
    for iterations in (3, 4):
        train(*shlex.split(read_model(tmp_path).metadata.command)[2:4], tmp_path, iterations=iterations, workers=1)
    assert [settings.simulations for settings in searched] == [20, 20]


def test_a_network_may_read_only_the_first_planes(tmp_path):
    train("connect-four", "alphazero:games=16,planes=2", tmp_path, iterations=1, workers=1)
    assert read_model(tmp_path).arrays["network/trunk.0.weight"].shape[1] == 2


@pytest.mark.parametrize(("seconds", "grows_at"), [(600, 4), (3600, 2), (None, 1)])
def test_a_run_grows_only_with_time_to_gain_by_it(monkeypatch, seconds, grows_at):
    monkeypatch.setattr(alphazero, "SIZES", (alphazero.Size(0, 4, 1, 1), alphazero.Size(1, 6, 2, 2)))
    jobs = []
    monkeypatch.setattr(zero_trainer, "self_play", lambda job: jobs.append(job) or self_play(job))
    trainer = zero_trainer.AlphaZeroTrainer(
        load_game("tic-tac-toe"), alphazero.AlphaZeroTraining(games=16), Resources()
    )
    # The run nears its end, is resumed with a larger budget, and nears its end again.
    for iteration, fraction in enumerate([0, 0.9, 0.5, 0.9]):
        trainer.iterate(Step(iteration, np.random.default_rng(iteration), fraction, seconds))
    sizes = [(job.shape.channels, job.settings.simulations) for job in jobs]
    assert sizes == [(4, 20)] * grows_at + [(6, 40)] * (4 - grows_at)
