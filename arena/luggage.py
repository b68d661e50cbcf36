"""The files that a run needs, packed for workers that do not share its disk.

A worker unpacks them under a root of its own, laid out as they were. Relative paths then work as they did, and
`located` finds the rest, so a job names its files in the same words wherever it runs.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeAlias

from plyground.agents.models import MODEL_FILE, ModelInfo, find_models
from plyground.arena.engines import engine_command
from plyground.arena.entrants import Entrant
from plyground.arena.fingerprints import folder_files, source_files
from plyground.games import Spec, UserError, load_game
from plyground.games.home import ROOT_VARIABLE, copy_under, home

MOST_MEGABYTES = 512

Sources: TypeAlias = Iterator[tuple[Path, Path]]
"""Files, each by its name in the run's specs and by where it is here."""


class Packed(NamedTuple):
    contents: bytes
    mode: int
    modified: float
    """Of a user's models, the newest is the default."""


class Luggage(NamedTuple):
    files: dict[Path, Packed]
    """By their names in the run's specs."""
    folder: Path
    """The run's current folder."""
    home: Path

    def unpack(self, root: Path) -> tuple[Path, dict[str, str]]:
        """Returns the folder and the environment in which a process finds the files."""
        folder = copy_under(root, self.folder)
        folder.mkdir(parents=True)
        for name, (contents, mode, modified) in self.files.items():
            path = folder / copy_under(root, name)
            if not path.resolve().is_relative_to(root.resolve()):
                raise UserError(f"{name} cannot be sent to a worker. Name it without `..`.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
            path.chmod(mode | 0o600)
            os.utime(path, (modified, modified))
        return folder, {ROOT_VARIABLE: str(root), "PLYGROUND_HOME": str(copy_under(root, self.home))}


def pack(game: Spec, entrants: Iterable[Entrant] = ()) -> Luggage:
    # A learner that is given no model takes the first that it finds.
    defaults = {found.agent: found for found in reversed(find_models(load_game(game)))}.values()
    try:
        paths = dict(chain(_named_files(game), *(_files_of(entrant, defaults) for entrant in entrants)))
        facts = {name: path.stat() for name, path in paths.items()}
        if (megabytes := sum(fact.st_size for fact in facts.values()) / 2**20) > MOST_MEGABYTES:
            raise UserError(
                f"A run may send {MOST_MEGABYTES} MB of files to a cluster, and this one has {megabytes:,.0f}. "
                f"The largest is {max(facts, key=lambda name: facts[name].st_size)}."
            )
        files = {name: Packed(paths[name].read_bytes(), it.st_mode & 0o777, it.st_mtime) for name, it in facts.items()}
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}, to send it to the workers: {error.strerror}.") from error
    return Luggage(files, Path.cwd(), home().absolute())


def _files_of(entrant: Entrant, defaults: Iterable[ModelInfo]) -> Sources:
    if entrant.problem:
        return
    spec = Spec.parse(entrant.spec)
    yield from _named_files(spec)
    paths = list(folder_files(entrant.folder)) if entrant.folder else []
    for folder, agent, shipped in defaults if spec.name.lower() != "ugi" and "model=" not in entrant.spec else ():
        may_load = agent in entrant.spec.lower().replace("_", "-") or not entrant.built_in  # a bot may wrap any
        paths += [folder.absolute() / MODEL_FILE] if may_load and not shipped else []
    yield from zip(paths, paths, strict=True)


def _named_files(spec: Spec) -> Sources:
    """A spec's own file, and those in its settings: a model, an engine, or the files of another spec."""
    names, is_engine = [spec.name] if spec.name.endswith(".py") else [], spec.name.lower() == "ugi"
    for key, value in spec.options.items():
        if is_engine and key == "cmd":
            program, *arguments = engine_command(value)
            names += arguments if Path(program).is_absolute() else [program, *arguments]
        else:
            names += [value, f"{value}/{MODEL_FILE}"]
            with suppress(UserError):
                yield from _named_files(Spec("", Spec.parse(f":{value}" if is_engine else value).options))
    for name in map(Path, filter(_is_file, names)):
        yield name, name.expanduser()
        if name.suffix == ".py":
            yield from _modules_of(name)


def _is_file(text: str) -> bool:
    try:
        return Path(text).expanduser().is_file()
    except (OSError, RuntimeError):  # too long for a path, or `~` before no user's name
        return False


def _modules_of(name: Path) -> Sources:
    """The modules beside a script that it imports, and all of any package among them."""
    script, *modules = source_files(name.expanduser())
    for module in modules:
        relative = Path(os.path.relpath(module, script.parent))
        is_in_package = len(relative.parts) > 1 and relative.parts[0] != ".."
        for path in (script.parent / relative.parts[0]).rglob("*.py") if is_in_package else [module]:
            yield name.parent / os.path.relpath(path, script.parent), path
