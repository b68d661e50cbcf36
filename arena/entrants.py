"""Who takes part: from the specs, files and folders that a user typed to a list of named agents."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from plyground.agents import AGENTS
from plyground.arena.engines import OutsideEngine, engine_command
from plyground.arena.records import distinct_names, printable
from plyground.games import Spec, UserError

MAX_ENTRANTS = 1000
MAIN_FILES = ("bot.py", "agent.py", "main.py", "__init__.py")
NEARLY_BOTS = {".py", ".ipynb", ".zip", ".tar", ".tgz", ".rar", ".7z"}
"""Files that someone has probably handed in as a bot, and that must not be passed over in silence."""


class Entrant(NamedTuple):
    name: str
    spec: str
    """Without its label, and with a file's full path."""
    folder: Path | None = None
    """For a bot that is a whole folder. It runs there, and all that is there counts in its identity."""
    problem: str = ""
    """Why it cannot load, where that is plain without trying."""
    identity: str = ""
    """Known once it has loaded."""

    @property
    def built_in(self) -> bool:
        """Whether it can be trusted in the referee's process."""
        name = Spec.parse(self.spec).name
        return AGENTS.is_built_in(name) and name.lower() != "ugi"


def entrants_of(specs: Iterable[str | Path]) -> list[Entrant]:
    """A name that means nothing is the user's mistake, and raises. Nothing is imported yet."""
    found = [entrant for spec in specs for entrant in _entrants(str(spec))]
    if len(found) > MAX_ENTRANTS:
        raise UserError(f"A tournament may have {MAX_ENTRANTS:,} agents; this one has {len(found):,}.")
    names = distinct_names(printable(entrant.name) for entrant in found)
    return [entrant._replace(name=name) for entrant, name in zip(found, names, strict=True)]


def _entrants(text: str) -> Iterator[Entrant]:
    spec = Spec.parse(text)
    label, spec = str(spec.options.get("label", "")), spec.without("label")
    path = Path(spec.name).expanduser()
    if spec.name.lower() == "ugi":
        engine_command(spec.validate(OutsideEngine.Settings).cmd)
    elif spec.name.endswith(".py"):
        if not path.is_file():
            raise UserError(f"There is no file {path}.")
        spec = spec._replace(name=str(path.absolute()))
    elif spec.name and spec.name not in AGENTS.names() and len(spec.name) < 1000 and path.is_dir():
        if label or spec.options:
            raise UserError(f"The folder {path} takes no settings or label. Name a bot's file to give it some.")
        yield from _folder(path.absolute())
        return
    elif "/" in spec.name:
        raise UserError(f"There is no folder {path}. A bot is a .py file, or a program: ugi:cmd={path}.")
    else:
        AGENTS.entry(spec.name)
    yield Entrant(label or text.strip(), str(spec))


def _folder(folder: Path) -> list[Entrant]:
    """Each .py file is a bot, and so is each subfolder. Names that start with _ or . are passed over."""
    found = []
    for path in _visible(folder):
        if path.is_dir():
            found.append(_subfolder(path))
        elif path.suffix == ".py":
            found.append(Entrant(path.stem, str(path)))
        elif NEARLY_BOTS & {suffix.lower() for suffix in path.suffixes}:
            found.append(Entrant(path.name, "bot.py", problem="a bot must be a .py file or a folder"))
    if not found:
        raise UserError(f"The folder {folder} holds no bots: no .py files and no subfolders.")
    colon = "its path holds a colon, which in a spec starts the settings; rename it"
    return [entrant._replace(spec="bot.py", problem=colon) if ":" in entrant.spec else entrant for entrant in found]


def _subfolder(folder: Path) -> Entrant:
    inside, root = _visible(folder), folder
    if len(inside) == 1 and inside[0].is_dir():  # as unpacking an archive often leaves it
        inside, root = _visible(inside[0]), inside[0]
    files = [path for path in (*inside, root / "__init__.py") if path.suffix == ".py" and path.is_file()]
    choosers = [path for path in files if re.search(rb"\bdef\s+choose\s*\(", path.read_bytes())]
    usual = [root / name for name in (f"{root.name}.py", *MAIN_FILES) if root / name in files]
    mains = [path for path in usual if path in choosers][:1] or choosers or usual[:1]
    if len(mains) == 1:
        return Entrant(folder.name, str(mains[0]), root)
    names = " and ".join(path.name for path in mains)
    problem = (
        f"{names} each define `choose`; name the bot's own file bot.py" if mains else "no file in it defines `choose`"
    )
    return Entrant(folder.name, "bot.py", root, problem)


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith(("_", ".")))
    except OSError as error:
        raise UserError(f"Cannot read the folder {folder}: {error.strerror}.") from error
