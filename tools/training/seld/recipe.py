"""How SELDnet is started, what it sees at each stage, and its loss."""

import torch
from numpy.random import Generator
from torch import Tensor, nn

from . import fast
from .network import Seldnet
from .scenes import Scenes, draw_clips

STEP_FRAMES, SHORTEST = 2048, 64
DISTANCE_WEIGHT, PRIOR_LOGIT, NORM_BATCHES = 3, -2.5, 40


@torch.no_grad()
def initialise(network: Seldnet, scenes: Scenes, rng: Generator) -> None:
    """Standardise the features, and start from filters that compare channels within one bin."""
    mics = network.settings.mic_count
    values = fast.features(network, draw_clips(scenes, rng, 128, SHORTEST)[0])
    magnitudes = values[..., :mics].transpose(0, 1).flatten(1)
    # All channels share their figures, so that equal differences in level stay equal.
    network.mean[:mics], network.scale[:mics] = magnitudes.mean(1), 1 / (magnitudes.std(1) + 1e-6)
    network.scale[mics:] = 1 / torch.pi
    for block in network.blocks:
        block.conv.bias.zero_()
    first = network.blocks[0].conv.weight
    first[:, :, 1, 1] *= 4
    first[:, mics:] -= first[:, mics:].mean(dim=1, keepdim=True)
    first[::4, mics:] = 0
    first[1::2, :mics] -= first[1::2, :mics].mean(dim=1, keepdim=True)
    first[1::2, :mics] *= 2
    network.activity[1].bias.fill_(PRIOR_LOGIT)


def draw_loss(network: Seldnet, scenes: Scenes, rng: Generator, progress: float) -> Tensor:
    """Early steps take many short clips of single events, and late ones whole sequences."""
    settings = network.settings
    halvings = 2 if progress < 0.3 or not settings.recurrent else 1 if progress < 0.7 else 0
    frames = max(settings.sequence >> halvings, min(SHORTEST, settings.sequence))
    share = min(1, 1 / 3 + 4 * progress)
    audio, wanted = draw_clips(scenes, rng, STEP_FRAMES // frames, frames, share)
    logits, directions = fast.forward(network, fast.features(network, audio))
    targets = torch.from_numpy(wanted)
    active = targets.any(dim=3)
    entropy = nn.functional.binary_cross_entropy_with_logits(
        logits, active.float(), reduction="sum"
    )
    ways = directions[active].tanh()
    # Only a vector's direction is reported, and tanh cannot reach a unit vector on an axis.
    distance = (ways - 0.8 * targets[active]).norm(dim=1).sum()
    return (entropy + DISTANCE_WEIGHT * distance) / STEP_FRAMES


@torch.no_grad()
def measure_norms(network: Seldnet, scenes: Scenes, rng: Generator) -> None:
    """The averaged weights need batch statistics of their own."""
    for block in network.blocks:
        block.bn.reset_running_stats()
        block.bn.momentum = None
    for _ in range(NORM_BATCHES):
        draw_loss(network, scenes, rng, 1)
