"""Specs: `NAME[:key=value,...]`, the text that names a game or an agent together with its settings."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from plyground.games.errors import UserError, suggest

MAX_SPEC_LENGTH = 10_000

# A value is bare, or quoted with ' or "; inside quotes, a doubled quote stands for itself.
_OPTION = re.compile(r"""\s*([\w-]+)\s*=\s*("(?:[^"]|"")*"|'(?:[^']|'')*'|(?!["'\s])[^,]*)\s*(?:,|$)""")

Model = TypeVar("Model", bound=BaseModel)


class Settings(BaseModel):
    """A base for settings: unknown keys are errors, and `list` shows each field's docstring."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


class Spec(NamedTuple):
    name: str
    options: Mapping[str, Any] = {}

    @classmethod
    def parse(cls, text: "str | Spec") -> "Spec":
        if isinstance(text, Spec):
            return text
        if len(text) > MAX_SPEC_LENGTH:
            raise UserError(f"A spec may hold {MAX_SPEC_LENGTH:,} characters; this one has {len(text):,}.")
        name, _, rest = text.strip().partition(":")
        options: dict[str, str] = {}
        while rest:
            match = _OPTION.match(rest)
            if not match:
                raise UserError(
                    f"Cannot read {rest!r} in the spec {text!r}. "
                    "Write NAME:key=value,key=value, and quote a value that holds a comma."
                )
            key = match[1].replace("-", "_")
            if key in options:
                raise UserError(f"The spec {text!r} sets {key!r} twice.")
            options[key] = _unquote(match[2].strip())
            rest = rest[match.end() :]
        return cls(name.strip(), options)

    def __str__(self) -> str:
        options = ",".join(f"{key}={_quote(value)}" for key, value in self.options.items())
        return f"{self.name}:{options}" if options else self.name

    def without(self, *keys: str) -> "Spec":
        return Spec(self.name, {key: value for key, value in self.options.items() if key not in keys})

    def validate(self, model: type[Model]) -> Model:
        """The options as settings, or an error that names the one at fault."""
        if model.model_config.get("extra") != "allow":
            for key in self.options:
                if key not in model.model_fields:
                    raise UserError(f"{self.name} has no setting {key!r}. {suggest(key, model.model_fields)}")
        try:
            return model.model_validate(self.options)
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, problem["loc"][:1]))
            given = f"{key}={self.options[key]}" if key in self.options else key
            reason = problem["msg"].removeprefix("Value error, ")
            raise UserError(f"Bad setting {given} for {self.name}: {reason}.".replace("  ", " ")) from None


def changed_settings(settings: BaseModel | None) -> dict[str, Any]:
    """The settings that differ from their defaults."""
    return settings.model_dump(mode="json", exclude_defaults=True) if settings else {}


def _unquote(value: str) -> str:
    quote = value[:1]
    return value[1:-1].replace(quote * 2, quote) if quote in ("'", '"') else value


def _quote(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return '"' + text.replace('"', '""') + '"' if re.search(r"""[,"'\s]""", text) else text
