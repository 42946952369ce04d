"""laocoon's models, selectors and transforms as scikit-learn estimators.

A model's parameters are the settings of `laocoon train --set`. `random_state` is the seed, and `n_jobs` the number of
threads: by default every core. Results do not depend on it.
"""

from . import _models
from ._base import Classifier
from ._models import *  # noqa: F403
from ._transforms import Clusterer, ColumnScaler, Pca, Selector, TracePreprocessor

__all__ = ["Classifier", "Clusterer", "Pca", "ColumnScaler", "Selector", "TracePreprocessor"]
__all__ += _models.__all__
