"""Writes PyTorch's outputs and gradients, in double precision, for crates/learning/neural/src/reference.rs.

    python bench/neural_reference.py > crates/learning/neural/src/reference.json

Both sides make their weights and inputs with `values`, so only the results need storing.
"""

import json
import math
from collections.abc import Iterable

import torch
from peers.networks import Gan, classifier
from torch import Tensor, nn
from torch.nn import functional

# Sizes that fill no whole vector or tile, and leave every convolution and pooling a remainder.
EXAMPLES, CLASSES, SAMPLES, FEATURES = 37, 3, 301, 11
PROJECTIONS = 4


def values(tag: int, *shape: int) -> Tensor:
    """Numbers from -1 to 1 that single precision holds exactly."""
    mixed = (torch.arange(math.prod(shape)) + 1_000_003 * tag) * 2_654_435_761 % 2**32
    mixed = (mixed ^ (mixed >> 15)) * 668_265_263 % 2**32
    return (((mixed ^ (mixed >> 13)) >> 8).double() / 2**23 - 1).reshape(shape)


def in_our_order(tensor: Tensor) -> Tensor:
    """PyTorch keeps a convolution's weights as outputs, channels, taps; laocoon as outputs, taps, channels."""
    return tensor.transpose(1, 2) if tensor.dim() == 3 else tensor


def fill(parameters: Iterable[nn.Parameter]) -> None:
    """At this scale about half of a critic's slopes are steep enough to be penalised."""
    for tag, parameter in enumerate(parameters):
        view = in_our_order(parameter.data)
        view.copy_(values(tag, *view.shape) * (0.25 if view.dim() == 1 else 2.25 / math.sqrt(view[0].numel())))


def rounded(tensor: Tensor) -> list[float]:
    return [float(f"{value:.7g}") for value in tensor.detach().flatten().tolist()]


def digests(loss: Tensor, network: nn.Module) -> list[list[float]]:
    """Each gradient's length and a few projections, which a wrong value anywhere would move."""
    gradients = torch.autograd.grad(loss, list(network.parameters()), retain_graph=True)
    flat = [in_our_order(gradient).flatten() for gradient in gradients]
    return [rounded(torch.cat([each.norm()[None], values(50, PROJECTIONS, len(each)) @ each])) for each in flat]


def classifier_case(name: str) -> dict[str, object]:
    network = classifier(name, SAMPLES, CLASSES)
    fill(network.parameters())
    rows, labels, weights = values(60, SAMPLES, EXAMPLES).T, torch.arange(EXAMPLES) % CLASSES, values(61, EXAMPLES) + 2
    mask = [(values(62, network.dense[0].in_features, EXAMPLES).T > -0.4) * 1.5] if name.startswith("cnn") else []

    def loss() -> Tensor:
        return functional.cross_entropy(network(rows, *mask), labels, reduction="none") @ weights / weights.sum()

    case: dict[str, object] = {"outputs": rounded(network(rows, *mask).T), "gradients": digests(loss(), network)}
    adam, losses = torch.optim.Adam(network.parameters(), 1e-3), []
    for _ in range(4):
        adam.zero_grad()
        losses.append(loss())
        losses[-1].backward()
        adam.step()
    return case | {"losses": rounded(torch.stack(losses))}


def gan_case(kind: str) -> dict[str, object]:
    gan = Gan(kind, FEATURES, CLASSES)
    fill([*gan.generator.parameters(), *gan.discriminator.parameters()])
    conditions = functional.one_hot(torch.arange(EXAMPLES) % CLASSES)[:, 1 : CLASSES if "c" in kind else 1].double()
    real, noise = values(60, FEATURES, EXAMPLES).T, values(61, FEATURES, EXAMPLES).T
    fake = gan.generate(noise, conditions)
    losses = [
        gan.generator_loss(fake, conditions),
        gan.discriminator_loss(real, fake.detach(), conditions, values(62, EXAMPLES, 1).abs()),
    ]
    gradients = digests(losses[0], gan.generator) + digests(losses[1], gan.discriminator)
    return {"outputs": rounded(fake.T), "gradients": gradients, "losses": rounded(torch.stack(losses))}


if __name__ == "__main__":
    torch.set_default_dtype(torch.float64)
    cases = {name: classifier_case(name) for name in ["mlp", "mlp-attention", "cnn", "cnn-attention"]}
    cases |= {kind: gan_case(kind) for kind in ["gan", "cgan", "wgan", "wcgan"]}
    print("{\n" + ",\n".join(f'"{name}": {json.dumps(case)}' for name, case in cases.items()) + "\n}")
