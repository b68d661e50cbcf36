import json
import os
import subprocess
import sys
import sysconfig

import pytest

from tests.arena.helpers import PLYGROUND, ROOT, STRIP, command, command_json
from tests.truth import python


def install(package, target):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", target, package], check=True)


def test_list_gives_every_plugin_and_explains_its_settings():
    listed = command_json("list")
    assert {"coin", "tic-tac-toe", "connect-four", "othello", "kalah"} <= {game["name"] for game in listed["games"]}
    assert len(listed["agents"]) >= 9 and not any("error" in row for rows in listed.values() for row in rows)
    assert "pile=21" in command("list", "coin") and "Coins at the start" in command("list", "coin")


def test_move_gives_the_answer_with_its_reasons():
    answer = command_json("move", "connect-four", "mcts:simulations=300,proofs=false", "--moves", "4 1 4 1 4 2")
    assert (answer["move"], answer["value"], answer["simulations"]) == ("4", 1, 300)
    assert sum(answer["policy"].values()) == pytest.approx(1) and answer["seconds"] > 0
    assert command_json("move", "coin", "random")["value"] is None


def test_train_and_grade_print_their_json(tmp_path):
    trained = json.loads(
        subprocess.check_output(
            [*PLYGROUND, "train", "coin", "actor-critic", "--seeds", "2", "--out", tmp_path, "--json"]
        )
    )
    assert trained["solved"] is True and trained["episodes"] == sum(run["episodes"] for run in trained["runs"])
    graded = command_json("grade", "coin", f"actor-critic:model={trained['runs'][1]['model']}")
    assert (graded["positions"], graded["mistakes"], graded["mistake_rate"], len(graded["files"])) == (40, 0, 0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["move", STRIP, "mtcs"], "Did you mean 'mcts'"),
        (["move", STRIP, "random", "--moves", "1 1"], "Move 2: '1' is illegal"),
        (["move", STRIP, "random", "--move-time", "nan"], "above 0"),
        (["grade", STRIP, "random", "missing.txt"], "Cannot read missing.txt"),
        (["new", "agent", "mcts"], "is taken"),
        (["plot", ".", "--out", "run.png"], "holds no training run"),
    ],
)
def test_a_mistake_exits_with_2_and_no_traceback(arguments, message, tmp_path):
    done = subprocess.run([*PLYGROUND, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_help_imports_nothing_heavy():
    loaded = python("import sys, plyground.tui.cli; print(*sys.modules)").stdout.split()
    assert not {"numpy", "numba", "torch", "textual", "pydantic"} & set(loaded)


def test_new_packages_install_pass_their_tests_and_play(tmp_path):
    for kind, name in (("agent", "my-bot"), ("game", "My_Game")):
        command("new", kind, name, "--out", tmp_path / kind)
        install(tmp_path / kind, tmp_path / "site")
    options = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}, "cwd": tmp_path}
    subprocess.run([sys.executable, "-m", "pytest", "-q", "agent", "game"], check=True, **options)
    answer = subprocess.check_output([*PLYGROUND, "move", "my-game", "my-bot:playouts=50", "--moves", "0 1"], **options)
    assert answer == b"2\n"


def test_a_wheel_built_from_the_sdist_plays_with_its_models(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    # Without `site`, the editable install is out of reach, and the libraries are still there.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    arguments = [sys.executable, "-S", "-m", "plyground.tui", "move", "coin", "alphazero", "--moves", "2"]
    assert subprocess.check_output(arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}).startswith(b"1\n")
