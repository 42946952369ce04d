"""Lots of 32 rings x 1,001 readings a chip, and a tester's log."""

import itertools
import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from peers import rings as peer
from peers import stdf
from row import Command, Job, Row, Setting, calling, same
from timing import Timing

GRID, READINGS = (4, 8), 1001


def chips(setting: Setting) -> int:
    return setting.pick(12, 100)


def simulation(setting: Setting, count: int, output: Path) -> Command:
    return Command("simulate rings", [], {"chips": count, "readings": READINGS, "seed": setting.seed, "output": output})


def table(setting: Setting) -> Path:
    return setting.file("lot.csv", lambda path: simulation(setting, chips(setting), path).run())


def files(setting: Setting) -> Path:
    def write(folder: Path) -> None:
        folder.mkdir()
        with table(setting).open() as lines:
            header = next(lines).split(",", 2)[2]
            for chip, rows in itertools.groupby((line.split(",", 2) for line in lines), key=lambda row: row[0]):
                (folder / f"{chip}.csv").write_text(header + "".join(row[2] for row in rows))

    return setting.file("chips", write)


def screen(setting: Setting, in_files: bool) -> Job:
    path = files(setting) if in_files else table(setting)
    ours = Command("screen", [path], {"grid": "{}x{}".format(*GRID)})
    return Job(f"{chips(setting):,} chips", ours, {"pandas": calling(lambda: peer.screen(path, *GRID), len)})


def screen_against_reference(setting: Setting) -> Job:
    """The peer keeps its golden chips' features, and so reads only the lot."""
    path, reference = table(setting), setting.folder / "golden.reference"
    golden = setting.folder / "golden.csv"
    Command("simulate rings", [], {"chips": 48, "readings": READINGS, "infected": 0, "output": golden}).run()
    Command("reference", [golden], {"output": reference}).run()
    ours = Command("screen", [path], {"golden": reference, "grid": "{}x{}".format(*GRID)})
    return Job(f"{chips(setting):,} chips", ours, {"pandas": calling(lambda: peer.screen(path, *GRID), len)})


def screen_stdf(setting: Setting) -> Job:
    """The large size is 100,000 dies of 500 tests. It has no peer, which would take a quarter of an hour."""
    dies, tests = setting.pick(1000, 10_000), 500
    path = setting.file("lot.stdf", lambda path: stdf.write(path, dies, tests, setting.seed))
    peers = {} if setting.size == "large" else {"pystdf": calling(lambda: stdf.screen(path), len)}
    return Job(f"{dies:,} x {tests}", Command("screen", [path]), peers)


def features(setting: Setting) -> Job:
    path, output = table(setting), setting.folder / "features.csv"

    def check(_: Timing, theirs: Timing) -> tuple[bool, str]:
        return same(pd.read_csv(output).select_dtypes("number"), theirs.result, 1e-6)

    peers = {"pandas": calling(lambda: peer.moments(path, setting.folder / "peer.csv"))}
    return Job(f"{chips(setting):,} chips", Command("features", [path], {"output": output}), peers, check)


def inspect(setting: Setting) -> Job:
    def check(ours: Timing, theirs: Timing) -> tuple[bool, str]:
        found = json.loads(ours.stdout)
        figures = [found[name] for name in ["chips", "rows", "minimum", "median", "maximum"]]
        return same(np.log(figures), np.log(theirs.result), 1e-4)

    path = table(setting)
    return Job(
        f"{chips(setting):,} chips", Command("inspect", [path]), {"pandas": calling(lambda: peer.summary(path))}, check
    )


def simulate(setting: Setting) -> Job:
    count, output = setting.pick(4, 20), setting.folder / "simulated.csv"
    peers = {"NumPy, pandas": calling(lambda: peer.simulate(count, GRID[0] * GRID[1], READINGS, output))}
    return Job(f"{count} chips", simulation(setting, count, output), peers)


def once(name: str, shape: str, **options: object) -> Row:
    def job(setting: Setting) -> Job:
        return Job(shape, Command(name, [], {"seed": setting.seed, **options}, in_python=name == "harden screen"))

    return Row(name.replace(" ", "-"), job, ["usual"])


ROWS = [
    once("demo", "built in"),
    Row("screen-rings", partial(screen, in_files=False)),
    Row("screen-ring-files", partial(screen, in_files=True)),
    Row("screen-reference", screen_against_reference),
    Row("screen-stdf", screen_stdf),
    Row("features-rings", features),
    Row("inspect-table", inspect),
    Row("simulate-rings", simulate),
    once("harden screen", "48 chips"),
    once("reproduce golden-free-rings", "2 lots", lots=2),
]
