import re
import subprocess
import sys

import psutil

from plyground.arena.store import Store
from tests.tui.driving import bot
from tests.tui.terminal import Terminal


def test_quitting_during_a_long_search_restores_the_terminal_and_leaves_no_process():
    with Terminal("play", "connect-four", "mcts:simulations=1000000000") as terminal:
        terminal.see("Your move")
        terminal.type("4")
        terminal.see("simulations ·")
        children = psutil.Process(terminal.process.pid).children(recursive=True)
        terminal.type("q")
        assert terminal.wait(20) == 0
        assert terminal.restored and b"Traceback" not in terminal.output
    alive = psutil.wait_procs(children, timeout=20)[1] if children else None
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


def test_a_two_worker_tournament_completes(tmp_path):
    with Terminal("play", "coin:pile=9") as terminal:
        terminal.see("wins by force")
        terminal.type("t")
        terminal.see("Entrants")
        terminal.type("\t\t4\t\t2\r")
        terminal.see("24/24 games, finished")
        workers = terminal.output
        terminal.type("q")
        assert terminal.wait(20) == 0 and b"Traceback" not in workers
    with Store() as store:
        assert store.count() == 24


def test_a_bot_that_prints_megabytes_leaves_the_screen_whole_and_no_color_has_none(tmp_path):
    body = "for fd in (1, 2):\n    os.write(fd, b'\\x1b[2Jnoise' * 120_000)\nprint('noise' * 200_000)\nreturn 0"
    with Terminal("play", "coin:pile=4", bot(tmp_path, body), NO_COLOR="1") as terminal:
        terminal.see("Your move")
        terminal.type("1")
        terminal.see("2 coins left")
        terminal.type("2")
        terminal.see("You win!")
        assert b"noise" not in terminal.output
        codes = {code for each in re.findall(rb"\x1b\[([0-9;]*)m", terminal.output) for code in each.split(b";")}
        assert codes <= {b"", b"0", b"1", b"2", b"3", b"4", b"7", b"39", b"49"}


def test_the_first_run_says_that_it_is_compiling(tmp_path):
    with Terminal(NUMBA_CACHE_DIR=str(tmp_path / "cold")) as terminal:
        terminal.see("Compiling")
        terminal.type("q")
        assert terminal.wait(20) == 0 and terminal.restored


def test_a_bad_spec_exits_with_2_and_a_message():
    with Terminal("play", "coin:pil=3") as terminal:
        assert terminal.wait(120) == 2 and terminal.restored
        assert b"Did you mean 'pile'?" in terminal.output and b"Traceback" not in terminal.output


def test_without_a_terminal_the_spec_is_still_checked():
    for arguments, message in ((["play", "coin", "rulle"], "Did you mean 'rule'?"), ([], "needs a terminal")):
        done = subprocess.run([sys.executable, "-m", "plyground.tui", *arguments], capture_output=True, text=True)
        assert done.returncode == 2 and message in done.stderr


def test_the_first_screen_imports_neither_numba_nor_torch():
    code = "import sys, plyground.tui.app; sys.exit('numba' in sys.modules or 'torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
