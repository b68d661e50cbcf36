"""Finding classes by name: through entry points, as the built-ins are too, or in a `.py` file."""

import hashlib
import importlib.util
import inspect
import sys
import traceback
from collections import defaultdict
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from plyground.games.errors import UserError, suggest
from plyground.games.home import located


class SettingInfo(NamedTuple):
    name: str
    default: Any
    description: str


class Listing(NamedTuple):
    name: str
    package: str
    summary: str = ""
    settings: tuple[SettingInfo, ...] = ()
    training: tuple[SettingInfo, ...] = ()
    error: str | None = None


class Registry:
    """The plugins of one entry-point group. Nothing is imported until it is asked for by name."""

    def __init__(self, kind: str, group: str) -> None:
        self.kind = kind
        self.group = group

    @cached_property
    def _claims(self) -> dict[str, list[EntryPoint]]:
        claims: dict[str, dict[str, EntryPoint]] = defaultdict(dict)
        for entry in sorted(entry_points(group=self.group), key=lambda entry: entry.name):
            claims[entry.name][entry.value] = entry  # the same class twice is one claim
        return {name: list(entries.values()) for name, entries in claims.items()}

    def names(self) -> list[str]:
        return list(self._claims)

    def is_built_in(self, name: str) -> bool:
        return [_package(entry) for entry in self._claims.get(self._spelling(name), ())] == ["plyground"]

    def name_of(self, plugin: type) -> str | None:
        """The name under which a class is registered."""
        for name, entries in self._claims.items():
            module = sys.modules.get(entries[0].module)
            if module and getattr(module, entries[0].attr, None) is plugin:
                return name
        return None

    def entry(self, name: str) -> EntryPoint:
        entries = self._claims.get(self._spelling(name))
        if not entries:
            raise UserError(f"There is no {self.kind} named {name!r}. {suggest(name, self._claims)}")
        if len(entries) > 1:
            packages = " and ".join(sorted(map(_package, entries)))
            raise UserError(f"The packages {packages} both claim the {self.kind} {name!r}. Uninstall one.")
        return entries[0]

    def load(self, name: str) -> Any:
        entry = self.entry(name)
        try:
            return entry.load()
        except (Exception, SystemExit) as error:
            raise UserError(
                f"The {self.kind} {name!r} of the package {_package(entry)} failed to load: {describe(error)}"
            ) from error

    def listing(self, name: str) -> Listing:
        """What `list` shows of one plugin. A broken one gives its error and harms no other."""
        package = ", ".join(map(_package, self._claims[name]))
        try:
            plugin = self.load(name)
        except UserError as error:
            return Listing(name, package, error=str(error))
        summary = (inspect.getdoc(plugin) or "").partition("\n")[0]
        settings, training = (_settings(getattr(plugin, model, None)) for model in ("Settings", "Training"))
        return Listing(name, package, summary, settings, training)

    def _spelling(self, name: str) -> str:
        return name if name in self._claims else name.lower().replace("_", "-")


def _settings(model: Any) -> tuple[SettingInfo, ...]:
    return tuple(
        SettingInfo(key, None if field.is_required() else field.default, field.description or "")
        for key, field in getattr(model, "model_fields", {}).items()
    )


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def import_file(path: Path) -> ModuleType:
    """Run a user's file as a module. Its name comes from its path and text, so no two files clash."""
    path = located(path).resolve()
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    name = "plyground_file_" + hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:16]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # for its helpers; last, so that it shadows nothing
        try:
            # From the text, not a .pyc: those miss an edit of equal length within the same second.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(path)]
            where = f" at line {lines[-1]}" if lines else ""
            raise UserError(f"{path} failed to load{where}: {describe(error)}") from error
    return sys.modules[name]


def classes_with(module: ModuleType, method: str) -> list[type]:
    """The classes with `method` that a module defines itself, less those that are only another's base."""
    found = {
        value: None
        for value in vars(module).values()
        if inspect.isclass(value) and value.__module__ == module.__name__ and hasattr(value, method)
    }
    return [cls for cls in found if not any(cls in other.__mro__[1:] for other in found)]


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module
