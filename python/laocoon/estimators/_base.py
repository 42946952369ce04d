"""What the estimators share: scikit-learn's checks of their input, and the classifier."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from .. import _core

Matrix = NDArray[np.float64]
T = TypeVar("T")


@dataclass_transform(kw_only_default=True, eq_default=False)
def estimator(cls: type[T]) -> type[T]:
    """Makes a class's fields its parameters."""
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


class Targets(NamedTuple):
    names: list[str]
    codes: NDArray[np.uintp]
    groups: NDArray[np.uintp] | None
    class_weights: list[float] | None = None


class Plain(NamedTuple):
    rows: Matrix
    names: list[str] | None


def _plain(X: Any) -> Plain | None:
    """`X`, if it needs none of scikit-learn's checks, which on a small table take longer than the fit.

    The core refuses NaN and infinity itself.
    """
    names = None
    if type(X) is pd.DataFrame:
        names = X.columns.tolist()
        if set(map(type, names)) != {str} or not X.columns.is_unique:
            return None
        X = np.ascontiguousarray(X.to_numpy())
    is_matrix = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and min(X.shape) > 1
    return Plain(X, names) if is_matrix and X.flags.c_contiguous and X.flags.aligned else None


@estimator
class Estimator(BaseEstimator):
    n_jobs: int | None = None

    @property
    def _threads(self) -> int | None:
        return self.n_jobs if self.n_jobs is not None and self.n_jobs > 0 else None

    def _rows_to_fit(self, X: ArrayLike, least_rows: int = 1) -> Matrix:
        if plain := _plain(X):
            return self._take(plain)
        rows: Matrix = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=least_rows)
        return rows

    def _take(self, plain: Plain) -> Matrix:
        self.n_features_in_ = plain.rows.shape[1]
        if plain.names is not None:
            self.feature_names_in_ = np.array(plain.names, dtype=object)
        elif "feature_names_in_" in vars(self):
            del self.feature_names_in_
        return plain.rows

    def _labelled(self, X: ArrayLike, y: Any, groups: ArrayLike | None) -> tuple[Matrix, NDArray[Any], Targets]:
        """The rows, the classes in order, and the core's form of the labels."""
        plain, labels = _plain(X), np.asarray(y.tolist()) if type(y) is pd.Series and not y.hasnans else y
        if (
            plain
            and type(labels) is np.ndarray
            and labels.shape == plain.rows.shape[:1]
            and labels.dtype.kind in "biuU"
        ):
            rows, y = self._take(plain), np.asarray(y)
        else:
            rows, y = validate_data(self, X, y, dtype=np.float64, order="C", ensure_min_samples=2)
            check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        group_codes = None if groups is None else np.unique(groups, return_inverse=True)[1].astype(np.uintp)
        return rows, classes, Targets([str(name) for name in classes], codes.astype(np.uintp), group_codes)

    def _rows(self, X: Any) -> Matrix:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call `fit` first.")
        plain, names = _plain(X), list(self.feature_names_in_) if "feature_names_in_" in vars(self) else None
        if plain and (plain.rows.shape[1], plain.names) == (self.n_features_in_, names):
            return plain.rows
        rows: Matrix = validate_data(self, X, dtype=np.float64, order="C", reset=False)
        return rows

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)


@estimator
class Seeded(Estimator):
    random_state: int | np.random.RandomState | None = 0

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))


@estimator
class Classifier(ClassifierMixin, Seeded):
    """The base of every model.

    `class_weight` is "balanced", "per-group", "none", or a weight for each label. Models whose answers would not
    follow such weights have `balance` instead, which takes those three words.

    Rows of one of `groups`, such as a chip, stay on one side of any split that the model makes while it is fitted.
    """

    _NAME: ClassVar[str]
    # The settings that a model leaves to each of its candidates where they are `None`.
    _CHOOSES: ClassVar[bool] = False

    # With metadata routing on, `groups` reaches `fit` without being asked for.
    __metadata_request__fit = {"groups": True}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        rows, classes, targets = self._labelled(X, y, groups)
        own = (name for name in self.__dataclass_fields__ if name not in _NOT_SETTINGS and not name.startswith("_"))
        settings = {_SETTING_OF.get(name, name): getattr(self, name) for name in own}
        if isinstance(weights := settings.get("class_weight"), Mapping):
            if unknown := [label for label in weights if label not in classes]:
                raise _core.Error(f"there is no class `{unknown[0]}` to weight")
            settings["class_weight"] = "none"
            targets = targets._replace(class_weights=[weights.get(label, 1.0) for label in classes])
        given = [
            (name, "none" if value is None else str(value))
            for name, value in settings.items()
            if value is not None or not self._CHOOSES
        ]
        self._fitted = _core.Fitted.fit(self._NAME, given, rows, targets, self._seed(), self._threads)
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        rows = self._rows(X)
        return self.classes_[self._fitted.predict(rows, self._threads)]

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Scores that add up to 1 in each row. They are only as well calibrated as the model is."""
        rows = self._rows(X)
        return self._fitted.scores(rows, True, self._threads)

    def decision_function(self, X: ArrayLike) -> Matrix:
        """A score for each class; with two classes, how far the second is ahead."""
        rows = self._rows(X)
        scores = self._fitted.scores(rows, False, self._threads)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    @property
    def choice_(self) -> str:
        """Which candidate won, where the model chooses among several."""
        return self._fitted.choice

    @property
    def feature_importances_(self) -> Matrix:
        """Each column's share of the impurity removed, for models made of trees."""
        if (importance := self._fitted.importance()) is None:
            raise AttributeError("this model has no feature_importances_")
        return np.array(importance)


# Parameters that go by another name than their setting.
_SETTING_OF = {"reg_lambda": "lambda", "balance": "class_weight"}
_NOT_SETTINGS = ("n_jobs", "random_state")
