"""PyTorch's outputs at each stage, for tests/node/paper/test_paper_reference.c to check C against.

Run as a module, it rewrites the small models in tests/data/paper.
"""

import wave
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from ..bridge import RATE, ROOT, Array
from ..model_file import save_model
from .features import coordinates
from .network import LAGS, NeuralSrp, Settings


def _defined_correlations(audio: Array, settings: Settings) -> Tensor:
    """By the paper's definition, so that the C features are checked too."""
    frames = torch.from_numpy(audio).double().unfold(1, settings.frame, settings.hop)
    frames = frames[:, : settings.frame_count(audio.shape[1])] * torch.hann_window(settings.frame)
    spectra = torch.fft.rfft(frames)
    spectra /= spectra.abs() + 1e-8
    first, second = np.triu_indices(len(audio), 1)
    gcc = torch.fft.irfft(spectra[first] * spectra[second].conj()).roll(LAGS // 2, 2)[..., :LAGS]
    return (gcc.abs() if settings.absolute else gcc).float().contiguous()


def write_recording(model: Path, coded: Array, array: str) -> None:
    """Write 16-bit samples beside the model file, and a site file whose node has `array`."""
    recording = model.with_suffix(".wav")
    with wave.open(str(recording), "wb") as file:
        file.setparams((len(coded), 2, RATE, 0, "NONE", ""))
        file.writeframes(coded.T.tobytes())
    node = f"  - name: array\n    file: {recording.name}\n    {array}\n"
    model.with_suffix(".yaml").write_text(f"nodes:\n{node}")


@torch.no_grad()
def write_reference(
    model: Path, network: NeuralSrp, settings: Settings, audio: Array, mics: Array
) -> None:
    """Write a recording, its site file and the expected outputs beside the model file."""
    coded = np.rint(audio * 30000 / np.abs(audio).max()).astype("<i2")
    mics = mics.round(5)
    write_recording(model, coded, f"mics: {mics.tolist()}")
    network.eval()
    gcc, places = _defined_correlations(coded / 32768, settings), coordinates(mics)
    vectors = network.encode(gcc, places)
    directions, logits = network.decode(vectors.sum(dim=0))
    stages = {"gcc": gcc, "pair_metadata": places, "pair_vectors": vectors}
    stages |= {"direction": directions.contiguous(), "activity_logit": logits}
    save_file(stages, model.with_suffix(".expected.safetensors"))


@torch.no_grad()
def _write_small(name: str, settings: Settings, mic_count: int, samples: int) -> None:
    """Random weights, with slopes and scales of both signs, and outputs that follow the input."""
    torch.manual_seed(1)
    rng = np.random.default_rng(1)
    network = NeuralSrp(settings)
    for module in network.modules():
        if isinstance(module, nn.PReLU):
            module.weight.uniform_(-0.9, 0.6)
        if isinstance(module, nn.BatchNorm2d):
            module.weight.normal_()
            module.bias.normal_(0, 0.3)
            module.momentum = None
    network.fnn_pairwise.blocks[0][0].weight[:, settings.width :] *= 0.1
    sound = rng.normal(size=samples)
    audio = np.stack([np.roll(sound, rng.integers(8)) for _ in range(mic_count)])
    audio += rng.normal(0, 0.5, audio.shape)
    mics = rng.uniform(-0.06, 0.06, (mic_count, 3))
    logits = network(_defined_correlations(audio, settings), coordinates(mics))[1]
    network.fnn_activity.blocks[-1][0].bias -= logits.mean(dim=0)  # Tracks come and go.
    path = ROOT / "tests" / "data" / "paper" / f"{name}.safetensors"
    save_model(path, network.state_dict(), settings.metadata())
    write_reference(path, network, settings, audio, mics)


if __name__ == "__main__":
    _write_small("pooled", Settings(256, 192, channels=16, width=16), 6, 4400)
    _write_small("causal", Settings(320, 160, True, False, 2, channels=16, width=32), 4, 2300)
