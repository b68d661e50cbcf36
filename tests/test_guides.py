"""The guides' code and commands are run as a reader would, in an empty folder."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from plyground.tui.cli import app

DOCS = Path(__file__).parent.parent / "docs"
SHORTER = {"--minutes 3": "--iterations 2 --workers 1", "--games 100": "--games 2", "=400": "=20"}


@pytest.mark.parametrize("guide", ["your-game.md", "your-agent.md", "python.md"])
def test_a_guide_works_as_written(guide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(python|sh)\n(.*?)```", (DOCS / guide).read_text(), re.DOTALL)
    assert len(blocks) >= 3
    for language, code in blocks:
        if language == "sh":
            for long, short in SHORTER.items():
                code = code.replace(long, short)
            for _, command, *arguments in map(shlex.split, code.splitlines()):
                if command == "play":  # the UI has tests of its own; here, its game and agent must load
                    command = "move"
                workers = ["--workers", "1"] if command == "tournament" else []
                assert not app([command, *arguments, *workers], standalone_mode=False)  # the exit status
        elif named := re.match(r"# (\w+\.py)", code):
            Path(named[1]).write_text(code)
        else:
            Path("script.py").write_text(code)
            runpy.run_path("script.py")


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*DOCS.glob("*.md"), DOCS.parent / "README.md"]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
