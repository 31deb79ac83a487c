"""PyTorch's outputs, for tests/node/seld/test_seld_reference.c to check C against.

Run as a module, it rewrites the small models in tests/data/seld.
"""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import save_file
from torch import Tensor, nn

from ..bridge import ROOT, Array
from ..model_file import save_model
from ..paper.reference import write_recording
from .network import FRAME, HOP, Seldnet, Settings, spectra

NOISE = 0.3  # Of the RMS level of the sound.


def _add_noise(audio: Array, rng: Generator) -> Array:
    """Return 16-bit samples with no phase so near to pi that rounding could make it -pi."""
    while True:
        noisy = audio + rng.normal(0, NOISE * audio.std(), audio.shape)
        noisy[:, : FRAME + HOP] = 0  # Silence must have a phase too.
        coded = np.rint(noisy * 30000 / np.abs(noisy).max()).astype("<i2")
        bins = spectra(torch.from_numpy(coded / 32768))[..., :-1]
        rounding = 3e-7 * bins.abs().square().mean(dim=2, keepdim=True).sqrt()
        if not ((bins.real < 0) & (bins.imag.abs() < rounding)).any():
            return coded


def run_whole(network: Seldnet, audio: Tensor) -> tuple[Tensor, Tensor]:
    """Each frame's activities and directions, a sequence at a time."""
    sequences = network.features(audio).split(network.settings.sequence, dim=1)
    logits, ways = zip(*(network(sequence[None]) for sequence in sequences), strict=True)
    return torch.cat(logits, dim=1)[0].sigmoid(), torch.cat(ways, dim=1)[0].tanh()


@torch.no_grad()
def write_reference(model: Path, network: Seldnet, audio: Array, rng: Generator) -> None:
    """Write a recording, its site file and the expected outputs beside the model file."""
    torch.set_float32_matmul_precision("highest")
    coded, mics = _add_noise(audio, rng), network.settings.mics
    array = "array: foa" if mics is None else f"mics: {mics.double().numpy().round(5).tolist()}"
    write_recording(model, coded, array)
    activity, direction = run_whole(network.eval(), torch.from_numpy(coded / 32768))
    expected = {"activity": activity, "direction": direction}
    save_file(expected, model.with_suffix(".expected.safetensors"))


@torch.no_grad()
def _write_small(name: str, settings: Settings, samples: int) -> None:
    """Random weights, with scales of both signs, and classes that come and go."""
    torch.manual_seed(1)
    rng = np.random.default_rng(1)
    network = Seldnet(settings)
    network.mean.normal_(0, 0.2)
    network.scale.uniform_(0.3, 0.6)
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.weight.normal_()
            module.bias.normal_(0, 0.3)
            module.momentum = None
    for parameter in network.grus.parameters():
        parameter.mul_(2)
    # Each microphone hears one sound, and none is so much weaker that it would count as faulty.
    audio = rng.normal(0, 0.15, samples) * rng.uniform(0.5, 1, (settings.mic_count, 1))
    audio *= 1 + 0.8 * np.sin(np.arange(samples) / 700)
    activity = run_whole(network, torch.from_numpy(audio + rng.normal(0, 0.05, audio.shape)))[0]
    network.activity[1].bias -= activity.logit().mean(dim=0)
    path = ROOT / "tests" / "data" / "seld" / f"{name}.safetensors"
    save_model(path, network.state_dict(), settings.metadata())
    write_reference(path, network, audio, rng)


if __name__ == "__main__":
    CLASSES = ["knock", "door slam", "téléphone"]
    MICS = torch.tensor([[0.04, 0, 0], [0, 0.04, 0], [-0.04, 0, 0]])  # As fuzz_model.c has them.
    _write_small("ambisonic", Settings(CLASSES, sequence=68, channels=16, width=16), 19100)
    _write_small("array", Settings(CLASSES[:2], MICS, False, False, 6, 16, 48), 5400)
