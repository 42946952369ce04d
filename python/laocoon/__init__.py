"""Finds hardware Trojans in chips and netlists.

Each command of the command line is a function here, and each of its options is a keyword of the same name::

    import laocoon

    lot = laocoon.simulate_rings(chips=40, infected=4, grid=(8, 8))
    result = laocoon.screen(lot, grid=(8, 8))
    result.verdict, result.suspects, result.to_frame()

`laocoon.estimators` has the models, selectors and transforms for scikit-learn, and `laocoon.dask` the clusters.
"""

import importlib

from ._core import Error as Error
from ._core import __version__ as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import dask as dask
    from . import estimators as estimators
    from ._api import *  # noqa: F403
else:
    # The command line starts through this module, and must not wait for NumPy and pandas.
    def __getattr__(name):
        if name in ("dask", "estimators"):
            return importlib.import_module(f".{name}", __name__)
        if name == "__all__":
            return __dir__()
        if not name.startswith("_") and name in __dir__():
            return getattr(importlib.import_module("._api", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return ["Error", "__version__", *importlib.import_module("._api", __name__).__all__]
