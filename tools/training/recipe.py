"""The steered model's recipe: the two pair networks, and then the judge on what they give."""

import multiprocessing
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from tqdm import tqdm

from .bridge import Array
from .compact import Compact
from .corpus import Corpus
from .judge import Judge, join_examples, label_tracks
from .layouts import draw_compact_rig, draw_wide_rig
from .loop import Schedule, fit
from .model_file import save_model
from .scenes import RigMaker, ScenePool
from .sites import Rehearsal, draw_site
from .wide import Wide

COMPACT_STEPS, WIDE_STEPS, JUDGE_CLIPS, JUDGE_STEPS = 15000, 1500, 6000, 4000
CLIPS_A_TASK = 50


@dataclass
class Run:
    corpus: Corpus
    work: Path  # For checkpoints.
    length: float = 1.0  # Scales every stage.
    seed: int = 1
    jobs: int = 1

    def schedule(self, steps: int, batch: int, peak_rate: float) -> Schedule:
        return Schedule(max(1, round(steps * self.length)), batch, peak_rate, self.seed, self.jobs)


class Steered(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.compact, self.wide, self.judge = Compact(), Wide(), Judge()

    def save(self, path: Path) -> None:
        save_model(path, self.state_dict(), {"family": "steered"})


def _fit_pairs(run: Run, network: Compact | Wide, rigs: RigMaker, steps: int, name: str) -> None:
    def make_loss(rng: Generator) -> Callable[[float], Tensor]:
        pool = ScenePool(rng, run.corpus, rigs, reuse=6 if name == "compact" else 15)
        return lambda progress: network.loss(rng, pool.draw(), progress)

    fit(network, make_loss, run.schedule(steps, 6, 4e-3), run.work / f"{name}.pt")


# What forked workers inherit, corpus and all, without pickling.
_rehearsals: list[tuple[Run, Rehearsal]] = []


def _rehearse(index: int) -> Array:
    run, rehearsal = _rehearsals[-1]
    pool = ScenePool(np.random.default_rng([run.seed, 7, index]), run.corpus, draw_site, 1, 2)
    clips = (pool.draw() for _ in range(CLIPS_A_TASK))
    return np.concatenate([label_tracks(clip, rehearsal.run(clip)[1]) for clip in clips])


def _judge_rows(run: Run, model: Steered) -> Array:
    """Make the judge's examples, unless they are there for these pair networks."""
    weights = [*model.compact.parameters(), *model.wide.parameters()]
    tag = zlib.crc32(nn.utils.parameters_to_vector(weights).detach().numpy().tobytes())
    stored = run.work / f"judge-examples-{tag:08x}.npy"
    if not stored.exists():
        (run.work / "judge.pt").unlink(missing_ok=True)
        model.save(run.work / "pairs.safetensors")
        _rehearsals.append((run, Rehearsal(run.work / "pairs.safetensors")))
        tasks = range(max(1, round(JUDGE_CLIPS * run.length / CLIPS_A_TASK)))
        with multiprocessing.get_context("fork").Pool(run.jobs) as pool:
            parts = list(tqdm(pool.imap(_rehearse, tasks), "examples", len(tasks)))
        np.save(stored.with_name("new.npy"), np.concatenate(parts))
        stored.with_name("new.npy").replace(stored)
    return np.asarray(np.load(stored))


def fit_judge(run: Run, judge: Judge, rows: Array) -> None:
    examples = join_examples([rows])
    fit(
        judge,
        lambda rng: lambda _: judge.loss(rng, examples),
        run.schedule(JUDGE_STEPS, 1, 4e-3),
        run.work / "judge.pt",
    )


def train(run: Run) -> Steered:
    """Run each stage, or carry it on from its checkpoint."""
    torch.manual_seed(run.seed)
    model = Steered()
    _fit_pairs(run, model.compact, draw_compact_rig, COMPACT_STEPS, "compact")
    _fit_pairs(run, model.wide, draw_wide_rig, WIDE_STEPS, "wide")
    fit_judge(run, model.judge, _judge_rows(run, model))
    return model
