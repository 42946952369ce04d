"""Selectors, transforms and clusterers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from .. import _core
from ._base import Estimator, Matrix, Seeded, estimator


class _Transform(TransformerMixin, Estimator):
    def transform(self, X: ArrayLike) -> Matrix:
        rows = self._rows(X)
        transform: _core.Transform = self._fitted
        return transform.apply(rows, self._threads)

    @property
    def _n_features_out(self) -> int:
        return int(self._fitted.width)


@estimator
class ColumnScaler(OneToOneFeatureMixin, _Transform):
    """Brings columns to one scale. A constant column becomes 0, and tiny values are not taken for constant."""

    scaling: Literal["standard", "min-max"] = "standard"

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fitted = _core.Transform.scaler(self.scaling, self._rows_to_fit(X), self._threads)
        return self


@estimator
class Pca(ClassNamePrefixFeaturesOutMixin, _Transform):
    """Principal components: at most this many, or for a float the fewest that explain that share of the variance."""

    components: float = 0.95

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fitted = _core.Transform.pca(self.components, self._rows_to_fit(X, least_rows=2), self._threads)
        self.components_, shares = self._fitted.axes()
        self.explained_variance_ratio_ = np.array(shares)
        return self


@estimator
class TracePreprocessor(ClassNamePrefixFeaturesOutMixin, _Transform):
    """The steps of `--preprocess`, such as `["crop=100:900", "align", "spectrum"]`, on a trace in each row.

    Filter edges in hertz need `sample_period_s`.
    """

    steps: str | Sequence[str] = "normalise"
    sample_period_s: float | None = None

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        steps = self.steps.split(",") if isinstance(self.steps, str) else self.steps
        self._fitted = _core.Transform.preprocessing(steps, self._rows_to_fit(X), self.sample_period_s, self._threads)
        return self


@estimator
class Selector(SelectorMixin, Seeded):
    """The selection of `laocoon select`, whose options these are.

    `method` is auto, top-t, mrmr, or a swarm: whale, bat, cuckoo, jaya, harris-hawks or salp.
    """

    method: str = "auto"
    evaluator: str = "knn"
    agents: int | None = None
    iterations: int | None = None
    count: int | None = None

    # With metadata routing on, `groups` reaches `fit` without being asked for.
    __metadata_request__fit = {"groups": True}

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        rows, _, targets = self._labelled(X, y, groups)
        self._fitted, self.found_by_, self.convergence_ = _core.select(self, rows, targets, self._seed(), self._threads)
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self._fitted)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


@estimator
class Clusterer(ClusterMixin, Seeded):
    """Splits rows into clusters, numbered in order of first appearance."""

    method: Literal["agnes", "k-means", "k-means-plus-plus", "spectral", "som"] = "k-means-plus-plus"
    n_clusters: int = 2

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        rows = self._rows_to_fit(X, least_rows=self.n_clusters)
        self._fitted = _core.clusters(self.method, rows, self.n_clusters, self._seed(), self._threads)
        self.labels_ = np.array(self._fitted)
        return self
