"""What the functions return."""

from __future__ import annotations

import html
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

import numpy as np
import pandas as pd

from . import _core, _plots
from ._data import Path, Traces, frame_of_rows, traces_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Verdict = Literal["suspect", "clear", "inconclusive"]


class Record(dict[str, Any]):
    """A dictionary whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]


class Result:
    """A command's result. The fields of its `--format json` are attributes, and `print` shows its text.

    In Jupyter it shows its report. If it made or read rows, it can be the next function's input.
    """

    # What a pickle keeps, in place of the extension module's object.
    _KEPT: ClassVar[tuple[str, ...]] = (
        "notes",
        "figures",
        "_fields",
        "_text",
        "_page",
        "_frame",
        "_made_rows",
        "_model",
    )

    def __init__(self, output: _core.Output) -> None:
        self._output = output

    @cached_property
    def notes(self) -> list[str]:
        """What the command line would print beside the result."""
        return self._output.notes

    def to_dict(self) -> Record:
        """What `--format json` prints."""
        return self._fields

    def to_frame(self) -> pd.DataFrame:
        """The rows that the command made or read, or else the table of `--format csv`."""
        return self._frame.copy()

    def to_html(self) -> str:
        """The report, as one page that works offline."""
        return self._page

    def save_report(self, path: Path) -> None:
        _core.Output.save(path, self._page.encode())

    @cached_property
    def figures(self) -> list[Record]:
        """The report's charts and maps, each with its `heading` and `caption`."""
        return self._output.figures(Record)

    def plot(self, which: int | str | None = None, *, ax: Axes | None = None) -> Figure:
        """Draws `figures` with Matplotlib: all, the one at a place, or those whose heading or caption has this text.

        On `ax`, it draws the first of them.
        """
        if isinstance(which, int):
            chosen = [self.figures[which]]
        else:
            chosen = [figure for figure in self.figures if (which or "") in f"{figure.heading}: {figure.caption}"]
        if not chosen:
            raise _core.Error("this result has no figure" + (f" with `{which}` in its title" if which else ""))
        return _plots.plot(chosen if ax is None else chosen[:1], ax)

    def _details(self, name: str) -> pd.DataFrame | None:
        return None if (rows := self._output.rows(name)) is None else frame_of_rows(*rows)

    def to_model(self) -> Model:
        """The model that `select` or `harden` wrote to its `output`, or made of your classifier."""
        if self._model is None:
            raise _core.Error("this result holds no model")
        return self._model

    @cached_property
    def _fields(self) -> Record:
        return self._output.fields(Record)

    @cached_property
    def _text(self) -> str:
        return self._output.render("text")

    @cached_property
    def _page(self) -> str:
        return self._output.render("html")

    @cached_property
    def _made_rows(self) -> pd.DataFrame | None:
        return None if (rows := self._output.rows()) is None else frame_of_rows(*rows)

    @cached_property
    def _frame(self) -> pd.DataFrame:
        if self._made_rows is not None:
            return self._made_rows
        columns = self._output.columns()
        frame = pd.DataFrame({place: _whole_if_possible(cells) for place, (_, cells) in enumerate(columns)})
        return frame.set_axis([name for name, _ in columns], axis="columns")

    @cached_property
    def _model(self) -> Model | None:
        return None if (output := self._output.model()) is None else Model(output)

    def _as_input(self) -> pd.DataFrame | Traces:
        return self._frame

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._fields[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self._fields]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._KEPT}

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        style = "width: 100%; height: 40em; border: 0; resize: vertical; overflow: auto"
        return f'<iframe sandbox title="laocoon report" style="{style}" srcdoc="{html.escape(self._page)}"></iframe>'


def _whole_if_possible(cells: Any) -> Any:
    is_whole = isinstance(cells, np.ndarray) and np.all((np.abs(cells) < 2**53) & (cells == np.round(cells)))
    return cells.astype(np.int64) if is_whole else cells


class Evaluation(Result):
    """How models did on rows that they were not trained on."""

    _KEPT = (*Result._KEPT, "predictions")

    models: list[Record]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """For each `model` and tested `row`: its `split`, `label`, what was `predicted`, and the Trojan `score`."""
        return cast(pd.DataFrame, self._details("predictions")).astype({"split": int, "row": int})


class Judgement(Result):
    """A result with a verdict."""

    _KEPT = (*Result._KEPT, "verdict")

    @cached_property
    def verdict(self) -> Verdict:
        """What the command line's exit status stands for."""
        return cast(Verdict, self._output.verdict)


class Screening(Judgement):
    """Verdicts on a lot and its chips."""

    _KEPT = (*Judgement._KEPT, "die_maps", "difference_curves")

    lot: Record
    chips: list[Record]
    warnings: list[str]

    @property
    def suspects(self) -> list[str]:
        """The ids of the suspect chips."""
        return [chip.id for chip in self.chips if chip.verdict == "suspect"]

    @cached_property
    def die_maps(self) -> pd.DataFrame | None:
        """From rings: the `value` of each `ring` of each suspect `chip`, with its `x`, `y`, `meaning` and `unit`."""
        return self._details("die_maps")

    @cached_property
    def difference_curves(self) -> pd.DataFrame | None:
        """From traces: at each `sample`, a `chip`'s `mean`, the `reference`, their `difference` and its `t`."""
        return self._details("difference_curves")


class Scan(Judgement):
    """The verdict on a design and its `findings`, or on several `designs`."""

    _KEPT = (*Judgement._KEPT, "_iccad", "_sarif")

    findings: list[Record]
    designs: list[Record]
    errors: list[Record]

    def to_iccad(self) -> str:
        """The ICCAD 2025 contest's list of gates."""
        return self._iccad

    def to_sarif(self) -> str:
        return self._sarif

    @cached_property
    def _iccad(self) -> str:
        return self._output.render("iccad")

    @cached_property
    def _sarif(self) -> str:
        return self._output.render("sarif")


class SimulatedTraces(Result):
    """Simulated traces, and what was put in them. As an input it stands for its lot."""

    _KEPT = (*Result._KEPT, "lot", "golden")

    infected: list[str]

    @cached_property
    def lot(self) -> Traces:
        return cast(Traces, self._traces(golden=False))

    @cached_property
    def golden(self) -> Traces | None:
        """Further chips, all clean."""
        return self._traces(golden=True)

    def _traces(self, golden: bool) -> Traces | None:
        return None if (traces := self._output.traces(golden)) is None else traces_of(*traces)

    def _as_input(self) -> Traces:
        return self.lot


class Model(Result):
    """A trained model with its whole pipeline, and the report on its training. `predict` and `screen` take it."""

    def save(self, path: Path) -> None:
        """Writes the model file, which the command line also reads."""
        _core.Output.save(path, self._output.model_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return _model_from_bytes, (self._output.model_bytes(),)


def _model_from_bytes(stored: bytes) -> Model:
    return Model(_core.Output.model_from_bytes(stored))
