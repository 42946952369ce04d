"""scikit-learn's classifiers, as the extension module calls them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core

Matrix = NDArray[np.float64]


class Classifier(Protocol):
    """Anything with scikit-learn's interface, such as a pipeline or a search."""

    def fit(self, X: Any, y: Any, /) -> Any: ...

    def predict(self, X: Any, /) -> Any: ...


def is_classifier(value: Any) -> bool:
    return not isinstance(value, type) and callable(getattr(type(value), "fit", None))


class Fitted(NamedTuple):
    name: str
    width: int
    columns: list[str] | None
    labels: list[str]
    gives_margins: bool
    scores: Callable[[Matrix], Matrix]
    """Of each row, for each class."""


def _scoring(model: Any, classes: NDArray[Any], width: int) -> Fitted:
    names = getattr(model, "feature_names_in_", None)
    # Margins do not saturate. One against one, they are not for each class.
    gives_margins = hasattr(model, "decision_function") and getattr(model, "decision_function_shape", "") != "ovo"

    def scores(rows: Matrix) -> Matrix:
        given = rows if names is None else pd.DataFrame(rows, columns=names, copy=False)
        if gives_margins:
            found = np.asarray(model.decision_function(given)).reshape(len(rows), -1)
            found = np.hstack([np.zeros_like(found), found]) if found.shape[1] == 1 else found
        elif hasattr(model, "predict_proba"):
            found = model.predict_proba(given)
        else:
            found = np.asarray(model.predict(given))[:, None] == classes
        return np.ascontiguousarray(found, np.float64)

    columns = None if names is None else list(map(str, names))
    labels = [str(int(label) if isinstance(label, bool | np.bool_) else label) for label in classes]
    return Fitted(type(model).__name__, width, columns, labels, gives_margins, scores)


def fitted(model: Any) -> Fitted:
    """A classifier that its user has fitted."""
    if not hasattr(model, "classes_") or not hasattr(model, "n_features_in_"):
        raise _core.Error(f"this {type(model).__name__} is not fitted; fit it, or pass `train(data, model=...)`")
    return _scoring(model, np.asarray(model.classes_), model.n_features_in_)


@dataclass(frozen=True)
class Unfitted:
    """A classifier of which each fold fits a copy."""

    template: Any

    def fit(self, rows: Matrix, labels: NDArray[Any], weights: Matrix, groups: NDArray[Any], seed: int) -> Fitted:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        model = clone(self.template, safe=False)
        if hasattr(model, "get_params"):
            unseeded = [name for name, value in model.get_params().items() if value is None]
            model.set_params(**{name: seed % 2**32 for name in unseeded if name.split("__")[-1] == "random_state"})
        extras: dict[str, Any] = {} if np.all(weights == 1) else {"sample_weight": weights}
        if has_fit_parameter(model, "groups") or "Group" in type(getattr(model, "cv", None)).__name__:
            extras["groups"] = groups.astype(np.int64)
        model.fit(rows, labels.astype(np.int64), **extras)
        return _scoring(model, np.unique(labels), rows.shape[1])


def by_name(value: Any, known: dict[str, Unfitted]) -> Any:
    """`value` with a name in place of each classifier, which is added to `known` under it."""
    if isinstance(value, list | tuple):
        return [by_name(item, known) for item in value]
    if not is_classifier(value):
        return value
    for name, unfitted in known.items():
        if unfitted.template is value:
            return name
    kind = type(value).__name__
    alike = sum(type(unfitted.template).__name__ == kind for unfitted in known.values())
    name = f"{kind} {alike + 1}" if alike else kind
    known[name] = Unfitted(value)
    return name
