#!/usr/bin/python3
"""What `earshot calibrate` gains: the error with true, spoilt and calibrated poses.

`make` simulates rooms, each with a walk and with other sound to score on. `score` takes two folders
of scenes with the same names, and compares with the truth as it is, without aligning anything.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import yaml
from plane_waves import SQUARE, output, run
from spoil_poses import degrees_apart, metres_apart, spoil, turn_node

EARSHOT = os.environ.get("EARSHOT", "build/earshot")
PAIR = [[-0.029, 0, 0], [0.029, 0, 0]]


def draw_site(random, options):
    """Nodes near the walls in turn. Boards face the room; of pairs, every fourth is upright."""
    size = random.uniform([3, 3, 2.5], [10, 8, 3.5]).round(2)
    nodes = []
    for k in range(options.nodes):
        gap = random.uniform(0.05, 0.7) if options.askew else 0.2
        position = np.append(random.uniform(0.15, 0.85) * size[:2], random.uniform(0.8, 2.2))
        position[k % 2] = gap if k % 4 < 2 else size[k % 2] - gap
        level = options.pairs and k % 4 != k // 4 % 4
        node = {
            "name": f"n{k}",
            "mics": PAIR if options.pairs else SQUARE.tolist(),
            "position": position.round(3).tolist(),
            "rotation": [k % 4 * 90 + 90, 0, 0] if level else [k % 4 * 90, 90, 0],
        }
        if options.askew:
            turn_node(node, random.normal(size=3), random.uniform(5, 40))
        nodes.append(node)
    return {"room": {"size": size.tolist()}, "nodes": nodes}


def make(options):
    options.folder.mkdir(parents=True)
    for index in range(options.count):
        random = np.random.default_rng([options.seed, index])
        site = options.folder / "site.yaml"
        site.write_text(json.dumps(draw_site(random, options)))
        both = ["--rt60", random.uniform(0.2, 1), "--snr", random.uniform(5, 30)]
        both += ["--speech", options.speech] if options.speech else []
        walk = ["--seconds", options.seconds, "--moving", 1, *options.also.split()]
        for part, more in {"walks": walk, "tests": []}.items():
            where = [options.folder / part, "--name", f"{index:02}"]
            output(EARSHOT, "simulate", site, *where, "--seed", random.integers(1e9), *both, *more)


def write_scene(folder, site, scene):
    """A scene with the sound of `scene` and the poses of `site`."""
    folder.mkdir(parents=True)
    for path in scene.iterdir():
        if path.name != "site.yaml":
            (folder / path.name).symlink_to(path.resolve())
    (folder / "site.yaml").write_text(json.dumps(site))
    return folder / "site.yaml"


def rms_error(folder):
    return json.loads(output(EARSHOT, "eval", folder, "--json", "--threads", 1))["rms_error"]


def score_room(walk, test, random, options, folder):
    true = yaml.safe_load((walk / "site.yaml").read_text())
    spoilt = spoil(true, random, options.metres, options.degrees, options.half_turn, options.utmost)
    result = run(EARSHOT, "calibrate", write_scene(folder / "walk", spoilt, walk))
    if options.verbose:
        print(result.stderr)
    calibrated = spoilt if result.returncode else yaml.safe_load(result.stdout)
    row = {"refused": result.returncode != 0}
    for name, site in {"true": true, "spoilt": spoilt, "calibrated": calibrated}.items():
        row[name] = rms_error(write_scene(folder / name, site, test).parent)
    both = list(zip(true["nodes"], calibrated["nodes"], strict=True))
    row["metres"] = rms([metres_apart(a, b) for a, b in both])
    row["degrees"] = rms([degrees_apart(a, b, line=len(a["mics"]) == 2) for a, b in both])
    return row


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def score(options):
    rows = []
    for index, site in enumerate(sorted(options.walks.rglob("site.yaml"))):
        name = site.parent.relative_to(options.walks)
        for draw in range(options.draws):
            random = np.random.default_rng([options.seed, index, draw])
            with tempfile.TemporaryDirectory() as folder:
                row = score_room(site.parent, options.tests / name, random, options, Path(folder))
            print(name, *(f"{key} {value:.3g}" for key, value in row.items()), flush=True)
            rows.append(row)
    total = {key: rms([row[key] for row in rows]) for key in rows[0] if key != "refused"}
    total["ratio"] = total["calibrated"] / total["true"]
    total["refused"] = sum(row["refused"] for row in rows)
    print(f"RMS of {len(rows)}:", *(f"{key} {value:.3g}" for key, value in total.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    maker = commands.add_parser("make")
    maker.add_argument("folder", type=Path)
    maker.add_argument("--count", type=int, default=16)
    maker.add_argument("--nodes", type=int, default=4)
    maker.add_argument("--pairs", action="store_true", help="two microphones a node")
    maker.add_argument("--askew", action="store_true", help="any tilt, any gap to the wall")
    maker.add_argument("--seconds", type=float, default=60)
    maker.add_argument("--speech", help="a folder of clips")
    maker.add_argument("--also", default="", help="options of `earshot simulate` for the walk")
    scorer = commands.add_parser("score")
    scorer.add_argument("walks", type=Path)
    scorer.add_argument("tests", type=Path)
    scorer.add_argument("--metres", type=float, default=0.3)
    scorer.add_argument("--degrees", type=float, default=30)
    scorer.add_argument("--no-half-turn", dest="half_turn", action="store_false")
    scorer.add_argument("--utmost", action="store_true", help="every error at its full size")
    scorer.add_argument("--draws", type=int, default=1, help="sets of errors for each room")
    scorer.add_argument("--verbose", action="store_true")
    for command, function in ((maker, make), (scorer, score)):
        command.add_argument("--seed", type=int, default=1)
        command.set_defaults(function=function)
    options = parser.parse_args()
    options.function(options)


if __name__ == "__main__":
    main()
