"""A class for each model of `laocoon train`. python/write_models.py writes this file."""

from collections.abc import Mapping
from typing import Any

from ._base import Classifier, estimator

__all__ = [
    "Adaboost",
    "Auto",
    "Cnn",
    "CnnAttention",
    "DecisionTree",
    "GeneticSvm",
    "GradientBoosting",
    "Knn",
    "Logistic",
    "LogisticElasticNet",
    "LogisticL1",
    "Mlp",
    "MlpAttention",
    "NaiveBayes",
    "PcaHull",
    "RandomForest",
    "RegularisedBoosting",
    "Relatives",
    "SpectralMixture",
    "Svm",
    "SvmLinear",
    "SvmPolynomial",
    "SvmSigmoid",
    "Voting",
]


@estimator
class _Model(Classifier):
    """The steps before every model."""

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    pca: float | None = None


@estimator
class Auto(_Model):
    """Logistic regression, unless another model clearly beats it on held-out rows."""

    _NAME = "auto"
    _CHOOSES = True

    scaling: str | None = None
    class_weight: str | Mapping[Any, float] | None = None


@estimator
class Knn(_Model):
    """k nearest neighbours."""

    _NAME = "knn"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    k: int = 5
    weighting: str = "uniform"
    p: float = 2.0


@estimator
class Svm(_Model):
    """SVM with the RBF kernel."""

    _NAME = "svm"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    kernel: str = "rbf"
    c: float = 1.0
    gamma: float | None = None
    degree: int = 3
    offset: float = 0.0


@estimator
class SvmLinear(_Model):
    """Linear SVM with the squared hinge loss."""

    _NAME = "svm-linear"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0


@estimator
class SvmPolynomial(_Model):
    """SVM with the polynomial kernel."""

    _NAME = "svm-polynomial"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    kernel: str = "polynomial"
    c: float = 1.0
    gamma: float | None = None
    degree: int = 3
    offset: float = 0.0


@estimator
class SvmSigmoid(_Model):
    """SVM with the sigmoid kernel."""

    _NAME = "svm-sigmoid"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    kernel: str = "sigmoid"
    c: float = 1.0
    gamma: float | None = None
    degree: int = 3
    offset: float = 0.0


@estimator
class NaiveBayes(_Model):
    """Gaussian naive Bayes."""

    _NAME = "naive-bayes"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    smoothing: float = 1e-09


@estimator
class Logistic(_Model):
    """Logistic regression with an L2 penalty."""

    _NAME = "logistic"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0
    l1_ratio: float = 0.0


@estimator
class LogisticL1(_Model):
    """Logistic regression with an L1 penalty."""

    _NAME = "logistic-l1"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0
    l1_ratio: float = 1.0


@estimator
class LogisticElasticNet(_Model):
    """Logistic regression with both penalties."""

    _NAME = "logistic-elastic-net"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0
    l1_ratio: float = 0.5


@estimator
class DecisionTree(_Model):
    """One CART tree."""

    _NAME = "decision-tree"

    scaling: str | None = "none"
    balance: str = "balanced"
    max_depth: int | None = None
    min_leaf: int = 1


@estimator
class RandomForest(_Model):
    """Random forest."""

    _NAME = "random-forest"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    trees: int = 100
    max_depth: int | None = None
    min_leaf: int = 1
    max_columns: int | None = None


@estimator
class Adaboost(_Model):
    """AdaBoost on stumps."""

    _NAME = "adaboost"

    scaling: str | None = "none"
    balance: str = "balanced"
    rounds: int = 50
    learning_rate: float = 1.0
    max_depth: int = 1


@estimator
class GradientBoosting(_Model):
    """Gradient boosting on exact trees."""

    _NAME = "gradient-boosting"

    scaling: str | None = "none"
    balance: str = "balanced"
    rounds: int = 100
    learning_rate: float = 0.1
    max_depth: int = 3
    min_leaf: int = 1
    max_columns: int | None = None


@estimator
class RegularisedBoosting(_Model):
    """Histogram boosting in the manner of XGBoost."""

    _NAME = "regularised-boosting"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    rounds: int = 100
    learning_rate: float = 0.3
    max_depth: int = 6
    reg_lambda: float = 1.0
    alpha: float = 0.0
    gamma: float = 0.0
    min_child_weight: float = 1.0


@estimator
class Voting(_Model):
    """A vote of kNN, the RBF SVM and naive Bayes."""

    _NAME = "voting"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    members: str = "knn+svm+naive-bayes"
    vote: str = "hard"


@estimator
class PcaHull(_Model):
    """PCA, then a convex hull around the clean rows."""

    _NAME = "pca-hull"

    scaling: str | None = "standard"
    balance: str = "balanced"
    components: int = 3


@estimator
class GeneticSvm(_Model):
    """An RBF SVM on columns picked by a genetic algorithm."""

    _NAME = "genetic-svm"

    scaling: str | None = "standard"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    population: int = 16
    generations: int = 10
    c: float = 1.0
    gamma: float | None = None


@estimator
class Relatives(_Model):
    """Class 0 for a row that lies well below its near relatives; for area and power figures."""

    _NAME = "relatives"

    scaling: str | None = "none"
    balance: str = "none"
    neighbours: int = 20
    radius: float = 0.1
    threshold: float = 0.5


@estimator
class SpectralMixture(_Model):
    """Normal mixtures on the frequencies that hold more than noise; for traces."""

    _NAME = "spectral-mixture"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    parts: int = 4


@estimator
class Mlp(_Model):
    """A network of 20 and 50 units."""

    _NAME = "mlp"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    hidden: str | None = None
    epochs: int = 50
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10


@estimator
class MlpAttention(_Model):
    """The MLP, with attention on its input."""

    _NAME = "mlp-attention"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    hidden: str | None = None
    epochs: int = 50
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10


@estimator
class Cnn(_Model):
    """Three convolutions and a dense layer, for traces."""

    _NAME = "cnn"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    hidden: str | None = None
    epochs: int = 80
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10


@estimator
class CnnAttention(_Model):
    """The CNN, with attention after its convolutions."""

    _NAME = "cnn-attention"

    scaling: str | None = "none"
    class_weight: str | Mapping[Any, float] | None = "balanced"
    hidden: str | None = None
    epochs: int = 80
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10
