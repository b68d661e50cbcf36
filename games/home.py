"""Where plyground keeps what a user makes."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """The folder for results and trained models: `PLYGROUND_HOME`, or the platform's data folder."""
    return Path(os.environ.get("PLYGROUND_HOME") or user_data_path("plyground")).expanduser()
