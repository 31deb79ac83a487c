"""Training clips: a changing pool of rooms whose sources are mixed afresh for each clip."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from . import bridge
from .bridge import RATE, STEP_SAMPLES, STEP_SPAN, Array
from .corpus import Corpus
from .layouts import Rig, draw_emitter, draw_room
from .sounds import LABEL_HOP, draw_sound, electrical_noise, steady_noise

STEPS = 80
CLIP_SAMPLES = (STEPS - 1) * STEP_SAMPLES + STEP_SPAN
STEM_SAMPLES = 280 * LABEL_HOP
LOOK_AHEAD = 1920  # From the instant that a step describes to the end of its audio.
SETTLING_STEPS = 4  # Until then, a sound cannot be told from the background.

RigMaker = Callable[[Generator, Array, bool], Rig]


@dataclass
class Stem:
    """One source as the microphones hear it."""

    coded: Array  # 16 bits, to keep the pool small.
    scale: float
    active: Array
    path: Array
    direct_power: float

    def audio(self, start: int, gain: float) -> Array:
        return self.coded[:, start : start + CLIP_SAMPLES] * np.float32(gain * self.scale)


@dataclass
class Stage:
    rig: Rig
    rough: bool
    sources: list[Stem]
    fan: Stem | None


@dataclass
class Clip:
    audio: Array  # [mics, samples]
    rig: Rig
    places: Array  # [steps, sources, 3], in the node's frame.
    active: Array  # [steps, sources]: must be reported.
    allowed: Array  # [steps, sources]: may be reported.


def _make_stage(rng: Generator, corpus: Corpus, make_rig: RigMaker) -> Stage:
    rough = rng.random() < 0.4
    room = draw_room(rng, rough)
    size = np.array(room.size)
    rig = make_rig(rng, size, rough)

    def make_stem(signal: Array, active: Array, still: bool) -> Stem:
        emitter = draw_emitter(rng, signal, size, rig, rough)
        emitter.path = emitter.path[:1] if still else emitter.path
        centre = rig.centre if rig.rigid else None
        audio = bridge.render(room, emitter, rig.actual, centre, int(rng.integers(2**62)))
        scale = float(np.abs(audio).max()) / 32000 + 1e-20
        direct = np.mean(1 / ((emitter.path[:, None] - rig.actual) ** 2).sum(axis=2))
        return Stem(np.rint(audio / scale).astype(np.int16), scale, active, emitter.path, direct)

    count = rng.choice([2, 3, 4], p=[0.5, 0.42, 0.08])
    sounds = [draw_sound(rng, corpus, STEM_SAMPLES) for _ in range(count)]
    sources = [make_stem(sound.signal, sound.active, False) for sound in sounds]
    fan = None
    if rng.random() < 0.5:
        fan = make_stem(steady_noise(rng, STEM_SAMPLES), np.zeros(0), True)
        fan.direct_power = float(np.mean((fan.coded[:, ::7] * fan.scale) ** 2))
    return Stage(rig, rough, sources, fan)


def _any_between(active: Array, instants: Array, before: float, after: float) -> Array:
    counts = np.concatenate([[0], np.cumsum(active)])
    first, last = (np.rint((instants + t * RATE) / LABEL_HOP).astype(int) for t in (-before, after))
    return np.asarray(counts[last.clip(0, len(active))] > counts[first.clip(0, len(active))])


def _places(stem: Stem, rig: Rig, instants: Array) -> Array:
    ticks = np.linspace(0, STEM_SAMPLES - 1, len(stem.path))
    points = np.stack([np.interp(instants, ticks, axis) for axis in stem.path.T], axis=1)
    return np.asarray((points - rig.centre) @ rig.rotation)


class ScenePool:
    """Renders a new room for every `reuse` clips; the newest `size` rooms stay in use."""

    def __init__(
        self, rng: Generator, corpus: Corpus, make_rig: RigMaker, size: int = 800, reuse: int = 6
    ) -> None:
        self.rng, self.corpus, self.make_rig = rng, corpus, make_rig
        self.size, self.reuse, self.drawn = size, reuse, 0
        self.stages: list[Stage] = []
        self.white = rng.standard_normal(40 * CLIP_SAMPLES, np.float32)
        self.coloured = [steady_noise(rng, 6 * CLIP_SAMPLES) for _ in range(8)]

    def _sensor_noise(self, mics: int) -> Array:
        rng = self.rng
        bank = self.white if rng.random() < 0.7 else self.coloured[rng.integers(8)]
        starts = rng.choice((len(bank) - CLIP_SAMPLES) // 2500, mics, replace=False) * 2500
        return np.stack([bank[start : start + CLIP_SAMPLES] for start in starts])

    def draw(self) -> Clip:
        young = len(self.stages) < self.size // 10
        if self.drawn % (1 if young else self.reuse) == 0:
            self.stages.append(_make_stage(self.rng, self.corpus, self.make_rig))
            del self.stages[: -self.size]
        self.drawn += 1
        return self._mix(self.stages[self.rng.integers(len(self.stages))])

    def _mix(self, stage: Stage) -> Clip:
        rng, mics = self.rng, len(stage.rig.stated)
        count = rng.choice(5, p=[0.04, 0.58, 0.17, 0.13, 0.08])
        order = rng.permutation(len(stage.sources))
        stems = [stage.sources[i] for i in order[:count]]
        start = int(rng.integers(STEM_SAMPLES - CLIP_SAMPLES)) * (rng.random() < 0.75)
        instants = start + np.arange(STEPS) * STEP_SAMPLES + STEP_SPAN - LOOK_AHEAD
        places = [_places(stem, stage.rig, instants) for stem in stems]
        settled = np.arange(STEPS) >= SETTLING_STEPS
        active = [_any_between(stem.active, instants, 0.08, 0.08) & settled for stem in stems]
        allowed = [_any_between(stem.active, instants, 0.3, 0.14) for stem in stems]

        snr = rng.uniform(2, 30) if rng.random() < 0.85 else rng.uniform(30, 70)
        level = float(np.sqrt(stage.sources[order[0]].direct_power)) * 10 ** (-snr / 20)
        audio = self._sensor_noise(mics) * np.float32(level)
        if stage.fan and rng.random() < 0.55:
            audio *= np.float32(10 ** rng.uniform(-2, -0.3))
            hum = stage.fan.audio(start, level / np.sqrt(stage.fan.direct_power))
            if rng.random() < 0.12:  # A fan that starts is news for a second.
                switched = rng.integers(CLIP_SAMPLES // 2)
                hum[:, :switched] = 0
                age = (instants - start - switched) / RATE
                places.append(_places(stage.fan, stage.rig, instants))
                active.append((age > 0) & (age < 0.5))
                allowed.append((age > -0.14) & (age < 1.4))
            audio += hum
        for stem in stems:
            audio += stem.audio(start, 10 ** (rng.normal(0, 2) / 20))
        if stage.rough:
            audio *= 10 ** (rng.normal(0, rng.uniform(0, 1.5), (mics, 1)).astype(np.float32) / 20)
        if stage.rough and stage.rig.room is not None and len(stage.rig.nodes) == 1:
            audio *= rng.choice(
                np.array([1, 1, -1], np.float32), (mics, 1)
            )  # Wide pairs keep wiring faults.
        if rng.random() < 0.06:
            audio += electrical_noise(rng, mics, CLIP_SAMPLES) * (level * 10 ** rng.uniform(0, 2))
        return Clip(
            audio,
            stage.rig,
            np.reshape(places, (-1, STEPS, 3)).transpose(1, 0, 2),
            np.reshape(active, (-1, STEPS)).T.astype(bool),
            np.reshape(allowed, (-1, STEPS)).T.astype(bool),
        )
