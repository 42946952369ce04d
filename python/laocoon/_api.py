"""The package's public names."""

from ._data import Data, Readings, Traces
from ._designs import insert, scan, train_scan
from ._learning import augment, evaluate, harden, load_model, predict, select, train
from ._reading import features, inspect, read_table, read_traces, statistics
from ._results import Evaluation, Model, Record, Result, Scan, Screening, SimulatedTraces
from ._screening import harden_screen, reference, screen
from ._sensors import capture, sensors
from ._simulation import simulate_rings, simulate_traces

__all__ = [
    "Data",
    "Evaluation",
    "Model",
    "Readings",
    "Record",
    "Result",
    "Scan",
    "Screening",
    "SimulatedTraces",
    "Traces",
    "augment",
    "capture",
    "evaluate",
    "features",
    "harden",
    "harden_screen",
    "insert",
    "inspect",
    "load_model",
    "predict",
    "read_table",
    "read_traces",
    "reference",
    "scan",
    "screen",
    "select",
    "sensors",
    "simulate_rings",
    "simulate_traces",
    "statistics",
    "train",
    "train_scan",
]
