"""What each network is trained to minimise. Each loss also mirrors its batch at random."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as surprise
from torch.nn.functional import smooth_l1_loss

from edge.vision import locate, rays, search
from edge.vision.networks import RAY_OVERLAP


def _coin() -> bool:
    return bool(torch.rand(()) < 0.5)


def _relit(images: Tensor) -> Tensor:
    """A little change of contrast and brightness, so that no example comes twice."""
    shape = (len(images), 1, 1, 1)
    return images * (1 + 0.08 * torch.randn(shape)) + 0.05 * torch.randn(shape)


def _miss(output: Tensor, target: Tensor, rounding: float) -> Tensor:
    return smooth_l1_loss(output, target, reduction="none", beta=rounding)


def _laplace(miss: Tensor, log2_doubt: Tensor, floor: float, evenness: float) -> Tensor:
    """Negative log likelihood, times a power of the doubt so that hard cases still teach."""
    doubt = torch.exp2(log2_doubt.clamp(-9, 2))
    return ((miss + floor) / doubt + log2_doubt * math.log(2)) * (doubt.detach() / 0.1) ** evenness


def finder_loss(net: nn.Module, images: Tensor, targets: Tensor) -> Tensor:
    presence, along, across, size = (column[:, None, None] for column in targets.T)
    if _coin():
        images, along = images.flip(3), -along
    if _coin() and _coin():  # most cameras are mounted upright
        images, across = images.flip(2), -across
    outputs = net(_relit(images))
    along = along - (torch.arange(search.COLUMNS) - (search.COLUMNS - 1) / 2)
    across = across - (torch.arange(search.ROWS) - (search.ROWS - 1) / 2)[:, None]
    along, across = torch.broadcast_tensors(along, across)
    radius = torch.exp2(size) / 2
    closeness = (1 - torch.maximum(along.abs(), across.abs()) / (0.9 + 0.2 * radius)).clamp(
        min=0
    ) + 1e-9
    owners = closeness / closeness.sum((1, 2), keepdim=True) * presence

    # A softmax over the cells and "none", whose logit is zero; any cell near the centre will do.
    logits = outputs[:, search.SCORE]
    everything = torch.logsumexp(nn.functional.pad(logits.flatten(1), (0, 1)), 1)
    near = torch.logsumexp((logits + (closeness * 3).clamp(max=1).log()).flatten(1), 1)
    choice = everything - presence.flatten() * near
    place = _miss(outputs[:, search.ALONG], along, 0.03) + _miss(
        outputs[:, search.ACROSS], across, 0.03
    )
    fit = place / (0.4 + radius) + _miss(outputs[:, search.SIZE], size.expand_as(along), 0.1)
    return (choice + 1.5 * (fit * owners).sum((1, 2))).mean()


def locator_loss(net: nn.Module, images: Tensor, targets: Tensor) -> Tensor:
    presence, right, down, size, stretch, skew, placed, shaped = targets.T
    if _coin():
        images, right, skew = images.flip(3), -right, -skew
    if _coin() and _coin():
        images, down, skew = images.flip(2), -down, -skew
    if _coin() and _coin() and _coin():
        images, right, down, stretch = images.transpose(2, 3), down, right, -stretch
    outputs = net(_relit(images).contiguous(memory_format=torch.channels_last)).flatten(1).T
    fine = outputs / locate.DETAIL
    centre = _miss(fine[locate.RIGHT], right, 0.02) + _miss(fine[locate.DOWN], down, 0.02)
    scale = _miss(fine[locate.SIZE], size, 0.03) * (0.3 + 0.7 * shaped)
    shape = (
        _miss(fine[locate.STRETCH], stretch, 0.02) + _miss(fine[locate.SKEW], skew, 0.02)
    ) * shaped
    geometry = _laplace((centre + 0.7 * scale + shape) / 3, outputs[locate.DOUBT] - 3, 0.005, 0.5)
    return surprise(outputs[locate.PRESENCE], presence) + 0.7 * (geometry * placed).mean()


def edger_loss(net: nn.Module, strips: Tensor, targets: Tensor) -> Tensor:
    if _coin():
        strips, targets = strips.flip(3), targets.flip(2)
    assert strips.shape[3] == targets.shape[2] + 2 * RAY_OVERLAP
    outputs, reach, pupil = net(strips)[:, :, 0], targets[:, 0], targets[:, 1]
    miss = _miss(outputs[:, rays.REACH] / rays.DETAIL, reach, 0.001)
    place = _laplace(miss, outputs[:, rays.DOUBT], 0.001, 0.2) * pupil
    seen = pupil * (miss.detach() < 0.06)
    return place.mean() + 0.5 * surprise(outputs[:, rays.SEEN], seen)


def judge_loss(net: nn.Module, features: Tensor, targets: Tensor) -> Tensor:
    logits = net(features).flatten(1)[:, : targets.shape[1]]
    return surprise(logits, targets)
