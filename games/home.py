"""Where plyground keeps what a user makes, and where it finds the files that a user names."""

import os
from pathlib import Path

from platformdirs import user_data_path

ROOT_VARIABLE = "PLYGROUND_SENT_FILES"
"""Set on a cluster's worker, to the folder that holds its copies of the coordinator's files."""


def home() -> Path:
    """The folder for results and trained models: `PLYGROUND_HOME`, or the platform's data folder."""
    return Path(os.environ.get("PLYGROUND_HOME") or user_data_path("plyground")).expanduser()


def located(path: Path) -> Path:
    """The file that a user means: on a cluster's worker, the copy that was sent there."""
    root = os.environ.get(ROOT_VARIABLE)
    return copy if root and (copy := copy_under(Path(root), path)).exists() else path.expanduser()


def copy_under(root: Path, path: Path) -> Path:
    """A path's place among copies. A relative path needs no other, for the current folder is copied too."""
    return root / str(path).lstrip("/") if str(path).startswith(("/", "~")) else path
