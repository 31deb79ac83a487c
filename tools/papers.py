#!/usr/bin/env python3
"""Simulates the papers' data sets and prints Earshot's figures beside theirs, as Markdown."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Grinstein et al. (2023), RMS error. The third column is SimRandMic, for which we hold no figures.
TALKER_SETS = {"SimSW": "omni", "SimDirect": "omni", "SimRandMic": "rand"}  # And their weights.
TALKER_FIGURES = {
    "Neural-SRP": ["3.2°", "3.4°", "-"],
    "Cross3D": ["4.2°", "3.5°", "-"],
    "SRP-PHAT": ["8.4°", "7.9°", "-"],
}

# Adavanne et al. (2019), MUSIC + MDL + filter, at O1, O2 and O3.
EVENT_SETS = ["ANSYN", "RESYN", "MANSYN"]
EVENT_ERRORS = ["0.1 / 4.4 / 7.2", "6.4 / 10.6 / 12.7", "3.5 / 6.8 / 8.0"]
EVENT_RECALLS = ["96.3 / 83.5 / 67.7", "52.0 / 34.1 / 24.2", "64.0 / 49.9 / 39.8"]

# And SELDnet on MANSYN: each column's key in `earshot eval`, its scale, and the paper's figures.
SELD_COLUMNS = {
    "F-score, %": ("segment_f_score", 100, "95.3 / 93.2 / 87.4", "-"),
    "Error, °": ("hungarian_error", 1, "6.0 / 12.3 / 18.6", EVENT_ERRORS[2]),
    "Frame recall, %": ("frame_recall", 100, "98.5 / 94.6 / 80.7", EVENT_RECALLS[2]),
}
MUSIC = "MUSIC + MDL + filter"

Scores = dict[str, float | None]


def earshot(options: argparse.Namespace, *words: object) -> str:
    """Earshot's own messages and progress bars go straight to the terminal."""
    result = subprocess.run([options.earshot, *map(str, words)], stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(f"papers.py: 'earshot {words[0]}' failed")
    return result.stdout


@contextmanager
def simulated(options: argparse.Namespace, name: str, *more: object) -> Iterator[Path]:
    print(f"{name}...", file=sys.stderr)
    sizes = ["--count", options.count, "--seed", options.seed]
    if options.seconds:
        sizes += ["--seconds", options.seconds]
    with tempfile.TemporaryDirectory(prefix="earshot-") as folder:
        earshot(options, "simulate", name, folder, *sizes, *more)
        yield Path(folder) / name


def score(options: argparse.Namespace, scenes: Path, *method: object) -> Scores:
    return json.loads(earshot(options, "eval", scenes, "--json", *method))


def figure(value: float | None, scale: float = 1, unit: str = "") -> str:
    return "-" if value is None else f"{value * scale:.1f}{unit}"


def print_table(title: str, columns: list[str], rows: dict[str, list[str]]) -> None:
    print("|", " | ".join([title, *columns]), "|")
    print("|---" * (1 + len(columns)) + "|")
    for name, cells in rows.items():
        print("|", " | ".join([name, *cells]), "|")


def talker_rows(options: argparse.Namespace) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    speech = ["--speech", options.speech] if options.speech else []
    for name, weights in TALKER_SETS.items():
        methods: dict[str, list[object]] = {"Default model": []}
        if options.weights:
            model = options.weights / f"{weights}.safetensors"
            methods["Published weights"] = ["--model", model, "--interpolate"]
        methods["SRP-PHAT"] = ["--method", "srp", "--sources", 1]
        with simulated(options, name, *speech) as scenes:
            for label, method in methods.items():
                scores = score(options, scenes, *method)
                rms, median = (
                    figure(scores[f"{key}_error"], unit="°") for key in ("rms", "median")
                )
                rows.setdefault(f"Ours: {label}", []).append(f"{rms} ({median})")
    return rows | {f"Paper: {label}": cells for label, cells in TALKER_FIGURES.items()}


def by_overlap(scores: list[Scores], key: str, scale: float = 1) -> str:
    figures = [figure(each[key], scale) for each in scores]
    return "-" if set(figures) == {"-"} else " / ".join(figures)


def event_rows(options: argparse.Namespace) -> dict[str, list[str]]:
    errors, recalls = [], []
    for name in EVENT_SETS:
        scores = []
        for overlap in (1, 2, 3):
            with simulated(options, f"{name}-O{overlap}", "--events", options.events) as scenes:
                scores.append(score(options, scenes, "--method", "music"))
        errors.append(by_overlap(scores, "hungarian_error"))
        recalls.append(by_overlap(scores, "frame_recall", 100))
    return {
        "Ours: error, °": errors,
        "Paper: error, °": EVENT_ERRORS,
        "Ours: frame recall, %": recalls,
        "Paper: frame recall, %": EVENT_RECALLS,
    }


def seld_rows(options: argparse.Namespace) -> dict[str, list[str]]:
    models = {"SELDnet": options.seldnet, "SELDnet without recurrent layers": options.cnn}
    methods = {label: ["--model", path] for label, path in models.items() if path}
    methods[MUSIC] = ["--method", "music"]
    scores: dict[str, list[Scores]] = {label: [] for label in methods}
    clips = ["--events", options.events, "--split", "test"]
    for overlap in (1, 2, 3):
        with simulated(options, f"MANSYN-O{overlap}", *clips) as scenes:
            for label, method in methods.items():
                scores[label].append(score(options, scenes, *method))
    keys, scales, seldnet, music = zip(*SELD_COLUMNS.values(), strict=True)
    rows = {
        f"Ours: {label}": [by_overlap(each, *column) for column in zip(keys, scales, strict=True)]
        for label, each in scores.items()
    }
    return rows | {"Paper: SELDnet": list(seldnet), f"Paper: {MUSIC}": list(music)}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parents[1] / "build" / "earshot"
    parser.add_argument("--earshot", type=Path, default=built, help="the program to measure")
    parser.add_argument("--speech", type=Path, help="recordings, in place of the built-in voice")
    parser.add_argument("--events", type=Path, help="a folder of class folders, for SELDnet's sets")
    parser.add_argument("--weights", type=Path, help="holds omni.safetensors and rand.safetensors")
    parser.add_argument("--seldnet", type=Path, help="print SELDnet's table alone, for this model")
    parser.add_argument("--cnn", type=Path, help="the same without recurrent layers")
    parser.add_argument("--count", type=int, default=60, help="scenes in each set (default 60)")
    parser.add_argument("--seconds", type=float, help="a scene's length, in place of the papers'")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.earshot = options.earshot.absolute()
    if (options.seldnet or options.cnn) and not options.events:
        parser.error("--seldnet and --cnn need --events")
    needed = [options.earshot, options.speech, options.events, options.seldnet, options.cnn]
    if options.weights:
        needed += [options.weights / f"{name}.safetensors" for name in TALKER_SETS.values()]
    for path in needed:
        if path and not path.exists():
            parser.error(f"{path} is missing")
    return options


def main() -> None:
    options = parse_options()
    tables = []
    if options.seldnet or options.cnn:
        tables.append(("MANSYN, O1 / O2 / O3", list(SELD_COLUMNS), seld_rows(options)))
    else:
        tables.append(("RMS error (median)", list(TALKER_SETS), talker_rows(options)))
        if options.events:
            tables.append((f"{MUSIC}, O1 / O2 / O3", EVENT_SETS, event_rows(options)))
        else:
            print("papers.py: give --events for ANSYN, RESYN and MANSYN too", file=sys.stderr)
    print(f"Scenes in each set: {options.count}. Seed: {options.seed}.")
    for table in tables:
        print()
        print_table(*table)


if __name__ == "__main__":
    main()
