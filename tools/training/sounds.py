"""What training sources play: speech, music, made-up events, and steady or electrical noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from .bridge import RATE, Array
from .corpus import Corpus

LABEL_HOP = 320
LOUD = 0.02  # Of a clip's mean power.
GAP_LABELS = 15  # Shorter gaps count as sound.


@dataclass
class Sound:
    signal: Array
    active: Array  # One flag for each LABEL_HOP samples.


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _filter(signal: Array, gain: Callable[[Array], Array], speed: float = 1) -> Array:
    """Apply a gain by frequency in Hz, and play `speed` times as fast."""
    size = max(2048, 1 << (len(signal) + 512).bit_length())
    new_size = 2 * round(64 / speed) * size // 128
    spectrum = np.fft.rfft(signal.astype(np.float32), size)
    coarse = gain(np.linspace(0, RATE / 2, 1025)[1:]).astype(np.float32)
    spectrum[1:] *= np.repeat(coarse, size // 2048)
    spectrum[0] = 0
    return np.fft.irfft(spectrum, new_size)[: len(signal) * new_size // size]


def _colour(rng: Generator, decibels: float) -> Callable[[Array], Array]:
    knots = np.log([50, 150, 400, 1000, 2000, 4000, 8000])
    levels = np.cumsum(rng.normal(0, decibels, len(knots)))
    return lambda hertz: 10 ** (np.interp(np.log(hertz), knots, levels - levels.mean()) / 20)


def _unit(signal: Array) -> Array:
    return signal / (signal.std() + 1e-9)


def _excerpt(rng: Generator, clips: list[Array], most: int) -> Array:
    clip = clips[rng.integers(len(clips))]
    start = rng.integers(max(1, len(clip) - most))
    return clip[start : start + most]


def _utterance(rng: Generator, clips: list[Array]) -> Array:
    clip = _excerpt(rng, clips, 4 * RATE - 600)
    clip = _unit(_filter(clip, _colour(rng, 2.5), log_uniform(rng, 0.8, 1.18)))
    # Recorded speech comes with a noise floor of its own, which studio prompts lack.
    if rng.random() < 0.85:
        return clip + 10 ** rng.uniform(-3, -1.5) * rng.standard_normal(len(clip), np.float32)
    clip = np.pad(clip, (rng.integers(RATE // 2), 0))
    return clip + 10 ** rng.uniform(-1.4, -0.6) * steady_noise(rng, len(clip))


def _tone(rng: Generator, count: int) -> Array:
    glide = rng.normal(0, 0.4) * rng.integers(2) * np.linspace(0, 1, count)
    pitch = np.minimum(log_uniform(rng, 200, 5000) * np.exp(glide), 7000)
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    orders = [k for k in range(1, rng.choice([2, 2, 4, 10])) if k * pitch.max() < 7800]
    return np.sum([np.sin(k * phase + rng.uniform(0, 6)) / k for k in orders], axis=0)


def _event(rng: Generator) -> Array:
    """A click, knock, beep, whistle or burst, with its loudest 50 ms at a talker's loud level."""
    count = int(log_uniform(rng, 0.005, 1.2) * RATE)
    kind = rng.random()
    if kind < 0.35:
        clip = _tone(rng, count)
    elif kind < 0.6:
        centre, width = np.log(log_uniform(rng, 200, 6000)), log_uniform(rng, 0.05, 1)
        clip = _filter(
            rng.normal(size=count), lambda hertz: np.exp(-(((np.log(hertz) - centre) / width) ** 2))
        )
    else:
        clip = _filter(rng.normal(size=count), _colour(rng, 5))
    ticks = np.arange(len(clip))
    clip = clip * np.minimum(1, np.minimum(ticks + 1, ticks[::-1] + 1) / log_uniform(rng, 1, 300))
    if rng.random() < 0.6:
        clip = clip * np.exp(-ticks * rng.uniform(1, 6) / count)
    return clip * np.sqrt(3 * 800 / (np.sum(clip[:800] ** 2) + 1e-20))


def _label(signal: Array) -> Array:
    loud = (signal.reshape(-1, LABEL_HOP) ** 2).mean(axis=1) > LOUD
    box = np.ones(GAP_LABELS)
    widened = np.convolve(np.pad(loud, GAP_LABELS), box, "same") > 0
    return (np.convolve(widened, box, "same") == GAP_LABELS)[GAP_LABELS:-GAP_LABELS]


def draw_sound(rng: Generator, corpus: Corpus, samples: int) -> Sound:
    """Clips of one kind with pauses between; `samples` is a multiple of LABEL_HOP."""
    kind, voice = rng.random(), corpus.voices[rng.integers(len(corpus.voices))]
    parts = [np.zeros(int(rng.uniform(0, 1.5) * RATE) * (rng.random() < 0.85))]
    while sum(map(len, parts)) < samples:
        if kind < 0.1:
            parts += [_event(rng), np.zeros(int(log_uniform(rng, 0.08, 1.5) * RATE))]
            continue
        if kind < 0.15 and corpus.music:
            parts.append(_unit(_excerpt(rng, corpus.music, rng.integers(2 * RATE, 8 * RATE))))
        else:
            parts.append(_utterance(rng, voice))
        parts.append(np.zeros(int(log_uniform(rng, 0.1, 2) * RATE)))
    signal = np.concatenate(parts)[:samples].astype(np.float32)
    return Sound(signal, _label(signal))


def steady_noise(rng: Generator, samples: int) -> Array:
    """A fan or a fridge: white or coloured noise, at times with a hum."""
    noise = rng.standard_normal(samples, np.float32)
    if rng.random() < 0.4:
        return noise
    noise = _unit(_filter(noise, _colour(rng, 5)))
    phase = 2 * np.pi * np.arange(samples, dtype=np.float32) / RATE
    for _ in range(rng.choice([0, 0, 1, 4])):
        noise += log_uniform(rng, 0.1, 2) * np.sin(log_uniform(rng, 50, 4000) * phase)
    return _unit(noise)


def electrical_noise(rng: Generator, mics: int, samples: int) -> Array:
    """Clicks, bursts or mains buzz, in every channel at once or in a single one."""
    signal = np.zeros(samples, np.float32)
    if rng.random() < 0.25:
        signal[rng.integers(100) :: rng.choice([133, 160, 267, 320])] = 10
        signal[: rng.integers(samples) * rng.integers(2)] = 0
    else:
        for start in rng.integers(samples, size=rng.integers(1, 12)):
            burst = _event(rng) if rng.random() < 0.5 else rng.normal(0, 30, rng.integers(1, 8))
            signal[start : start + len(burst)] += burst[: samples - start]
    gains = 1 + rng.normal(0, 0.05, mics) * rng.integers(2)
    if rng.random() < 0.25:
        gains = np.eye(mics)[rng.integers(mics)]
    return gains.astype(np.float32)[:, None] * signal
