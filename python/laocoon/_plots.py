"""A report's figures, drawn with Matplotlib."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Drawn = Mapping[str, Any]

COLOURS = {"good": "#0072b2", "bad": "#c62f25", "unsure": "#e69f00", "neutral": "#5b6575"}
# A map of more tiles than this has no room for their names.
MOST_NAMED_TILES = 64


def plot(figures: Sequence[Drawn], axes: Axes | None) -> Figure:
    try:
        from matplotlib import pyplot
        from matplotlib.figure import Figure
    except ImportError as error:
        raise ImportError("`plot` needs Matplotlib: pip install 'laocoon[plot]'") from error
    if axes is None:
        _, grid = pyplot.subplots(len(figures), figsize=(9, 3.6 * len(figures)), layout="constrained", squeeze=False)
    for figure, panel in zip(figures, grid[:, 0] if axes is None else [axes], strict=True):
        (_chart if figure["kind"] == "chart" else _heat_map)(figure, panel)
        panel.set_title(textwrap.fill(_plain(f"{figure['heading']}: {figure['caption']}"), 100), fontsize="medium")
    page = panel.get_figure()
    assert isinstance(page, Figure)
    return page


def _plain(text: str) -> str:
    """Between dollar signs, a chip's name would be typeset as a formula."""
    return text.replace("$", r"\$")


def _chart(chart: Drawn, axes: Axes) -> None:
    for series in chart["series"]:
        x, y = np.reshape(series["points"], (-1, 2)).T
        style: dict[str, Any] = {"label": _plain(series["name"]), "color": COLOURS.get(series["tone"])}
        if not len(x):
            continue
        if series["mark"] == "bars":
            gaps = np.diff(np.unique(x))
            axes.bar(x, y, 0.8 * (gaps.min() if len(gaps) else 1), **style)
        elif series["mark"] == "bands":
            for start, end in series["points"]:
                axes.axvspan(start, end, alpha=0.25, **style)
                style["label"] = None
        elif series["mark"] == "points":
            axes.plot(x, y, "o", markersize=4, **style)
        else:
            axes.plot(x, y, "--" if series["mark"] == "dashed" else "-", linewidth=1, **style)
    for text, place in chart["tags"]:
        axes.annotate(_plain(text), place, rotation=90, fontsize="small")
    axes.set(xlabel=_plain(chart["x_title"]), ylabel=_plain(chart["y_title"]))
    if chart["y_range"]:
        axes.set_ylim(*chart["y_range"])
    if chart["y_ticks"]:
        axes.set_yticks(*zip(*chart["y_ticks"], strict=True))
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize="small")


def _heat_map(heat_map: Drawn, axes: Axes) -> None:
    from matplotlib.collections import PolyCollection
    from matplotlib.colors import Normalize

    tiles = sorted(heat_map["tiles"], key=lambda tile: tile["marked"])
    centres = np.array([tile["position"] for tile in tiles])
    values = np.array([tile["value"] for tile in tiles], dtype=float)
    gaps = np.concatenate([np.diff(np.unique(along)) for along in centres.T])
    side = max(gaps.min(), np.ptp(centres, axis=0).max() / 80) if len(gaps) else 1
    limit = np.nanmax(np.abs(values), initial=np.finfo(float).tiny)
    is_diverging = heat_map["palette"] == "diverging"
    squares = PolyCollection(
        list(centres[:, None] + side / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])),
        array=values,
        cmap="RdBu_r" if is_diverging else "Blues",
        norm=Normalize(-limit if is_diverging else 0, limit),
        edgecolors=["black" if tile["marked"] else "white" for tile in tiles],
    )
    axes.add_collection(squares)
    if len(tiles) <= MOST_NAMED_TILES:
        for tile, (x, y), value in zip(tiles, centres, values, strict=True):
            colour = "white" if abs(value) > 0.6 * limit else "black"
            axes.text(x, y, _plain(tile["name"]), ha="center", va="center", fontsize="x-small", color=colour)
    axes.autoscale_view()
    axes.invert_yaxis()
    axes.set_aspect("equal")
    axes.set_axis_off()
    axes.figure.colorbar(squares, ax=axes, label=_plain(heat_map["unit"].strip()))
