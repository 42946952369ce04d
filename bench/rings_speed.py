"""Times `laocoon screen` beside a pandas and NumPy script, on simulated lots. Usage: rings_speed.py [CHIPS...]"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import LAOCOON, time_command

PEER = Path(__file__).with_name("rings_pandas.py")


def write_lot(chips: int, folder: Path) -> list[Path]:
    """The same lot as one table, and as a file for each chip."""
    table, files = folder / "lot.csv", folder / "chips"
    simulate = [
        "simulate",
        "rings",
        "--chips",
        str(chips),
        "--readings",
        "1001",
        "--seed",
        "77",
        "--output",
        str(table),
    ]
    subprocess.run([str(LAOCOON), *simulate], check=True, capture_output=True)
    files.mkdir()
    with table.open() as lines:
        header = next(lines).split(",", 2)[2]
        for chip, rows in itertools.groupby((line.split(",", 2) for line in lines), key=lambda row: row[0]):
            (files / f"{chip}.csv").write_text(header + "".join(row[2] for row in rows))
    return [table, files]


def main() -> None:
    print("| Chips x 32 rings x 1,001 readings | Input | laocoon s | MiB | pandas s | MiB | Ratio |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for chips in map(int, sys.argv[1:] or ["18", "1000"]):
        with tempfile.TemporaryDirectory() as folder:
            for path in write_lot(chips, Path(folder)):
                ours = time_command([LAOCOON, "screen", path, "--grid", "4x8", "--format", "json"], status=(0, 1))
                peer = time_command([sys.executable, PEER, path, 4, 8])
                layout = "a file a chip" if path.is_dir() else "one file"
                figures = f"{ours.seconds:.2f} | {ours.peak_mib:.0f} | {peer.seconds:.2f} | {peer.peak_mib:.0f}"
                print(f"| {chips} | {layout} | {figures} | {peer.seconds / ours.seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
