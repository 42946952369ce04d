"""A simulated tester's log as STDF V4, and pystdf with pandas on it. The peer reads it and tests part averages."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

SIDE, SITES, FACTORS = 50, 4, 5
PTR = np.dtype([("head", "<u2,u1,u1"), ("test", "<u4"), ("where", "u1,u1"), ("flags", "<u2"), ("result", "<f4")])


def record(kind: int, subkind: int, body: bytes) -> bytes:
    return struct.pack("<HBB", len(body), kind, subkind) + body


def text(words: str) -> bytes:
    return bytes([len(words)]) + words.encode()


def write(path: Path, dies: int, tests: int, seed: int) -> None:
    """Wafers of 2,500 passing dies, whose tests share a few factors."""
    random = np.random.default_rng(seed)
    loadings = random.normal(0, 0.02, (FACTORS, tests))
    results = np.zeros(tests, PTR)
    results["head"] = (PTR.itemsize - 4, 15, 10)
    results["test"] = np.arange(tests)
    with path.open("wb") as file:
        file.write(record(0, 10, b"\2\4"))
        for die in range(dies):
            wafer, place = divmod(die, SIDE * SIDE)
            site = die % SITES
            if place == 0:
                file.write(record(2, 10, struct.pack("<BBI", 1, 255, 0) + text(f"W{wafer + 1}")))
            results["where"] = (1, site)
            results["result"] = np.exp(random.normal(size=FACTORS) @ loadings + random.normal(0, 0.01, tests))
            part = struct.pack("<BBBHHHhhI", 1, site, 0, tests, 1, 1, *divmod(place, SIDE), 0) + text(str(die + 1))
            file.write(record(5, 10, bytes([1, site])) + results.tobytes() + record(5, 20, part))
        file.write(record(1, 20, bytes(4)))


class Results:
    """A sink for pystdf that keeps a row for each part."""

    def __init__(self) -> None:
        self.rows: list[dict[int, float]] = [{}]

    def after_send(self, _: Any, data: tuple[Any, list[Any]]) -> None:
        kind, fields = data
        if (kind.typ, kind.sub) == (15, 10):
            self.rows[-1][fields[0]] = fields[5]
        elif (kind.typ, kind.sub) == (5, 20):
            self.rows.append({})


def table(file: Any) -> pd.DataFrame:
    from pystdf.IO import Parser

    parser, results = Parser(inp=file), Results()
    parser.addSink(results)
    parser.parse()
    return pd.DataFrame(results.rows[:-1])


def screen(path: Path) -> "pd.Series[bool]":
    with path.open("rb") as file:
        dies = table(file)
    spread = (dies.quantile(0.75) - dies.quantile(0.25)) / 1.35
    return ((dies - dies.median()).abs() > 6 * spread).any(axis="columns")
