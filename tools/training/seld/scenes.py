"""Folders from `earshot simulate`, and endlessly varied clips from them."""

import csv
import ctypes
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from tqdm import tqdm

from ..bridge import RATE, Array, Vec3, create
from ..paper.features import MAX_MICS
from .network import HOP

TRUTH_SECONDS = 0.02  # Between the rows of truth.csv.
TICK = HOP // 4  # Samples between the targets, and between the places where a clip may start.
FULL_SCALE = 32768
SPEEDS = np.array([56, 60, 63, 64, 70, 72]) / 64  # These keep the transforms' lengths smooth.
COLOUR_DB, COLOUR_KNOTS, GAIN_DB = 4, 8, (-10, 6)


class _Recording(ctypes.Structure):
    _fields_ = (
        ("samples", ctypes.c_int64),
        ("mic_count", ctypes.c_int),
        ("ambisonic", ctypes.c_bool),
        ("rotation", Vec3 * 3),
        ("mics", Vec3 * MAX_MICS),
    )


@dataclass
class Scene:
    audio: Array  # [mics, samples] in 16 bits.
    targets: Array  # [ticks, classes, 3]: a unit vector, or zeros while the class is silent.
    overlap: int  # The most events at once.


@dataclass
class Scenes:
    items: list[Scene]
    classes: list[str]
    mics: list[list[float]] | None  # None for Ambisonics.


def read_audio(site: Path) -> tuple[Array, _Recording]:
    recording = _Recording()
    samples = create("seld_bridge_recording", bytes(site), ctypes.byref(recording))
    size = 4 * recording.mic_count * recording.samples
    audio = np.frombuffer(ctypes.string_at(samples, size), np.float32)
    ctypes.CDLL(None).free(samples)
    return audio.reshape(recording.mic_count, -1).copy(), recording


def _read_targets(truth: Path, classes: list[str], times: Array) -> Array:
    events = defaultdict(list)
    with truth.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["class"] not in classes:
                raise ValueError(f"{truth} has the class '{row['class']}', and classes.txt has not")
            numbers = [float(row[column]) for column in ("time", "active", "x", "y", "z")]
            events[row["source"], classes.index(row["class"])].append(numbers)
    targets = np.zeros((len(times), len(classes), 3), np.float32)
    for (_, label), rows in events.items():
        known, *columns = np.transpose(rows)
        ticks = np.flatnonzero(
            (times >= known[0] - TRUTH_SECONDS / 2) & (times < known[-1] + TRUTH_SECONDS / 2)
        )
        values = np.stack([np.interp(times[ticks], known, column) for column in columns], axis=1)
        active = values[:, 0] > 0.5
        targets[ticks[active], label] = values[active, 1:]
    return targets


def _vary(audio: Array, samples: int, rng: Generator) -> Array:
    """Resample to `samples` and colour all channels alike, so that few clips stand for many."""
    spectrum = torch.fft.rfft(torch.from_numpy(audio))
    knots = np.linspace(0, 1, COLOUR_KNOTS) ** 2 * spectrum.shape[1]
    levels = np.interp(np.arange(spectrum.shape[1]), knots, rng.normal(0, COLOUR_DB, len(knots)))
    varied = torch.fft.irfft(spectrum * 10 ** (torch.from_numpy(levels).float() / 20), samples)
    gain = float(np.abs(audio).max()) / (float(varied.abs().max()) + 1e-12)
    return (varied * gain * (FULL_SCALE - 1)).round().to(torch.int16).numpy()


def _load(folder: Path, rng: Generator) -> Scenes:
    audio, recording = read_audio(folder / "site.yaml")
    classes = (folder / "classes.txt").read_text(encoding="utf-8").splitlines()
    # Another speed would change the delays between microphones. Ambisonics has none.
    samples = round(audio.shape[1] * (rng.choice(SPEEDS) if recording.ambisonic else 1))
    times = np.arange(0, samples, TICK) * audio.shape[1] / samples / RATE
    targets = _read_targets(folder / "truth.csv", classes, times) @ np.array(recording.rotation)
    overlap = int(targets.any(axis=2).sum(axis=1).max())
    scene = Scene(_vary(audio, samples, rng), targets.astype(np.float16), overlap)
    mics = None if recording.ambisonic else np.array(recording.mics)[: recording.mic_count].tolist()
    return Scenes([scene], classes, mics)


def load_scenes(roots: list[Path], rng: Generator) -> Scenes:
    """Every scene below `roots`, the least crowded first."""
    folders = []
    for root in roots:
        found = sorted(path.parent for path in root.rglob("classes.txt"))
        if not found:
            raise ValueError(f"{root} holds no scene from 'earshot simulate --events'")
        folders += found
    scenes = _load(folders[0], rng)
    for folder in tqdm(folders[1:], "scenes", mininterval=2):
        other = _load(folder, rng)
        if other.classes != scenes.classes or other.mics != scenes.mics:
            raise ValueError(f"{folder} and {folders[0]} differ in their classes or their array")
        scenes.items += other.items
    scenes.items.sort(key=lambda scene: scene.overlap)
    return scenes


def _turn(rng: Generator) -> Array:
    """About the vertical, with mirror images, which leaves the elevations as they are spread."""
    angle, (left, up) = rng.uniform(0, 2 * np.pi), rng.choice([-1, 1], 2)
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [left * sin, left * cos, 0], [0, 0, up]], np.float32)


def draw_clips(
    scenes: Scenes, rng: Generator, clips: int, frames: int, share: float = 1
) -> tuple[Array, Array]:
    """Audio and each frame's targets, from the least crowded `share` of the scenes."""
    ticks, mic_count = (frames + 1) * HOP // TICK, len(scenes.items[0].audio)
    audio = np.empty((clips, mic_count, ticks * TICK), np.float32)
    targets = np.empty((clips, frames, len(scenes.classes), 3), np.float32)
    for clip in range(clips):
        scene = scenes.items[int(rng.uniform(0, share) * len(scenes.items))]
        start = rng.integers(scene.audio.shape[1] // TICK - ticks + 1)
        mix, turn = np.eye(mic_count, dtype=np.float32), np.eye(3, dtype=np.float32)
        if scenes.mics is None:
            turn = _turn(rng)
            mix[1:, 1:] = np.roll(turn, -1, (0, 1))  # The channels are W, Y, Z, X.
        mix *= rng.choice([-1, 1]) * 10 ** (rng.uniform(*GAIN_DB) / 20) / FULL_SCALE
        audio[clip] = mix @ scene.audio[:, start * TICK : (start + ticks) * TICK].astype(np.float32)
        targets[clip] = scene.targets[start : start + ticks : HOP // TICK][1:] @ turn.T
    return audio, targets
