#!/usr/bin/python3
"""Prints the table of docs/classes.md: event F1 in random rooms with four boards on the walls."""

import argparse
import json
import os
import tempfile
from pathlib import Path

import numpy as np
from measure_calibration import draw_site
from plane_waves import output

EARSHOT = os.environ.get("EARSHOT", "build/earshot")
LAYOUT = argparse.Namespace(nodes=4, pairs=False, askew=False)
SOUND_SECONDS = 160  # In each room, shared among the events that overlap.


def measure(folder, overlap, options):
    site, rooms = folder / "site.yaml", folder / "rooms"
    rooms.mkdir()
    for index in range(options.count):
        random = np.random.default_rng([options.seed, overlap, index])
        site.write_text(json.dumps(draw_site(random, LAYOUT)))
        words = ["--events", options.events, "--overlap", overlap, "--moving", 0.25]
        words += ["--seconds", SOUND_SECONDS / overlap, "--seed", random.integers(1e9)]
        output(EARSHOT, "simulate", site, folder, *words)
        (folder / "site/00").rename(rooms / f"{index:02}")
    method = ["--model", options.model] if options.model else ["--classes"]
    return json.loads(output(EARSHOT, "eval", rooms, "--json", *method))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", help="a folder with a subfolder of unseen clips for each class")
    parser.add_argument("--model", help="in place of the built-in classes")
    parser.add_argument("--count", type=int, default=32, help="rooms for each row")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("| Events | Event F1 | Median error | Ghosts |\n|---|---|---|---|")
    for overlap, name in ((1, "One at a time"), (2, "Two at once")):
        with tempfile.TemporaryDirectory() as folder:
            scores = measure(Path(folder), overlap, options)
        cells = (
            f"{scores['event_f1']:.3f} | {scores['median_error']:.2f} m | {scores['ghosts']:.0%}"
        )
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
