"""Replace a file in one step, so that a kill, a full disk or a power cut leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_DRAFTS = ".plyground-draft-"


@contextmanager
def replacing(path: Path, *, through_links: bool = False) -> Iterator[Path]:
    """A draft to write, which takes the file's place only once it is whole. Its permissions stay."""
    target = path.resolve() if through_links and path.is_file() else path
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=_DRAFTS) as folder:
        yield (draft := Path(folder) / path.name)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # there is no old file, or its disk has no permissions
            shutil.copymode(target, draft)
        draft.replace(target)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def drop_drafts(folder: Path) -> None:
    """Delete what killed writers have left in a folder that is now the caller's alone."""
    for drafts in folder.glob(f"{_DRAFTS}*"):
        shutil.rmtree(drafts)
