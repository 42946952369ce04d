"""laocoon's networks in PyTorch: the reference for its gradients and the peer for its speed."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
import torch._dynamo  # The first optimiser would load it, on the clock.
from torch import Tensor, nn
from torch.nn import functional


def dense(widths: Sequence[int]) -> nn.Sequential:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU(inplace=True))]
    return nn.Sequential(*layers[:-1])


def initialise(network: nn.Module) -> None:
    """Keras's defaults, which laocoon follows."""
    for parameter in network.parameters():
        (nn.init.zeros_ if parameter.dim() == 1 else nn.init.xavier_uniform_)(parameter)


class Mlp(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, columns: int, classes: int, attention: bool) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.Linear(columns, 3), nn.Tanh(), nn.Linear(3, columns)) if attention else None
        self.dense = dense([columns, 20, 50, classes])

    def forward(self, rows: Tensor) -> Tensor:
        if self.gate is not None:
            rows = rows * self.gate(rows).softmax(1) * rows.shape[1]
        return self.dense(rows)


class Cnn(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, columns: int, classes: int, attention: bool) -> None:
        super().__init__()
        stages = [
            layer
            for sizes in [(1, 16, 8), (16, 64, 4), (64, 256, 4)]
            for layer in (nn.Conv1d(*sizes, stride=2), nn.ReLU(inplace=True), nn.MaxPool1d(2))
        ]
        self.convolutions = nn.Sequential(*stages)
        self.attention = attention
        self.dense = dense([self.convolutions(torch.zeros(1, 1, columns)).numel(), 128, classes])

    def forward(self, rows: Tensor, mask: Tensor | None = None) -> Tensor:
        maps = self.convolutions(rows.unsqueeze(1))
        if self.attention:
            maps = maps * maps.softmax(2) * maps.shape[2]
        flat = maps.transpose(1, 2).flatten(1)
        return self.dense(functional.dropout(flat, 0.3, self.training) if mask is None else flat * mask)


def classifier(name: str, columns: int, classes: int) -> nn.Module:
    network = (Cnn if name.startswith("cnn") else Mlp)(columns, classes, name.endswith("attention"))
    initialise(network)
    return network


class Gan:
    """`conditions` has a column for each class but the first, or none for an unconditional kind."""

    def __init__(self, kind: str, columns: int, classes: int) -> None:
        inputs = columns + (classes - 1 if "c" in kind else 0)
        self.wasserstein = kind.startswith("w")
        self.generator = dense([inputs, 128, 256, 512, columns])
        self.discriminator = dense([inputs, 512, 256, 128, 1])
        initialise(self.generator)
        initialise(self.discriminator)

    def generate(self, noise: Tensor, conditions: Tensor) -> Tensor:
        return self.generator(torch.cat([noise, conditions], 1))

    def judge(self, rows: Tensor, conditions: Tensor) -> Tensor:
        return self.discriminator(torch.cat([rows, conditions], 1))

    def loss(self, wrong: Tensor) -> Tensor:
        return (wrong if self.wasserstein else functional.softplus(wrong)).mean()

    def discriminator_loss(self, real: Tensor, fake: Tensor, conditions: Tensor, shares: Tensor) -> Tensor:
        on_real, on_fake = self.judge(torch.cat([real, fake]), conditions.repeat(2, 1)).chunk(2)
        loss = self.loss(-on_real) + self.loss(on_fake)
        if not self.wasserstein:
            return loss
        between = torch.lerp(fake, real, shares).requires_grad_()
        (slopes,) = torch.autograd.grad(self.judge(between, conditions).sum(), between, create_graph=True)
        return loss + 10 * (slopes.norm(dim=1) - 1).relu().square().mean()

    def generator_loss(self, fake: Tensor, conditions: Tensor) -> Tensor:
        return self.loss(-self.judge(fake, conditions))


def standardised(values: Any) -> tuple[Tensor, Tensor, Tensor]:
    """The rows, and the centres and spreads that they were scaled by."""
    rows = torch.as_tensor(values, dtype=torch.float32)
    centres = rows.mean(0)
    rows = rows - centres
    spreads = rows.square().mean(0).sqrt()
    return rows.div_(spreads), centres, spreads


def train(name: str, values: Any, labels: Any, epochs: int, output: Path) -> Path:
    (rows, centres, spreads), truth = standardised(values), torch.as_tensor(labels)
    network = classifier(name, rows.shape[1], 2)
    adam = torch.optim.Adam(network.parameters(), 1e-3, fused=True)
    for _ in range(epochs):
        for batch in torch.randperm(len(rows)).split(32):
            adam.zero_grad()
            functional.cross_entropy(network(rows[batch]), truth[batch]).backward()  # type: ignore[no-untyped-call, unused-ignore]
            adam.step()
    torch.save([network, centres, spreads], output)
    return output


def accuracy(model: Path, values: Any, labels: Any) -> float:
    network, centres, spreads = torch.load(model, weights_only=False)
    network.eval()
    with torch.inference_mode():
        scores = torch.cat([network((batch - centres) / spreads) for batch in torch.as_tensor(values).split(64)])
    return float((scores.argmax(1) == torch.as_tensor(labels)).float().mean())


def augment(kind: str, values: Any, labels: Any, steps: int, count: int) -> Any:
    rows, centres, spreads = standardised(values)
    gan, conditions = Gan(kind, rows.shape[1], 2), torch.as_tensor(labels)[:, None].float()
    players = [list(gan.discriminator.parameters()), list(gan.generator.parameters())]
    adams = [torch.optim.Adam(parameters, 5e-4, (0.5, 0.9), fused=True) for parameters in players]

    def update(player: int, loss: Any) -> None:
        adams[player].zero_grad()
        loss.backward(inputs=players[player])
        adams[player].step()

    for _ in range(steps):
        batch = torch.randint(len(rows), (64,))
        real, told = rows[batch], conditions[batch]
        fake = gan.generate(torch.randn_like(real), told)
        update(0, gan.discriminator_loss(real, fake.detach(), told, torch.rand(64, 1)))
        update(1, gan.generator_loss(fake, told))
    with torch.inference_mode():
        made = gan.generate(torch.randn(count, rows.shape[1]), (torch.arange(count) % 2)[:, None].float())
    return (made * spreads + centres).numpy()
