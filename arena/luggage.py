"""The files that a run needs, packed for workers that do not share its disk.

A worker unpacks them under a root of its own, laid out as they were. Relative paths then work as they did, and
`located` finds the rest, so a job names its files in the same words wherever it runs.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from plyground.agents.models import MODEL_FILE, ModelInfo, find_models
from plyground.arena.engines import engine_command
from plyground.arena.entrants import Entrant
from plyground.arena.fingerprints import folder_files, source_files
from plyground.games import Spec, UserError, load_game
from plyground.games.home import ROOT_VARIABLE, copy_under, home

MOST_MEGABYTES = 512


class Luggage(NamedTuple):
    files: dict[Path, tuple[bytes, int]]
    """The contents and the mode of each, by its name in the run's specs."""
    folder: Path
    """The run's current folder."""
    home: Path

    def unpack(self, root: Path) -> tuple[Path, dict[str, str]]:
        """Returns the folder and the environment in which a process finds the files."""
        folder = copy_under(root, self.folder)
        folder.mkdir(parents=True)
        for name, (contents, mode) in self.files.items():
            path = folder / copy_under(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.resolve().is_relative_to(root.resolve()):
                raise UserError(f"{name} cannot be sent to a worker. Name it without `..`.")
            path.write_bytes(contents)
            path.chmod(mode | 0o600)
        return folder, {ROOT_VARIABLE: str(root), "PLYGROUND_HOME": str(copy_under(root, self.home))}


def pack(game: Spec, entrants: Iterable[Entrant] = ()) -> Luggage:
    # A learner that is given no model takes the first that it finds.
    defaults = {found.agent: found for found in reversed(find_models(load_game(game)))}.values()
    names = {*_named_files(game), *(name for each in entrants for name in _files_of(each, defaults))}
    paths = {name: name.expanduser() for name in names}
    sizes = {name: path.stat().st_size / 2**20 for name, path in paths.items()}
    if sum(sizes.values()) > MOST_MEGABYTES:
        raise UserError(
            f"A run may send {MOST_MEGABYTES} MB of files to a cluster, and this one has {sum(sizes.values()):,.0f}. "
            f"The largest is {max(sizes, key=sizes.__getitem__)}."
        )
    try:
        files = {name: (path.read_bytes(), path.stat().st_mode & 0o777) for name, path in paths.items()}
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}, to send it to the workers: {error.strerror}.") from error
    return Luggage(files, Path.cwd(), home().absolute())


def _files_of(entrant: Entrant, defaults: Iterable[ModelInfo]) -> Iterator[Path]:
    if entrant.problem:
        return
    yield from folder_files(entrant.folder) if entrant.folder else ()
    yield from _named_files(Spec.parse(entrant.spec))
    for folder, agent, shipped in defaults:
        may_need = agent in entrant.spec.lower().replace("_", "-") or not entrant.built_in  # a file may hold any
        if may_need and not shipped:
            yield folder.absolute() / MODEL_FILE


def _named_files(spec: Spec) -> Iterator[Path]:
    """A spec's own file, and those in its settings: a model, an engine, or the files of another spec."""
    names = [spec.name] if spec.name.endswith(".py") else []
    for key, value in spec.options.items():
        if key == "cmd" and spec.name.lower() == "ugi":
            program, *arguments = engine_command(value)
            names += arguments if Path(program).is_absolute() else [program, *arguments]
        else:
            names += [value, f"{value}/{MODEL_FILE}"]
            with suppress(UserError):
                yield from _named_files(Spec("", Spec.parse(value).options))
    for name in map(Path, names):
        with suppress(OSError, RuntimeError):  # too long for a path, or `~` before no user's name
            if name.expanduser().is_file():
                yield from _with_imports(name) if name.suffix == ".py" else [name]


def _with_imports(name: Path) -> Iterator[Path]:
    """A script and the modules beside it that it imports, named as the script is."""
    script, *modules = source_files(name.expanduser())
    yield name
    for module in modules:
        yield name.parent / (module.relative_to(script.parent) if script.parent in module.parents else module)
