"""laocoon's networks in PyTorch: the reference for its gradients and the peer for its speed."""

from collections.abc import Sequence
from itertools import pairwise

import torch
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
