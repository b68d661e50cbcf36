import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from plyground.agents.models import default_folder, find_models, read_model
from plyground.arena import cluster as cluster_module
from plyground.arena import luggage
from plyground.arena.clocks import TimeControl
from plyground.arena.entrants import entrants_of
from plyground.arena.schedule import Plan
from plyground.arena.tournament import run_tournament
from plyground.arena.training import train
from plyground.games import Spec, UserError, load_game
from tests.arena.dask_cluster import DaskCluster
from tests.arena.helpers import AT_RANDOM, PLYGROUND, ROOT, STRIP, alive, eventually, plays, stored_games, write_bot


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The coordinator's folder. It vanishes once it is packed, so the workers have only what was sent."""
    (desk := tmp_path / "desk").mkdir()
    monkeypatch.chdir(desk)
    monkeypatch.setenv("PLYGROUND_HOME", str(desk / "home"))
    move_in = cluster_module.Cluster._move_in

    def hide_and_move_in(self, packed):
        for name in packed.files:
            if name.name != "game.py" and desk in name.absolute().parents:  # the coordinator watches the rules
                name.unlink(missing_ok=True)
        move_in(self, packed)

    monkeypatch.setattr(cluster_module.Cluster, "_move_in", hide_and_move_in)
    return desk


def test_workers_with_no_shared_disk_store_the_same_games_under_the_same_identities(cluster, desk, tmp_path):
    shutil.copy(STRIP, "game.py")
    train("game.py", "reinforce", "model", iterations=1)
    train("game.py", "actor-critic", default_folder(load_game("game.py"), "actor-critic"), iterations=1)
    Path("helper.py").write_text("from pack.inner import pick")
    Path("pack").mkdir()
    Path("pack/__init__.py").write_text("best = max")
    Path("pack/inner.py").write_text("from . import best as pick")
    write_bot(Path("team/one/bot.py"), "return turn.game.legal_actions(state)[INDEX]", "INDEX = int(open('n').read())")
    Path("team/one/n").write_text("-1")
    agents = [
        write_bot(Path("single.py"), "return helper.pick(turn.game.legal_actions(state))", "import helper"),
        "team",
        "reinforce:model=model",
        f"blunder:agent=reinforce:model={desk}/model",
        "actor-critic",
    ]
    run_tournament("game.py", agents, Plan(games=4, seed=3), db=tmp_path / "local.db", workers=1)
    outcome = run_tournament(
        "game.py", agents, Plan(games=4, seed=3), db=tmp_path / "far.db", scheduler=cluster.address
    )
    assert not Path("helper.py").exists() and not outcome.absent and outcome.done == 40
    assert plays(tmp_path / "far.db") == plays(tmp_path / "local.db")
    local, far = ({(r.first, r.pool) for r in stored_games(tmp_path / db)} for db in ("local.db", "far.db"))
    assert local == far


def test_an_engine_travels_with_its_script(cluster, desk):
    shutil.copy(ROOT / "examples/tiny_engine.py", "engine.py")
    agents = ["random", f"ugi:cmd={sys.executable} {desk}/engine.py,label=engine"]
    outcome = run_tournament("coin", agents, Plan(games=2), scheduler=cluster.address)
    assert not Path("engine.py").exists() and outcome.ratings["engine"].games == 2
    assert outcome.ratings["engine"].forfeits == 0


def test_self_play_on_a_cluster_trains_the_model_that_as_many_local_actors_do(cluster, tmp_path):
    spec = "alphazero:games=16,precision=float32,batch=8"
    train(STRIP, spec, tmp_path / "far", iterations=3, workers=2, scheduler=cluster.address)
    train(STRIP, spec, tmp_path / "local", iterations=3, workers=4)
    far, local = (read_model(tmp_path / folder).metadata for folder in ("far", "local"))
    assert far.checksum == local.checksum and far.episodes == 48


def test_a_killed_coordinator_leaves_no_process_or_file_on_the_workers(cluster, tmp_path):
    bot = write_bot(tmp_path / "slow.py", f"open({str(tmp_path / 'began')!r}, 'w')\ntime.sleep(100)")
    with subprocess.Popen([*PLYGROUND, "tournament", STRIP, bot, "random", "--scheduler", cluster.address]) as runner:
        eventually((tmp_path / "began").exists)
        children = cluster.children()
        assert list(cluster.folder.rglob("slow.py"))
        runner.kill()
    eventually(lambda: not alive(children) and not list(cluster.folder.rglob("slow.py")))


def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "product_hash", lambda: "another")
    with pytest.raises(UserError, match="another version of plyground"):
        run_tournament(STRIP, ["random", "rule"], scheduler=cluster.address)


def test_a_clock_is_refused_where_threads_outnumber_cores(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module.Cluster, "hosts", lambda _: {"far": (8, 4)})
    with pytest.raises(UserError, match="far runs 8 threads on 4"):
        run_tournament(STRIP, ["random", "rule"], Plan(control=TimeControl(move_time=1)), scheduler=cluster.address)


def test_a_clock_is_refused_once_a_late_worker_crowds_a_machine(tmp_path):
    agents = [write_bot(tmp_path / "slow.py", f"time.sleep(0.02)\n{AT_RANDOM}"), "random"]
    plan = Plan(games=10_000, control=TimeControl(move_time=1))
    with DaskCluster(tmp_path, workers=1) as cluster:
        late = [lambda: cluster.add_worker("--nthreads", str(os.cpu_count()))]
        with pytest.raises(UserError, match=f"127.0.0.1 runs {os.cpu_count() + 1} threads"):
            run_tournament(STRIP, agents, plan, scheduler=cluster.address, report=lambda _: late and late.pop()())


def test_a_scheduler_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, cluster_module.__name__)
    with pytest.raises(UserError, match=r"\[cluster\]"):
        run_tournament(STRIP, ["random", "rule"], scheduler="tcp://127.0.0.1:1")


def test_a_mistake_in_a_spec_comes_back_as_itself(cluster):
    with pytest.raises(UserError, match="no setting 'simulation'"):
        run_tournament(STRIP, ["random", "mcts:simulation=5"], scheduler=cluster.address)


def test_lost_workers_games_are_played_again_and_stored_once(tmp_path):
    agents = [write_bot(tmp_path / "slow.py", f"time.sleep(0.02)\n{AT_RANDOM}"), "random"]
    run_tournament(STRIP, agents, Plan(games=80), db=tmp_path / "local.db", workers=2)
    with DaskCluster(tmp_path) as cluster:
        blows = [cluster.workers[0].kill, lambda: (cluster.add_worker(), cluster.workers[1].terminate())]

        def strike(progress):
            if progress.done and blows:
                blows.pop(0)()

        outcome = run_tournament(
            STRIP, agents, Plan(games=80), db=tmp_path / "far.db", scheduler=cluster.address, report=strike
        )
        assert cluster.workers[0].poll() is not None and cluster.workers[1].wait(60) is not None
    assert outcome.played == 80 and plays(tmp_path / "far.db") == plays(tmp_path / "local.db")


def test_a_cluster_that_is_missing_empty_or_lost_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENCE", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "tcp://127.0.0.1:port", ""):
            with pytest.raises(UserError, match="No Dask scheduler answers"):
                run_tournament(STRIP, ["random", "rule"], scheduler=address)
    monkeypatch.setattr(cluster_module, "PATIENCE", 3)
    with DaskCluster(tmp_path, workers=0) as cluster:
        with pytest.raises(UserError, match="has no workers"):
            run_tournament(STRIP, ["random", "rule"], scheduler=cluster.address)
        cluster.add_worker()
        cluster.client.wait_for_workers(1)
        cluster.client.close()
        with pytest.raises(UserError, match="is gone"):
            run_tournament(
                STRIP,
                ["random", "rule"],
                Plan(games=200_000),
                scheduler=cluster.address,
                report=lambda progress: progress.done and cluster.scheduler.kill(),
            )
    assert stored_games()


def test_only_what_the_specs_name_is_packed_and_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("secret.txt").write_text("stays")
    Path("weights.npy").write_bytes(bytes(2**20))
    entrants = entrants_of([f"{write_bot(Path('bot.py'))}:weights=weights.npy,folder=.", "alphazero"])
    assert set(luggage.pack(Spec("coin"), entrants).files) == {tmp_path / "bot.py", Path("weights.npy")}
    monkeypatch.setattr(luggage, "MOST_MEGABYTES", 1)
    with pytest.raises(UserError, match=r"may send 1 MB.*largest is weights\.npy"):
        luggage.pack(Spec("coin"), entrants)


def test_linked_bots_engine_options_and_the_newest_model_are_the_same_once_unpacked(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    write_bot(Path("source/bot.py"), top="import helper")
    for name in ("source/helper.py", "net.bin"):
        Path(name).write_text("real = True")
    Path("link.py").symlink_to("source/bot.py")
    for age, name in enumerate(["new", "old"]):
        train(STRIP, "reinforce", home / "models" / name, iterations=1)
        os.utime(home / "models" / name / "model.safetensors", (0, 1000 - age))
    specs = ["link.py", f"reinforce:model={home}/models/old", f'ugi:cmd={sys.executable},options="eval=net.bin"']
    folder, environment = luggage.pack(Spec(STRIP), entrants_of(specs)).unpack(tmp_path / "far")
    assert (folder / "helper.py").read_text() == (folder / "net.bin").read_text() == "real = True"
    monkeypatch.setenv("PLYGROUND_HOME", environment["PLYGROUND_HOME"])
    assert [found.folder.name for found in find_models(load_game(STRIP))] == ["new", "old"]
