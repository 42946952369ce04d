"""The package keeps in step with the core, and its results behave as Python objects."""

import html
import inspect
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import laocoon
from laocoon._commands import options_of
from laocoon.estimators import _models

ROOT = Path(__file__).parents[2]
COMMANDS = [
    "screen",
    "reference",
    "scan",
    "inspect",
    "features",
    "train",
    "predict",
    "evaluate",
    "select",
    "augment",
    "harden",
    "insert",
    "sensors",
    "capture",
]


@pytest.mark.parametrize("command", [*COMMANDS, "harden screen", "train scan", "simulate rings", "simulate traces"])
def test_every_option_is_a_documented_keyword(command):
    function = getattr(laocoon, command.replace(" ", "_"))
    keywords = {name for name, it in inspect.signature(function).parameters.items() if it.kind is it.KEYWORD_ONLY}
    # `features --statistics` is a function of its own.
    assert keywords - {"cluster"} == set(options_of(command)) - {"statistics"}
    assert all(f"\n{name}\n" in function.__doc__ for name in keywords)


def test_every_model_has_its_class():
    wanted = runpy.run_path(ROOT / "python/write_models.py")["source"]()
    assert Path(_models.__file__).read_text() == wanted, "run python/write_models.py"


def test_the_command_line_starts_without_numpy():
    check = "import sys, laocoon.__main__; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_result_has_attributes_and_shows_its_report_as_text():
    lot = laocoon.simulate_rings(chips=20, infected=1, readings=3, trojan_size=20)
    frame = lot.to_frame().replace(lot.trojans[0].chip, "<script>")
    result = laocoon.screen(frame)
    assert result.suspects == ["<script>"] and result.lot.verdict == result.verdict == "suspect"
    assert "chips" in dir(result) and not hasattr(result, "chipz")
    shown = result._repr_html_()
    assert html.unescape(shown.split('srcdoc="')[1].removesuffix('"></iframe>')) == result.to_html()
    assert "<script>" not in shown + result.to_html()


def test_results_survive_pickling():
    traces = laocoon.simulate_traces(chips=4, infected=2, golden=2, traces=8, samples=64)
    model = laocoon.train(traces, model="naive-bayes")
    for result in (traces, model, laocoon.screen(traces), laocoon.predict(model, traces)):
        copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
        assert (type(copy), copy.to_dict(), copy.to_html()) == (type(result), result.to_dict(), result.to_html())
        assert copy.to_frame().equals(result.to_frame())
    model_copy, traces_copy = pickle.loads(pickle.dumps((model, traces)))
    assert laocoon.predict(model_copy, traces_copy).rows == laocoon.predict(model, traces).rows
