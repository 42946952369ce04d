"""Turns a function's keywords into its command's options, so that both have the same defaults, checks and help."""

from __future__ import annotations

import inspect
import os
import textwrap
import typing
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from ._data import Held, register
from ._results import Model

if TYPE_CHECKING:
    from ._core import CommandOption

Function = TypeVar("Function", bound=Callable[..., Any])

CLUSTER_HELP = "A Dask client, a scheduler's address, or True for a local cluster [default: this process]"


@cache
def options_of(command: str) -> dict[str, CommandOption]:
    """By keyword. Nothing is printed, so `--format` matters only to the file that `scan` writes."""
    unused = ["quiet"] if command == "scan" else ["quiet", "format"]
    options = (option for option in _core.options(command.split()) if option["flag"] not in unused)
    return {option["flag"].replace("-", "_"): option for option in options}


def run(command: str, arguments: Mapping[str, Any], *inputs: str, references: Iterable[str] = ()) -> _core.Output:
    """Runs a command with a function's `locals()`.

    `inputs` names its positional arguments, and `references` the keywords that also take data.
    """
    keywords = dict(arguments)
    keywords |= keywords.pop("options", {})
    cluster, threads = keywords.pop("cluster", None), keywords.pop("threads", None)
    held: dict[str, Held] = {}
    models: dict[str, _core.Output] = {}

    def converted(name: str, value: Any) -> Any:
        if isinstance(value, Model):
            models[f"<{name}>"] = value._output
            value = f"<{name}>"
        return register(name, value, held) if value is not None and name in (*inputs, *references) else value

    paths = [path for name in inputs for path in converted(name, keywords.pop(name)) or ()]
    words = command.split()
    for name, value in keywords.items():
        if name not in options_of(command):
            raise TypeError(f"`{command}` got an unexpected keyword argument {name!r}")
        words += _words(options_of(command)[name], converted(name, value))
    words += ["--", *paths]
    if not cluster:
        return _core.run(words, held, models, None, threads)
    from .dask import _workers

    with _workers(cluster) as workers:
        return _core.run(words, held, models, workers, threads)


def spelt(value: Any) -> str:
    """A value as it would be typed."""
    if isinstance(value, os.PathLike | str):
        return str(os.fspath(value))
    if isinstance(value, Iterable):
        return ",".join(map(spelt, value))
    return "none" if value is None else str(value)


def _words(option: CommandOption, value: Any) -> list[str]:
    flag, is_several = f"--{option['flag']}", isinstance(value, Iterable) and not isinstance(value, str)
    if value is None or option["value_name"] is None:
        return [flag] if value else []
    if option["choices"] == ["yes", "no"] and not isinstance(value, str):
        values = ["yes" if value else "no"]
    elif isinstance(value, Mapping):
        values = [f"{key}={spelt(item)}" for key, item in value.items()]
    elif is_several and option["repeats"]:
        values = [spelt(item) for item in value]
    elif is_several and option["value_name"] == "ROWSxCOLUMNS":
        values = ["x".join(map(spelt, value))]
    elif is_several and "," not in option["value_name"]:
        advice = "; give an array its labels with Readings(array, label=...)" if flag == "--label" else ""
        raise TypeError(f"`{option['flag'].replace('-', '_')}` takes one value{advice}")
    else:
        values = [spelt(value)]
    return [f"{flag}={text}" for text in values]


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


def _help(option: CommandOption) -> str:
    notes = {"one of": option["choices"] if option["choices"] != ["yes", "no"] else [], "default": option["default"]}
    return option["help"] + "".join(f" [{name}: {', '.join(values)}]" for name, values in notes.items() if values)
