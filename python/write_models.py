"""Writes laocoon/estimators/_models.py from the registry of models. Run it when a model or a setting changes."""

import json
from pathlib import Path
from typing import Any

from laocoon import _core

TARGET = Path(__file__).parent / "laocoon/estimators/_models.py"
HEAD = '''"""A class for each model of `laocoon train`. python/write_models.py writes this file."""

from collections.abc import Mapping
from typing import Any

from ._base import Classifier, estimator
'''
BASE = '''
@estimator
class _Model(Classifier):
    """The steps before every model."""

    augment: str | None = None
    augment_steps: int | None = None
    contrast: int | None = None
    pca: float | None = None
'''
INHERITED = ("augment", "augment_steps", "contrast", "pca")
# Other settings take the type of their default.
STEPS = {"scaling": "str | None", "class_weight": "str | Mapping[Any, float] | None"}
# The class stands for these.
FIXED = ("method", "architecture")
# These keep to their training rows whatever the weights, which scikit-learn does not allow of `class_weight`.
UNWEIGHTED = ("decision-tree", "adaboost", "gradient-boosting", "pca-hull", "relatives")
# Settings that have no default to show their type, and are not floats.
OPTIONAL = {"max_depth": "int", "max_columns": "int", "hidden": "str"}


def class_name(model: dict[str, Any]) -> str:
    return str(model["name"].title().replace("-", ""))


def source_of(model: dict[str, Any]) -> str:
    lines = [f'_NAME = "{model["name"]}"', *([] if model["settings"] else ["_CHOOSES = True"]), ""]
    for name, default in (dict.fromkeys(STEPS) | model["settings"]).items():
        if isinstance(default, list):
            # An ensemble's members, which a setting gives by their names.
            default = dict(model["grid"])[name].split(",")[0]
        is_unweighted = name == "class_weight" and model["name"] in UNWEIGHTED
        parameter = "balance" if is_unweighted else {"lambda": "reg_lambda"}.get(name, name)
        optional = OPTIONAL.get(name, "float") + " | None"
        kind = STEPS.get(parameter, optional if default is None else type(default).__name__)
        if name not in FIXED and not (name in INHERITED and default is None):
            lines.append(f"{parameter}: {kind} = {json.dumps(default) if isinstance(default, str) else default}")
    body = "\n".join(f"    {line}".rstrip() for line in [f'"""{model["about"]}."""', "", *lines])
    return f"\n@estimator\nclass {class_name(model)}(_Model):\n{body}\n"


def source() -> str:
    models = _core.registry()
    names = "".join(f'    "{name}",\n' for name in sorted(map(class_name, models)))
    return "\n".join([HEAD, f"__all__ = [\n{names}]\n", BASE, *map(source_of, models)])


if __name__ == "__main__":
    TARGET.write_text(source())
