import subprocess
import sys

import pytest

from plyground.arena.export import exporting
from plyground.arena.training import train
from plyground.games.files import replacing, write_whole


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    write_whole(path := tmp_path / "new" / "games.pgn", b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_bytes(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (file := tmp_path / "games.pgn").touch(0o600)
    (link := tmp_path / "latest.pgn").symlink_to(file)
    with exporting(link) as draft:
        draft.write_bytes(b"new")
    assert link.is_symlink() and file.read_bytes() == b"new" and file.stat().st_mode & 0o777 == 0o600


def test_a_save_does_not_overwrite_the_model_that_its_file_links_to(tmp_path):
    (kept := tmp_path / "kept.safetensors").write_bytes(b"old")
    (link := tmp_path / "model.safetensors").symlink_to(kept)
    write_whole(link, b"new")
    assert (kept.read_bytes(), link.read_bytes()) == (b"old", b"new")


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with replacing(path := tmp_path / "sample.json") as draft:
        draft.write_bytes(b"slow")
        write_whole(path, b"quick")
    assert path.read_bytes() == b"slow"


def test_a_run_clears_the_draft_of_a_killed_save(tmp_path):
    killed = (
        "import os, pathlib, sys, plyground.games.files as f\nwith f.replacing(pathlib.Path(sys.argv[1])): os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "run" / "resume.safetensors"], check=False)
    assert list(tmp_path.glob("run/.*"))
    train("coin", "reinforce", tmp_path / "run", iterations=1)
    assert not list(tmp_path.glob("run/.*"))
