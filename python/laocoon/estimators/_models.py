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
class Auto(Classifier):
    """Logistic regression, unless another model clearly beats it on held-out rows."""

    _NAME = "auto"
    _CHOOSES = True

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = None
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = None


@estimator
class Knn(Classifier):
    """k nearest neighbours."""

    _NAME = "knn"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    k: int = 5
    weighting: str = "uniform"


@estimator
class Svm(Classifier):
    """SVM with the RBF kernel."""

    _NAME = "svm"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    kernel: str = "rbf"
    c: float = 1.0
    gamma: float | None = None
    degree: int = 3
    offset: float = 0.0


@estimator
class SvmLinear(Classifier):
    """Linear SVM with the squared hinge loss."""

    _NAME = "svm-linear"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0


@estimator
class SvmPolynomial(Classifier):
    """SVM with the polynomial kernel."""

    _NAME = "svm-polynomial"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    kernel: str = "polynomial"
    c: float = 1.0
    gamma: float | None = None
    degree: int = 3
    offset: float = 0.0


@estimator
class SvmSigmoid(Classifier):
    """SVM with the sigmoid kernel."""

    _NAME = "svm-sigmoid"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    kernel: str = "sigmoid"
    c: float = 1.0
    gamma: float | None = None
    degree: int = 3
    offset: float = 0.0


@estimator
class NaiveBayes(Classifier):
    """Gaussian naive Bayes."""

    _NAME = "naive-bayes"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    smoothing: float = 1e-09


@estimator
class Logistic(Classifier):
    """Logistic regression with an L2 penalty."""

    _NAME = "logistic"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0
    l1_ratio: float = 0.0


@estimator
class LogisticL1(Classifier):
    """Logistic regression with an L1 penalty."""

    _NAME = "logistic-l1"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0
    l1_ratio: float = 1.0


@estimator
class LogisticElasticNet(Classifier):
    """Logistic regression with both penalties."""

    _NAME = "logistic-elastic-net"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    c: float = 1.0
    l1_ratio: float = 0.5


@estimator
class DecisionTree(Classifier):
    """One CART tree."""

    _NAME = "decision-tree"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    balance: str = "balanced"
    max_depth: int | None = None
    min_leaf: int = 1


@estimator
class RandomForest(Classifier):
    """Random forest."""

    _NAME = "random-forest"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    trees: int = 100
    max_depth: int | None = None
    min_leaf: int = 1
    max_columns: int | None = None


@estimator
class Adaboost(Classifier):
    """AdaBoost on stumps."""

    _NAME = "adaboost"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    balance: str = "balanced"
    rounds: int = 50
    learning_rate: float = 1.0
    max_depth: int = 1


@estimator
class GradientBoosting(Classifier):
    """Gradient boosting on exact trees."""

    _NAME = "gradient-boosting"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    balance: str = "balanced"
    rounds: int = 100
    learning_rate: float = 0.1
    max_depth: int = 3
    min_leaf: int = 1


@estimator
class RegularisedBoosting(Classifier):
    """Histogram boosting in the manner of XGBoost."""

    _NAME = "regularised-boosting"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    rounds: int = 100
    learning_rate: float = 0.3
    max_depth: int = 6
    reg_lambda: float = 1.0
    alpha: float = 0.0
    gamma: float = 0.0
    min_child_weight: float = 1.0


@estimator
class Voting(Classifier):
    """A vote of kNN, the RBF SVM and naive Bayes."""

    _NAME = "voting"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    members: str = "knn+svm+naive-bayes"
    vote: str = "hard"


@estimator
class PcaHull(Classifier):
    """PCA, then a convex hull around the clean rows."""

    _NAME = "pca-hull"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    balance: str = "balanced"
    components: int = 3


@estimator
class GeneticSvm(Classifier):
    """An RBF SVM on columns picked by a genetic algorithm."""

    _NAME = "genetic-svm"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "standard"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    population: int = 16
    generations: int = 10
    c: float = 1.0
    gamma: float | None = None


@estimator
class Relatives(Classifier):
    """Class 0 for a row that lies well below its near relatives; for area and power figures."""

    _NAME = "relatives"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    balance: str = "none"
    neighbours: int = 20
    radius: float = 0.1
    threshold: float = 0.5


@estimator
class SpectralMixture(Classifier):
    """Normal mixtures on the frequencies that hold more than noise; for traces."""

    _NAME = "spectral-mixture"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    parts: int = 4


@estimator
class Mlp(Classifier):
    """A network of 20 and 50 units."""

    _NAME = "mlp"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    epochs: int = 50
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10


@estimator
class MlpAttention(Classifier):
    """The MLP, with attention on its input."""

    _NAME = "mlp-attention"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    epochs: int = 50
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10


@estimator
class Cnn(Classifier):
    """Three convolutions and a dense layer, for traces."""

    _NAME = "cnn"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    epochs: int = 80
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10


@estimator
class CnnAttention(Classifier):
    """The CNN, with attention after its convolutions."""

    _NAME = "cnn-attention"

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    scaling: str | None = "none"
    pca: float | None = None
    class_weight: str | Mapping[Any, float] | None = "balanced"
    epochs: int = 80
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int = 10
