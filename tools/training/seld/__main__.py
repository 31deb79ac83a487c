"""Train SELDnet on scenes from `earshot simulate`, and write a model file for `earshot --model`."""

import argparse
import functools
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..bridge import RATE
from ..loop import Schedule, fit, prepare_process
from ..model_file import save_model
from .network import HOP, MAX_SEQUENCE, Seldnet, Settings
from .recipe import draw_loss, initialise, measure_norms
from .reference import write_reference
from .scenes import draw_clips, load_scenes


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.training.seld", description=__doc__)
    add = parser.add_argument
    add("model", type=Path, help="the file to write; its checkpoint and reference go beside it")
    add("scenes", type=Path, nargs="+", help="folders of scenes with events, all from one array")
    add("--cnn", action="store_true", help="two more convolutions in place of the recurrent layers")
    add("--linear", action="store_true", help="take magnitudes as the paper does, not their log")
    add("--sequence", type=int, default=256, help="frames of 16 ms that the network takes at once")
    add("--steps", type=int, default=12000)
    add("--rate", type=float, default=0.004, help="the peak learning rate")
    add("--seed", type=int, default=1)
    add("--jobs", type=int, default=1, help="processes; only a run with one repeats exactly")
    arguments = parser.parse_args()
    if not 2 <= arguments.sequence <= MAX_SEQUENCE:
        parser.error(f"--sequence is {arguments.sequence}, not from 2 to {MAX_SEQUENCE}")
    if min(arguments.steps, arguments.jobs, arguments.rate) <= 0:
        parser.error("--steps, --rate and --jobs must be positive")
    if arguments.model.suffix != ".safetensors":
        parser.error(f"{arguments.model} does not end in .safetensors")
    return arguments


def _train(given: argparse.Namespace) -> None:
    prepare_process()
    torch.set_float32_matmul_precision("medium")  # In bfloat16, where the processor has it.
    torch.manual_seed(given.seed)
    rng = np.random.default_rng(given.seed)
    given.model.parent.mkdir(parents=True, exist_ok=True)
    scenes = load_scenes(given.scenes, rng)
    if min(scene.audio.shape[1] for scene in scenes.items) < (given.sequence + 1) * HOP:
        seconds = given.sequence * HOP / RATE
        raise ValueError(f"a scene is too short for sequences of {seconds:.1f} s; see --sequence")
    mics = None if scenes.mics is None else torch.tensor(scenes.mics)
    network = Seldnet(
        Settings(scenes.classes, mics, not given.cnn, not given.linear, given.sequence)
    )
    initialise(network, scenes, rng)

    def make_loss(stream: Generator) -> Callable[[float], Tensor]:
        return functools.partial(draw_loss, network, scenes, stream)

    schedule = Schedule(given.steps, 1, given.rate, given.seed, given.jobs)
    # A run must not resume from the weights of other classes, features or microphones.
    kind = zlib.crc32(f"{network.settings.metadata()}{scenes.mics}".encode())
    fit(network, make_loss, schedule, given.model.with_suffix(f".{kind:08x}.checkpoint"))
    measure_norms(network, scenes, rng)
    save_model(given.model, network.state_dict(), network.settings.metadata())
    write_reference(given.model, network, draw_clips(scenes, rng, 1, given.sequence)[0][0], rng)


if __name__ == "__main__":
    try:
        _train(_parse())
    except (ValueError, OSError) as error:
        sys.exit(f"training: {error}")
