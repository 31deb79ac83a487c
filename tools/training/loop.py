"""The training loop, with checkpoints that a later run resumes from."""

import copy
import ctypes
import multiprocessing
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from tqdm import tqdm

from .bridge import Array
from .optimiser import Soap

WARM_UP, CHECKPOINT_EVERY, AVERAGE_DECAY = 50, 200, 0.99

# Given random numbers, makes a function from the run's progress to the loss on a fresh example.
LossMaker = Callable[[Generator], Callable[[float], Tensor]]
Gradient = tuple[float, Array]  # With its loss.


@dataclass
class Schedule:
    steps: int
    batch: int
    peak_rate: float
    seed: int = 1
    jobs: int = 1  # Only a run with one job repeats exactly.


def prepare_process() -> None:
    """Small tensors gain nothing from threads, and lose much to fresh pages."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    mallopt, trim_threshold, most_mapped = ctypes.CDLL(None).mallopt, -1, -4
    mallopt(most_mapped, 0)
    mallopt(trim_threshold, 2**31 - 1)


def _gradients(
    shared: nn.Module, make_loss: LossMaker, rng: Generator, progress: Tensor
) -> Iterator[Gradient]:
    draw_loss, parameters = make_loss(rng), list(shared.parameters())
    while True:
        loss = draw_loss(float(progress))
        parts = torch.autograd.grad(loss, parameters, materialize_grads=True)
        yield loss.item(), torch.cat([part.flatten() for part in parts]).numpy()


def _work(gradients: Iterator[Gradient], queue: "SimpleQueue[Gradient]") -> None:
    os.nice(10)
    for gradient in gradients:
        queue.put(gradient)


def _save(checkpoint: Path, step: int, latest: nn.Module, average: nn.Module) -> None:
    fresh = checkpoint.with_suffix(".new")
    torch.save(
        {"step": step, "latest": latest.state_dict(), "average": average.state_dict()}, fresh
    )
    fresh.replace(checkpoint)


def _descend(
    network: nn.Module,
    average: nn.Module,
    draw: Callable[[int], Gradient],
    schedule: Schedule,
    done: int,
    checkpoint: Path,
) -> None:
    parameters = list(network.parameters())
    optimiser, recent, typical = Soap(parameters), 0.0, np.inf
    steps = range(done, schedule.steps)
    bar = tqdm(steps, checkpoint.stem, total=schedule.steps, initial=done, mininterval=2)
    for step in bar:
        total = torch.zeros(sum(parameter.numel() for parameter in parameters))
        for _ in range(schedule.batch):
            loss, gradient = draw(step)
            norm = float(np.linalg.norm(gradient))
            if not np.isfinite(norm):
                raise ValueError(f"the loss is not finite at step {step}; {checkpoint} is intact")
            # One hopeless example must not outweigh the rest.
            total += torch.from_numpy(gradient) * min(1, 2.5 * typical / (norm + 1e-12))
            typical = (
                norm if np.isinf(typical) else typical + (min(norm, 3 * typical) - typical) / 50
            )
            recent += (loss - recent) / min(schedule.batch * (step - done + 1), 3000)
        share = min((step - done + 1) / WARM_UP, 1, 1.5 * (1 - step / schedule.steps))
        optimiser.step(total / schedule.batch, schedule.peak_rate * share)
        with torch.no_grad():
            for mean, latest in zip(average.parameters(), parameters, strict=True):
                mean.lerp_(latest, max(1 - AVERAGE_DECAY, min(1, 10 / (step + 1))))
        bar.set_postfix_str(f"loss {recent:.3f}", refresh=False)
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == schedule.steps:
            _save(checkpoint, step + 1, network, average)


def fit(network: nn.Module, make_loss: LossMaker, schedule: Schedule, checkpoint: Path) -> None:
    """Train to the schedule's last step, and leave the averaged weights in `network`.

    Further jobs are forked processes. They read the weights as they change, and send gradients.
    """
    done, average = 0, copy.deepcopy(network)
    if checkpoint.exists():
        stored = torch.load(checkpoint)
        done = stored["step"]
        network.load_state_dict(stored["latest"])
        average.load_state_dict(stored["average"])
    network.share_memory()
    progress = torch.zeros(()).share_memory_()
    seeds = np.random.SeedSequence([schedule.seed, done]).spawn(schedule.jobs)
    streams = map(np.random.default_rng, seeds)
    own, *others = (_gradients(network, make_loss, rng, progress) for rng in streams)
    forking = multiprocessing.get_context("fork")
    queue: SimpleQueue[Gradient] = forking.SimpleQueue()
    workers = [forking.Process(target=_work, args=(other, queue), daemon=True) for other in others]

    def draw(step: int) -> Gradient:
        progress.fill_(step / schedule.steps)
        return next(own) if queue.empty() else queue.get()

    for worker in workers:
        worker.start()
    try:
        _descend(network, average, draw, schedule, done, checkpoint)
    finally:
        for worker in workers:
            worker.kill()
    network.load_state_dict(average.state_dict())
