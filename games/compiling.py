"""How plyground uses Numba: one decorator, with a cache that notices edits in other files too."""

import hashlib
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime (`_nrt`), nothing can be allocated, and so passing arrays counts no references.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_LIBRARIES = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and works only in memory it is given."""
    return _cached(numba.njit, function, nogil=True, **_OPTIONS)  # type: ignore[no-any-return]


def helper(function: Function) -> Function:
    """Compile a function into the compiled functions that call it. Python cannot call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, **_OPTIONS}
    return numba.extending.register_jitable(**options)(function)  # type: ignore[no-any-return]


def allocating(function: Function) -> Function:
    """Compile a function that Python calls, and that may make arrays and lists."""
    return _cached(numba.njit, function)  # type: ignore[no-any-return]


@cache
def c_function(function: Callable[..., Any], signature: Any, uses: tuple[str, ...] = ()) -> Any:
    """Compile a function that can be called through its `address`. `uses` names modules that it closes over."""
    return _cached(lambda **options: numba.cfunc(signature, **options), function, *uses, error_model="numpy")


def _cached(decorator: Any, function: Callable[..., Any], *uses: str, **options: Any) -> Any:
    try:
        with _cache_folder(_fingerprint(function.__module__, *uses)):
            return decorator(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, so compile anew in each process
        return decorator(**options)(function)


@contextmanager
def _cache_folder(name: str) -> Iterator[None]:
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(chosen or user_cache_path("plyground")) / name)
    try:
        yield
    finally:
        numba.config.CACHE_DIR = chosen


@cache
def _fingerprint(*modules: str) -> str:
    """A hash of all that the modules' compiled code may have copied in: Numba checks its own file alone."""
    digest, pending, seen = hashlib.sha256(), list(modules), set(modules)
    while pending:
        module = sys.modules[pending.pop()]
        if (source := Path(getattr(module, "__file__", None) or "")).is_file():
            digest.update(source.read_bytes())
        for name, value in list(vars(module).items()):
            if name.isupper() and isinstance(value, int | float | tuple | np.dtype | np.ndarray):
                digest.update(repr(value.tolist() if isinstance(value, np.ndarray) else value).encode())
            origin = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
            if origin in sys.modules and origin not in seen and _may_hold_compiled_code(origin):
                seen.add(origin)
                pending.append(origin)
    return digest.hexdigest()[:16]


def _may_hold_compiled_code(module_name: str) -> bool:
    if module_name.partition(".")[0] in _LIBRARIES:
        return False
    values = vars(sys.modules[module_name]).values()
    names = (value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "") for value in values)
    return any(name == __name__ or str(name).startswith("numba") for name in names)


@cache
def _say_compiling() -> None:
    logging.getLogger("plyground").info("Compiling for this machine. Later runs start at once.")


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _say_compiling()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:run_pass", _CompileListener())
