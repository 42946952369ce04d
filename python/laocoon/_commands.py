"""Passes a function's keywords to the library as its command's options, whose defaults, checks and help they have."""

from __future__ import annotations

import inspect
import os
import textwrap
import typing
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._classifiers import Fitted, Unfitted, by_name, fitted, is_classifier
from ._data import Held, Path, inputs_of
from ._results import Model

if TYPE_CHECKING:
    from ._core import Keyword

Function = TypeVar("Function", bound=Callable[..., Any])

CLUSTER_HELP = "A Dask client, a scheduler's address, or True for a local cluster [default: this process]"
THREADS: Keyword = {"name": "threads", "help": "Threads to use [default: every core]", "default": None, "choices": []}

# Keywords whose text may be given as a number.
TEXTS = {"baseline_rows", "batch", "channel", "chip", "label", "sheet", "split_by", "top"}
# Keywords that take several words, in a list or with commas between them.
WORDS = {"clean", "ignore", "keep", "model", "preprocess", "trojan"}
# Keywords that take a dictionary.
PAIRS = {"class_weight", "grid", "set"}


class Call(NamedTuple):
    inputs: list[str | Held]
    golden: list[str | Held]
    baseline: list[str | Held]
    model: Path | _core.Output | Fitted | None
    keywords: dict[str, Any]
    workers: tuple[Callable[[bytes, int], list[bytes]], int] | None
    threads: int | None
    classifiers: dict[str, Unfitted]


@cache
def options_of(command: str) -> dict[str, Keyword]:
    return {keyword["name"]: keyword for keyword in (*_core.options(command), THREADS)}


def run(
    command: str, arguments: Mapping[str, Any], data: str = "", *, model: str = "", references: bool = False
) -> _core.Output:
    """Runs a command with a function's `locals()`.

    `data` names the argument that holds its inputs, and `model` the one that takes a trained model. With `references`,
    `golden` and `baseline` take data too.
    """
    keywords = dict(arguments)
    keywords |= keywords.pop("options", {})
    cluster = keywords.pop("cluster", None)
    threads = keywords.pop("threads", None)
    trained = keywords.pop(model, None)
    inputs = inputs_of(data, keywords.pop(data, None))
    golden = inputs_of("golden", keywords.pop("golden")) if references else []
    baseline = inputs_of("baseline", keywords.pop("baseline")) if references else []
    known = options_of(command)
    if unknown := [name for name in keywords if name not in known]:
        raise TypeError(f"`{command}` got an unexpected keyword argument {unknown[0]!r}")
    classifiers: dict[str, Unfitted] = {}
    keywords |= {name: by_name(keywords[name], classifiers) for name in ("model", "evaluator") if name in keywords}
    options = {name: _plain(known[name], value) for name, value in keywords.items() if value is not None}
    if isinstance(trained, Model):
        trained = trained._output
    elif is_classifier(trained):
        trained = fitted(trained)
    if cluster:
        from .dask import _workers
    with _workers(cluster) if cluster else nullcontext() as workers:
        return _core.run(command, Call(inputs, golden, baseline, trained, options, workers, threads, classifiers))


def spelt(value: Any) -> str:
    """A value as it would be typed."""
    if isinstance(value, os.PathLike | str):
        return str(os.fspath(value))
    if isinstance(value, Iterable):
        return ",".join(map(spelt, value))
    return "none" if value is None else str(value)


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _scalar(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def _plain(keyword: Keyword, value: Any) -> Any:
    """A keyword's value in the one form that the library reads."""
    name = keyword["name"]
    if isinstance(keyword["default"], bool):
        return bool(value)
    if isinstance(keyword["default"], list):
        return _plain_list(name, value)
    if not _is_several(value):
        return spelt(value) if name in TEXTS else _scalar(value)
    if name == "grid":
        return "x".join(map(spelt, value))
    if name == "trojan_at":
        return tuple(map(_scalar, value))
    advice = "; give an array its labels with Readings(array, label=...)" if name == "label" else ""
    raise TypeError(f"`{name}` takes one value{advice}")


def _plain_list(name: str, value: Any) -> list[Any]:
    if name in WORDS:
        return [word for word in spelt(value).split(",") if word]
    if name not in PAIRS:
        return [_scalar(item) for item in (value if _is_several(value) else [value])]
    if not isinstance(value, Mapping):
        raise TypeError(f"`{name}` takes a dictionary")
    converted = _scalar if name == "class_weight" else spelt
    return [(str(key), converted(item)) for key, item in value.items()]


def documented(command: str) -> Callable[[Function], Function]:
    """Spells a function's shared keywords out in its signature, and adds the command's help for each keyword."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, shared = signature.parameters.values()
        for name, kind in typing.get_args(shared.annotation)[0].__annotations__.items():
            own.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=False if kind is bool else None))
        # Spelt out, the types would bury the names. Type checkers read them from the source.
        own = [parameter.replace(annotation=parameter.empty) for parameter in own]
        helps = {name: _help(option) for name, option in options_of(command).items()} | {"cluster": CLUSTER_HELP}
        indented = textwrap.TextWrapper(100, initial_indent="    ", subsequent_indent="    ").fill
        keywords = (parameter.name for parameter in own if parameter.kind is parameter.KEYWORD_ONLY)
        entries = (f"{name}\n{indented(helps[name])}" for name in keywords if name in helps)
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Keywords", "--------", *entries])
        function.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
        function.__module__ = "laocoon"
        return function

    return decorate


def _help(keyword: Keyword) -> str:
    text = keyword["help"]
    if keyword["choices"]:
        text += f" [one of: {', '.join(keyword['choices'])}]"
    default = keyword["default"]
    if default is not None and default is not False and default != []:
        text += f" [default: {spelt(default)}]"
    return text
