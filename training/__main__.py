"""Rebuilds the built-in `scan` model: python -m training TINYTAPEOUT

It needs Yosys, pip, the Tiny Tapeout netlists and a release build of laocoon. What is already in the work folder is
kept, so it can be resumed.
"""

import argparse
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .cells import write_library
from .cores import training_cores
from .hosts import build_hosts, generated_cores, remapped
from .infect import infect
from .store import store
from .synthesis import gate_count
from .tinytapeout import write_hosts

ROOT = Path(__file__).parent.parent
GENERATED_HOSTS = 660
# Hosts of these many gates are infected, this many times each.
INFECTED_SIZES = range(100, 7000)
COPIES = 8
# Of a taped-out netlist. Even-numbered copies are not synthesised again, which would need its cells' library.
TAPED_OUT_COPIES = [0, 2, 4]
# Hosts of these many gates are also mapped a second way, as clean designs.
REMAPPED_SIZES = range(100, 3000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tinytapeout", type=Path)
    parser.add_argument("--work", type=Path, default=ROOT / "target/training")
    parser.add_argument("--laocoon", type=Path, default=ROOT / "target/release/laocoon")
    parser.add_argument("--output", type=Path, help="a model file to write, in place of the built-in model")
    parser.add_argument("--by-kind", action="store_true", help="also measure each kind when it is left out")
    options = parser.parse_args()
    work = options.work.resolve()
    library, packages = work / "library", work / "packages"
    library.mkdir(parents=True, exist_ok=True)
    write_library(library)

    real = build_hosts(training_cores(packages), library, work / "hosts")
    hosts = real + build_hosts(generated_cores(GENERATED_HOSTS, work / "rtl"), library, work / "hosts")
    print(f"{len(hosts)} hosts, {len(real)} of them real")
    sizes = {host: gate_count(host.read_text()) for host in hosts}
    jobs = [(host, number) for number in range(COPIES) for host in hosts if sizes[host] in INFECTED_SIZES]
    taped_out = write_hosts(options.tinytapeout, work / "hosts")
    jobs += [(host, number) for number in TAPED_OUT_COPIES for host in taped_out]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda host: remapped(host, library), [host for host in hosts if sizes[host] in REMAPPED_SIZES]))
        list(pool.map(lambda job: infect(options.laocoon, library, job[0], job[1], work / "infected"), jobs))
    train = ["train", "scan", work / "hosts", work / "infected", "--lib", library / "training.cells", "--opaque"]
    model = options.output or work / "scan.model"
    subprocess.run([options.laocoon, *train, "--output", model, *["--by-kind"] * options.by_kind], check=True)
    if not options.output:
        store(model, [work / "hosts", work / "infected"], "gate_level/built-in.model.gz")


if __name__ == "__main__":
    main()
