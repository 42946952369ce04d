"""Training and inference beside PyTorch, at equal threads, batch size and number of steps.

    cargo build --release -p laocoon-learn --example time_networks
    python bench/neural_speed.py [--threads N] [--libraries]

Needs PyTorch. `--libraries` also builds and runs bench/tensor-libraries, which takes some minutes.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import timeit
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from neural_torch import Gan, classifier
from timing import RELEASE
from torch import Tensor
from torch.nn import functional

Figures = dict[str, float]
GENERATED_ROWS = 20_000
# PyTorch scores at whichever of these batch sizes suits it best.
SCORING_BATCHES = [64, 256, 1024]


def traces(rows: int, columns: int) -> tuple[Tensor, Tensor]:
    """Noise, with a faint ripple in one stretch of the rows of class 1."""
    labels, values = torch.arange(rows) % 2, torch.randn(rows, columns)
    values[:, 200:400] += 0.25 * labels[:, None] * torch.arange(200).sin()
    return values, labels


def designs(rows: int, columns: int) -> tuple[Tensor, Tensor]:
    """Correlated columns in eight clusters."""
    labels, centres = torch.arange(rows) % 2, torch.randn(8, columns)
    values = centres[torch.arange(rows) % 8] + 0.1 * torch.randn(rows, 3) @ torch.randn(3, columns)
    return values, labels


def torch_classifier(name: str, rows: Tensor, labels: Tensor, epochs: int) -> Figures:
    network = classifier(name, rows.shape[1], 2)
    adam = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    start = time.perf_counter()
    for _ in range(epochs):
        losses = []
        for batch in torch.randperm(len(rows)).split(32):
            adam.zero_grad()
            loss = functional.cross_entropy(network(rows[batch]), labels[batch])
            loss.backward()
            adam.step()
            losses.append(loss.item())
    training = time.perf_counter() - start
    network.eval()

    def score(size: int) -> float:
        return min(timeit.repeat(lambda: [network(batch) for batch in rows.split(size)], number=1, repeat=2))

    with torch.inference_mode():
        return {"training": training, "inference": min(map(score, SCORING_BATCHES)), "loss": fmean(losses)}


def torch_gan(kind: str, rows: Tensor, labels: Tensor, steps: int) -> Figures:
    gan, conditions, losses = Gan(kind, rows.shape[1], 2), labels[:, None].float(), []
    players = [list(gan.discriminator.parameters()), list(gan.generator.parameters())]
    adams = [torch.optim.Adam(parameters, 5e-4, (0.5, 0.9), fused=True) for parameters in players]

    def update(player: int, loss: Tensor) -> float:
        adams[player].zero_grad()
        loss.backward(inputs=players[player])
        adams[player].step()
        return float(loss.item())

    start = time.perf_counter()
    for _ in range(steps):
        batch = torch.randint(len(rows), (64,))
        real, told = rows[batch], conditions[batch]
        fake = gan.generate(torch.randn_like(real), told)
        losses.append(update(0, gan.discriminator_loss(real, fake.detach(), told, torch.rand(64, 1))))
        update(1, gan.generator_loss(fake, told))
    training = time.perf_counter() - start

    def sample(size: int) -> float:
        def run() -> list[Tensor]:
            noise = torch.randn(GENERATED_ROWS, rows.shape[1]).split(size)
            return [gan.generate(batch, torch.ones(len(batch), 1)) for batch in noise]

        return min(timeit.repeat(run, number=1, repeat=2))

    with torch.inference_mode():
        return {"training": training, "inference": min(map(sample, SCORING_BATCHES)), "loss": fmean(losses[-100:])}


def ours(name: str, rows: Tensor, labels: Tensor, length: int, seed: int) -> Figures:
    with tempfile.NamedTemporaryFile() as file:
        np.column_stack([labels, rows]).astype("<f8").tofile(file.name)
        command = [RELEASE / "examples/time_networks", name, file.name, rows.shape[1], length, seed]
        figures: Figures = json.loads(subprocess.check_output(list(map(str, command))))
        return figures


def compare(name: str, shape: tuple[int, int], length: int, seeds: int) -> None:
    make, peer = (designs, torch_gan) if name.endswith("gan") else (traces, torch_classifier)
    torch.manual_seed(0)
    rows, labels = make(*shape)
    rows = (rows - rows.mean(0)) / rows.std(0, correction=0)
    runs = [(ours(name, rows, labels, length, seed), peer(name, rows, labels, length)) for seed in range(seeds)]
    cells = [name, f"{shape[0]} x {shape[1]}", str(length)]
    for phase in ["training", "inference"]:
        we, they = (min(run[side][phase] for run in runs) for side in (0, 1))
        cells.append(f"{we * 1e3:.1f} / {they * 1e3:.1f} ms, {they / we:.1f}x")
    losses = [sorted(run[side]["loss"] for run in runs) for side in (0, 1)]
    print("| " + " | ".join([*cells, " / ".join(f"{each[0]:.3g} to {each[-1]:.3g}" for each in losses)]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--libraries", action="store_true")
    arguments = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    torch.set_num_threads(arguments.threads)
    print(
        "| Network | Rows | Epochs or steps | Training, ours / PyTorch | Inference | Final loss |\n"
        + "| --- " * 6
        + "|"
    )
    for name, shape, length in [
        ("mlp-attention", (2048, 1024), 10),
        ("mlp-attention", (1024, 10_000), 8),
        ("cnn-attention", (1024, 1024), 6),
        ("cnn-attention", (512, 5000), 3),
        ("wcgan", (704, 11), 300),
    ]:
        compare(name, shape, length, arguments.seeds)
    if arguments.libraries:
        subprocess.run(
            ["cargo", "run", "--release", "--example", "time"],
            cwd=Path(__file__).parent / "tensor-libraries",
            check=True,
        )


if __name__ == "__main__":
    main()
