"""Float twins of the integer networks, and the loop that trains them."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from edge.vision.jit import Array
from edge.vision.networks import Network

Examples = tuple[Array, Array]
"""Inputs in NET format, indexed by example, row, column and channel, and their targets."""
Loss = Callable[[nn.Module, Tensor, Tensor], Tensor]


class Twin(nn.Sequential):  # type: ignore[misc]
    """Batch normalisation speeds training up, and folds into the weights afterwards."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        for layer in network.layers:
            channels, window = layer.result.channels, (layer.rows, layer.columns)
            self.append(
                nn.Conv2d(
                    layer.source.channels,
                    channels,
                    window,
                    layer.stride,
                    layer.source.border,
                    bias=not layer.rectified,
                )
            )
            if layer.rectified:
                self.extend(nn.Sequential(nn.BatchNorm2d(channels), nn.ReLU(inplace=True)))
        self.to(memory_format=torch.channels_last)

    def integers(self) -> Array:
        packed, modules = np.zeros(self.network.weight_count, np.int16), list(self.eval())
        for index, layer in enumerate(self.network.layers):
            convolution = modules[3 * index]
            if layer.rectified:
                convolution = fuse_conv_bn_eval(convolution, modules[3 * index + 1])
            weights = convolution.weight.detach().permute(0, 2, 3, 1).double().numpy()
            packed[layer.start : layer.end] = layer.pack(
                weights, convolution.bias.detach().double().numpy()
            )
        return packed


def _batch(pools: Sequence[Examples], size: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """An equal number from each pool."""
    picks = [rng.integers(len(inputs), size=size // len(pools)) for inputs, _ in pools]
    inputs, targets = (
        torch.from_numpy(
            np.concatenate([pool[part][rows] for pool, rows in zip(pools, picks, strict=True)])
        )
        for part in (0, 1)
    )
    return inputs.permute(0, 3, 1, 2).float().mul_(1 / 256), targets


def train(
    twin: Twin,
    loss: Loss,
    pools: Sequence[Examples],
    steps: int,
    batch: int,
    rate: float,
    title: str,
) -> float:
    """Returns the mean loss of the last twentieth of the steps."""
    rng, losses = np.random.default_rng(steps), []
    matrices = [parameter for parameter in twin.parameters() if parameter.ndim > 1]
    others = [parameter for parameter in twin.parameters() if parameter.ndim == 1]
    optimiser = torch.optim.AdamW(
        [{"params": matrices, "weight_decay": 0.03}, {"params": others, "weight_decay": 0}],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, steps, pct_start=0.08, anneal_strategy="linear"
    )
    twin.train()
    for _ in track(range(steps), title, transient=True):
        value = loss(twin, *_batch(pools, batch, rng))
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(twin.parameters(), 2.0, foreach=True)
        optimiser.step()
        schedule.step()
        losses.append(value.item())
    return float(np.mean(losses[-max(steps // 20, 1) :]))
