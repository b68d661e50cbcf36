"""Model files: safetensors weights with their metadata in the header, so that one file is a whole model."""

import hashlib
import re
import shlex
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from plyground.games import Game, UserError, game_key, game_spec
from plyground.games.files import write_whole
from plyground.games.home import home, located

FORMAT = 1
MODEL_FILE = "model.safetensors"
SHIPPED = Path(__file__).parent / "shipped"

Arrays: TypeAlias = dict[str, NDArray[Any]]


class MissingModel(UserError):
    """No trained model fits the game. The message gives the command that trains one."""


class Metadata(BaseModel):
    format: int = FORMAT
    game: str
    agent: str
    settings: dict[str, Any]
    """Every training setting."""
    seed: int
    command: str = ""
    networks: dict[str, Any] = {}
    """The shape of each network, by the name that starts its arrays' names."""
    iterations: int = 0
    episodes: int = 0
    moves: int = 0
    seconds: float = 0.0
    solved: bool | None = None
    checksum: str = ""


class Model(NamedTuple):
    metadata: Metadata
    arrays: Arrays


class ModelInfo(NamedTuple):
    folder: Path
    agent: str
    shipped: bool


def save_model(path: Path, model: Model) -> None:
    metadata = model.metadata.model_copy(update={"checksum": _checksum(model.arrays)})
    arrays = {name: np.asarray(array, order="C") for name, array in model.arrays.items()}
    write_whole(path, save(arrays, {"plyground": metadata.model_dump_json()}))


def read_model(path: Path, *, with_arrays: bool = True) -> Model:
    """The model in a file, or in a folder that `train` wrote."""
    path = located(path)
    path = path / MODEL_FILE if path.is_dir() else path
    if not path.is_file():
        raise UserError(f"There is no model at {path}.")
    try:
        with safe_open(path, "np") as file:
            header = (file.metadata() or {})["plyground"]
            if (version := _Versioned.model_validate_json(header).format) > FORMAT:
                raise UserError(f"{path} has model format {version}, from a later plyground. Please upgrade.")
            metadata = Metadata.model_validate_json(header)
            arrays = {name: file.get_tensor(name) for name in (file.keys() if with_arrays else ())}
    except (SafetensorError, KeyError, ValidationError, TypeError, OSError) as error:
        raise UserError(f"{path} is damaged, or is not a plyground model.") from error
    if with_arrays and _checksum(arrays) != metadata.checksum:
        raise UserError(f"{path} is damaged: its weights do not match their checksum.")
    return Model(metadata, arrays)


def load_model(game: Game, path: Path | None, agent: str, *also: str) -> Model:
    """The model at `path`, else the one that `agent` has for this game. Those of `also` fit too."""
    if path is None:
        path = next((found.folder for found in find_models(game) if found.agent == agent), None)
    if path is None:
        command = ["plyground", "train", game_spec(game), agent, "--out", str(default_folder(game, agent))]
        raise MissingModel(f"{agent} has no model for {game_key(game)}. Train one:\n  {shlex.join(command)}")
    model = read_model(path)
    if model.metadata.game != game_key(game):
        raise UserError(f"The model {path} is for another game: {model.metadata.game}, not {game_key(game)}.")
    if model.metadata.agent not in (agent, *also):
        raise UserError(f"The model {path} is for the agent {model.metadata.agent}, not {agent}.")
    return model


def find_models(game: Game) -> list[ModelInfo]:
    """The shipped models for a game, then the user's own, newest first."""
    own = sorted((home() / "models").glob(f"*/{MODEL_FILE}"), key=lambda path: -path.stat().st_mtime)
    key, found = game_key(game), []
    for path in [*sorted(SHIPPED.glob(f"*/*/{MODEL_FILE}")), *own]:
        try:
            metadata = read_model(path, with_arrays=False).metadata
        except UserError:
            continue  # it gets its error when it is asked for by name
        if metadata.game == key:
            found.append(ModelInfo(path.parent, metadata.agent, path not in own))
    return found


def default_folder(game: Game, agent: str) -> Path:
    """An unused folder where `find_models` looks."""
    stem = re.sub(r"[^\w-]+", "-", f"{game_key(game)}-{agent}")
    folders = (home() / "models" / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    """Undoes `prefixed`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


class _Versioned(BaseModel):
    format: int


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()[:32]
