"""The folder of a training run. Whatever stops the run, the folder holds a whole model and can be resumed."""

import fcntl
import json
import os
import shlex
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np

from plyground.agents.models import MODEL_FILE, Metadata, Model, read_model, save_model
from plyground.agents.trainer import Diverged, Trainer
from plyground.games import Spec, UserError
from plyground.games.files import drop_drafts, write_whole

STATE_FILE = "resume.safetensors"
METRICS_FILE = "metrics.jsonl"
CHECKPOINTS = "checkpoints"
MOST_CHECKPOINTS = 16


class RunFolder:
    """A context that holds the folder for one run alone."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __enter__(self) -> Self:
        self.path.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise UserError(f"Another run is training in {self.path}.") from None
        drop_drafts(self.path)
        drop_drafts(self.path / CHECKPOINTS)
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        os.close(self._lock)

    def begin(self, wanted: Metadata, trainer: Trainer) -> Metadata:
        """Resume the run that is here, if it is the one wanted. Returns how far it had come."""
        if not (self.path / STATE_FILE).exists():
            if taken := [name for name in (MODEL_FILE, "model.json", METRICS_FILE) if (self.path / name).exists()]:
                raise UserError(f"{self.path} holds {taken[0]}, but no run to resume. Choose another --out.")
            self._save_state(wanted, trainer)  # from now on, the folder is this run's
            return wanted
        saved = read_model(self.path / STATE_FILE)
        was, now = (_identity(metadata) for metadata in (saved.metadata, wanted))
        if changed := [key for key in now if key in was and was[key] != now[key]]:
            raise UserError(
                f"{self.path} holds another run: its {changed[0]} is {was[changed[0]]}, not {now[changed[0]]}. "
                "Repeat its settings to resume it, or choose another --out."
            )
        trainer.restore(saved.arrays)
        self._forget_after(saved.metadata.iterations)
        return saved.metadata.model_copy(update={"command": wanted.command})

    def record(self, row: dict[str, Any]) -> None:
        with (self.path / METRICS_FILE).open("a") as file:
            file.write(json.dumps(row) + "\n")

    def save(self, metadata: Metadata, trainer: Trainer) -> None:
        model = _finite_model(metadata, trainer)
        self._save_state(metadata, trainer)
        save_model(self.path / MODEL_FILE, model)
        readable = metadata.model_dump_json(indent=2, exclude={"checksum"})
        write_whole(self.path / "model.json", f"{readable}\n".encode())

    def keep_checkpoint(self, metadata: Metadata, trainer: Trainer) -> None:
        """Keep the model as it is now, to be rated later. The most crowded old one makes room."""
        save_model(self.path / CHECKPOINTS / f"{metadata.iterations}.safetensors", _finite_model(metadata, trainer))
        kept = checkpoints(self.path)
        if len(kept) > MOST_CHECKPOINTS:
            numbers = np.array([int(path.stem) for path in kept])
            kept[1 + int(np.argmin(numbers[2:] - numbers[:-2]))].unlink()

    def _save_state(self, metadata: Metadata, trainer: Trainer) -> None:
        save_model(self.path / STATE_FILE, Model(metadata, trainer.state()))

    def _forget_after(self, iterations: int) -> None:
        """Drop what a killed run recorded after its last save: that work is about to be done again."""
        rows = [row for row in read_metrics(self.path) if row["iteration"] <= iterations]
        write_whole(self.path / METRICS_FILE, "".join(json.dumps(row) + "\n" for row in rows).encode())
        for path in checkpoints(self.path):
            if int(path.stem) > iterations:
                path.unlink()


def as_begun(spec: Spec, folder: Path) -> Spec:
    """If this spec began the run in `folder`, the spec with every setting of that run: defaults may have changed."""
    if not (folder / STATE_FILE).is_file():
        return spec
    saved = read_model(folder / STATE_FILE, with_arrays=False).metadata
    if [Spec.parse(word).without("label") for word in shlex.split(saved.command)[3:4]] != [spec]:
        return spec
    return Spec(spec.name, {key: value for key, value in saved.settings.items() if key != "budget"})


def read_metrics(folder: Path) -> list[dict[str, Any]]:
    """A run's record, one row an iteration. A last line that a kill cut short is left out."""
    path = folder / METRICS_FILE
    try:
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1] if line.strip()]
    except FileNotFoundError:
        return []
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}") from error


def checkpoints(folder: Path) -> list[Path]:
    """A run's kept models, oldest first."""
    found = [path for path in (folder / CHECKPOINTS).glob("*.safetensors") if path.stem.isdecimal()]
    return sorted(found, key=lambda path: int(path.stem))


def _finite_model(metadata: Metadata, trainer: Trainer) -> Model:
    weights = trainer.weights()
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise Diverged("Training diverged: a weight is not a number. Try a lower learning_rate.")
    return Model(metadata, weights)


def _identity(metadata: Metadata) -> dict[str, Any]:
    return metadata.model_dump(include={"game", "agent", "seed"}) | metadata.settings
