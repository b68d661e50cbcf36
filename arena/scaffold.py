"""`new`: a small package that registers one agent or one game."""

import re
from pathlib import Path
from string import Template

from plyground.agents import AGENTS
from plyground.games import GAMES, UserError
from plyground.games.errors import suggest

TEMPLATES = Path(__file__).parent / "templates"
REGISTRIES = {"agent": AGENTS, "game": GAMES}


def new_plugin(kind: str, name: str, folder: Path | None = None) -> tuple[str, Path]:
    """Write the package, by default into a folder of its name. Returns its registered name and its source file."""
    if kind not in REGISTRIES:
        raise UserError(f"Cannot make a new {kind!r}. {suggest(kind, REGISTRIES)}")
    name = name.lower().replace("_", "-")
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name) or len(name) > 60:
        raise UserError(f"{name!r} cannot be a name. Use up to 60 letters, digits and hyphens, such as my-{kind}.")
    if name in (*REGISTRIES[kind].names(), "gym", "ugi"):
        raise UserError(f"The name {name!r} is taken. Choose another.")
    folder = folder or Path(name)
    module = "plyground_" + name.replace("-", "_")  # a bare name could shadow another package
    fields = {"kind": kind, "name": name, "module": module, "cls": name.title().replace("-", "") + kind.title()}
    files = {f"{module}.py": f"{kind}.py", f"test_{module}.py": f"test_{kind}.py", "pyproject.toml": "pyproject.toml"}
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UserError(f"{folder} is not empty, so nothing was written.")
        folder.mkdir(parents=True, exist_ok=True)
        for target, template in files.items():
            (folder / target).write_text(Template((TEMPLATES / f"{template}.txt").read_text()).substitute(fields))
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from error
    return name, folder / f"{module}.py"
