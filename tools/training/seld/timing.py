"""Time `earshot locate` beside PyTorch on one thread, and compare what the two report."""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ..bridge import RATE, build
from ..loop import prepare_process
from .network import Seldnet, Settings
from .reference import run_whole
from .scenes import read_audio

RUNS = 5


def _load(model: Path) -> Seldnet:
    """In the form that PyTorch runs fastest: batch norm folded in, and channels last."""
    with safe_open(model, "pt") as file:
        given, tensors = file.metadata(), file.get_tensors()
    flags = (given["recurrent"] == "1", given["logarithm"] == "1")
    sizes = (len(tensors["blocks.0.conv.bias"]), len(tensors["activity.0.bias"]))
    classes, sequence = given["classes"].split(","), int(given["sequence"])
    network = Seldnet(Settings(classes, tensors.get("mics"), *flags, sequence, *sizes))
    network.load_state_dict(tensors)
    for block in network.eval().blocks:
        block.conv, block.bn = fuse_conv_bn_eval(block.conv, block.bn), torch.nn.Identity()
    return network.to(memory_format=torch.channels_last)


def _locate(command: list[object]) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    lines = subprocess.check_output(list(map(str, command)), text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, lines


@torch.inference_mode()
def _compare(network: Seldnet, model: Path, site: Path) -> None:
    command = [build("earshot") / "earshot", "locate", site, "--model", model, "--threads", 1]
    audio = torch.from_numpy(read_audio(site)[0])
    ours, theirs = [], []
    for _ in range(RUNS):
        seconds, lines = _locate(command)
        ours.append(seconds)
        start = time.process_time()
        activity = run_whole(network, audio)[0]
        theirs.append(time.process_time() - start)
    reported = np.zeros(activity.shape, bool)
    for step, line in enumerate(lines.splitlines()):
        for source in json.loads(line)["sources"]:
            reported[step, network.settings.classes.index(source["class"])] = True
    differing = (reported != (activity > 0.5).numpy()).any(axis=1).sum()
    print(
        f"{audio.shape[1] / RATE:.0f} s of audio: earshot {min(ours) * 1000:.1f} ms, "
        f"PyTorch {min(theirs) * 1000:.1f} ms; "
        f"the classes differ in {differing} of {len(reported)} frames"
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.training.seld.timing", description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("sites", type=Path, nargs="+", help="site files with a recording at 16 kHz")
    given = parser.parse_args()
    prepare_process()
    network = _load(given.model)
    print(f"PyTorch took {time.process_time():.1f} s to start, which is left out below")
    for site in given.sites:
        _compare(network, given.model, site)


if __name__ == "__main__":
    try:
        main()
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"timing: {error}")
