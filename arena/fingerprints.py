"""Hashes of the files behind a bot or a game, so that a changed one never inherits a rating."""

import ast
import hashlib
import inspect
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from plyground.agents import AGENTS, Agent, agent_identity
from plyground.arena.clocks import NO_CLOCK, TimeControl
from plyground.arena.records import Pool
from plyground.games import GAMES, Game, Spec, game_key
from plyground.games.home import located


def pool_of(game: Game, control: TimeControl = NO_CLOCK) -> Pool:
    built_in = GAMES.is_built_in(GAMES.name_of(type(game)) or "")
    return Pool(game_key(game), "" if built_in else source_hash(Path(inspect.getfile(type(game)))), str(control))


def identify(spec: str | Spec, agent: Agent) -> str:
    """The identity of an agent that was loaded in this process from `spec`."""
    name, identity = Spec.parse(spec).name, agent_identity(spec, agent)
    if AGENTS.is_built_in(name):
        return identity
    source = Path(name if name.endswith(".py") else inspect.getfile(type(agent)))
    return extended(identity, source_hash(located(source)))


def extended(identity: str, part: str) -> str:
    return json.dumps([*json.loads(identity), part])


def source_hash(path: Path) -> str:
    return files_hash(source_files(path))


def source_files(path: Path) -> list[Path]:
    """A Python file, and the files beside it that it imports, however indirectly."""
    files = [path.resolve()]
    for file in files:
        files.extend(sorted(set(_imported_files(file, files[0].parent)) - set(files)))
    return files


def folder_files(folder: Path) -> Iterator[Path]:
    """A bot's folder, less what running the bot may leave there."""
    return (
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and file.suffix not in (".log", ".pyc", ".nbi", ".nbc")
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


@cache
def product_hash() -> str:
    """Covers plyground's own code and models, as far as they bear on a game."""
    folders = (Path(inspect.getfile(part)).parent for part in (Game, Agent, Pool))
    files = (file for folder in folders for file in sorted(folder.rglob("*")))
    return files_hash(file for file in files if file.suffix in (".py", ".safetensors"))


def files_hash(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:16]


def _imported_files(file: Path, root: Path) -> Iterator[Path]:
    try:
        nodes = ast.walk(ast.parse(file.read_bytes()))
    except (SyntaxError, ValueError):  # it cannot be imported either
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules = [node.module or "", *(f"{node.module or ''}.{alias.name}" for alias in node.names)]
        else:
            continue
        # A package may name its own modules in full, and so from one folder up.
        folders = [root, file.parent, *([root.parent] if (root / "__init__.py").is_file() else [])]
        for stem in (folder.joinpath(*module.split(".")) for folder in folders for module in modules if module):
            yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))
