"""SELDnet in plain PyTorch. This defines the model file's tensors and what they compute."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

# From common/seld.h.
FRAME, HOP, BINS, MAX_SEQUENCE, LOG_FLOOR = 512, 256, 256, 512, 1e-4
POOLS, LAST_BINS = (8, 8, 2), 2


@dataclass
class Settings:
    classes: list[str]
    mics: Tensor | None = None  # [mics, 3]; None for first-order Ambisonics.
    recurrent: bool = True
    logarithm: bool = True
    sequence: int = 256
    channels: int = 64
    width: int = 128

    @property
    def mic_count(self) -> int:
        return 4 if self.mics is None else len(self.mics)

    def metadata(self) -> dict[str, str]:
        numbers = {name: getattr(self, name) for name in ("recurrent", "logarithm", "sequence")}
        texts = {"family": "seld", "classes": ",".join(self.classes)}
        return texts | {name: str(int(value)) for name, value in numbers.items()}


def spectra(audio: Tensor) -> Tensor:
    """From [mics, samples] to [mics, frames, BINS], which leaves out the bin at 0 Hz."""
    window = torch.hann_window(FRAME, dtype=audio.dtype)
    return torch.fft.rfft(audio.unfold(1, FRAME, HOP) * window)[..., 1:]


class Block(nn.Module):
    def __init__(self, inputs: int, channels: int, pool: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, channels, 3, padding=1)
        self.bn = nn.BatchNorm2d(channels)
        self.pool = pool

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.max_pool2d(self.bn(self.conv(x)).relu(), (1, self.pool))


class Seldnet(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        inputs, channels, width = 2 * settings.mic_count, settings.channels, settings.width
        self.register_buffer("mean", torch.zeros(inputs, BINS))
        self.register_buffer("scale", torch.ones(inputs, BINS))
        self.register_buffer("mics", settings.mics)
        pools = POOLS if settings.recurrent else (*POOLS, 1, 1)
        self.blocks = nn.ModuleList(
            Block(channels if index else inputs, channels, pool) for index, pool in enumerate(pools)
        )
        sizes = [LAST_BINS * channels] + [width] * (2 if settings.recurrent else 0)
        self.grus = nn.ModuleList(
            nn.GRU(size, width, batch_first=True, bidirectional=True) for size in sizes[:-1]
        )
        self.activity, self.direction = (
            nn.Sequential(nn.Linear(sizes[-1], width), nn.Linear(width, outputs))
            for outputs in (len(settings.classes), 3 * len(settings.classes))
        )

    def features(self, audio: Tensor) -> Tensor:
        """From [mics, samples] to [2 * mics, frames, BINS]: magnitudes, then phases."""
        bins = spectra(audio)
        magnitudes = (bins.abs() + LOG_FLOOR).log() if self.settings.logarithm else bins.abs()
        # Adding zero clears the sign of a zero, which would otherwise turn silence's phase to pi.
        phases = torch.atan2(bins.imag + 0.0, bins.real + 0.0)
        return (torch.cat([magnitudes, phases]).float() - self.mean[:, None]) * self.scale[:, None]

    def heads(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Each class's activity before its sigmoid, and its [x, y, z] before their tanh."""
        return self.activity(x), self.direction(x).unflatten(-1, (-1, 3))

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """From [sequences, 2 * mics, frames, BINS] to `heads` for each sequence and frame."""
        for block in self.blocks:
            x = block(x)
        x = x.transpose(1, 2).flatten(2)
        for gru in self.grus:
            forwards, backwards = gru(x)[0].chunk(2, dim=2)
            x = forwards * backwards
        return self.heads(x)
