#!/usr/bin/python3
"""Prints the table of docs/placement.md: simulated accuracy for ways to place nodes in one room."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from plane_waves import output
from rooms import ROOM, simulate

EARSHOT = os.environ.get("EARSHOT", "build/earshot")
X, Y, Z = ROOM["size"]
GAP = 0.05
CEILING = [0, 0, 180]


def on_wall(wall, along=0.5, height=1.5, gap=GAP):
    """The walls are x = 0, y = 0, x = size and y = size."""
    x, y = [(gap, along * Y), (along * X, gap), (X - gap, along * Y), (along * X, Y - gap)][wall]
    return [x, y, height], [90 * wall, 90, 0]


def level_on_wall(wall, *place):
    return on_wall(wall, *place)[0], [90 * wall + 90, 0, 0]


def boards(*poses, array="respeaker-4mic-hat"):
    return [{"array": array, "position": at, "rotation": turn} for at, turn in poses]


def pairs(*poses):
    return boards(*poses, array="respeaker-2mic-hat")


CORNERS = [(0.2, 0.2, 45), (X - 0.2, 0.2, 135), (X - 0.2, Y - 0.2, 225), (0.2, Y - 0.2, 315)]
LAYOUTS = {
    "1 board on the ceiling": boards(([X / 2, Y / 2, Z - GAP], CEILING)),
    "2 boards on one wall": boards(on_wall(1, 0.25), on_wall(1, 0.75)),
    "2 boards on opposite walls": boards(on_wall(1), on_wall(3)),
    "2 boards on neighbouring walls": boards(on_wall(0), on_wall(1)),
    "3 boards on three walls": boards(*map(on_wall, range(3))),
    "4 boards on four walls": boards(*map(on_wall, range(4))),
    "4 boards on four walls, 0.3 m off them": boards(*(on_wall(k, gap=0.3) for k in range(4))),
    "4 boards on four walls, 0.3 m under the ceiling": boards(
        *(on_wall(k, 0.5, 2.4) for k in range(4))
    ),
    "4 boards across the corners": boards(*(([x, y, 1.5], [yaw, 90, 0]) for x, y, yaw in CORNERS)),
    "4 boards on the ceiling": boards(
        *(([x * X, y * Y, Z - GAP], CEILING) for x in (0.25, 0.75) for y in (0.25, 0.75))
    ),
    "8 boards on four walls": boards(*(on_wall(k, at) for k in range(4) for at in (0.3, 0.7))),
    "4 pairs, level": pairs(*map(level_on_wall, range(4))),
    "8 pairs, half of them upright": pairs(
        *(level_on_wall(k, 0.4) for k in range(4)), *(on_wall(k, 0.6) for k in range(4))
    ),
}


def measure(nodes, talkers, options):
    site = {"room": ROOM, "nodes": [{"name": f"n{k}", **node} for k, node in enumerate(nodes)]}
    words = f"--count {options.count} --talkers {talkers} --rt60 0.3:0.7 --snr 15:30"
    words += f" --speech {options.speech}" if options.speech else ""
    with tempfile.TemporaryDirectory() as folder:
        suite = simulate(EARSHOT, Path(folder), site, words)
        return json.loads(output(EARSHOT, "eval", suite, "--json"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=16, help="scenes for each figure")
    parser.add_argument("--speech", help="a folder of clips")
    options = parser.parse_args()
    print("| Nodes | Median error | RMS error | F1, two talkers |\n|---|---|---|---|")
    for name, nodes in LAYOUTS.items():
        one, two = measure(nodes, 1, options), measure(nodes, 2, options)
        errors = f"{one['median_error']:.2f} m | {one['rms_error']:.2f} m"
        print(f"| {name} | {errors} | {two['located_f1']:.2f} |", flush=True)


if __name__ == "__main__":
    main()
