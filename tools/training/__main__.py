"""Train the steered model: python -m tools.training MODEL.safetensors"""

import argparse
import os
import sys
from pathlib import Path

from . import bridge
from .corpus import load_corpus
from .loop import prepare_process
from .recipe import Run, train


def _positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"{text} is not above 0 and below a million")
    return float(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training", description=__doc__)
    parser.add_argument("model", type=Path, help="the model file to write")
    parser.add_argument("--speech", type=Path, help="a folder of speech, in place of Debian's")
    parser.add_argument("--work", type=Path, help="where checkpoints go (default: MODEL.work)")
    parser.add_argument("--length", type=_positive, default=1.0, help="scales every stage")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=min(4, os.cpu_count() or 1), help="processes")
    options = parser.parse_args()
    if options.jobs < 1 or options.seed < 0:
        parser.error("--jobs must be 1 or more, and --seed 0 or more")
    work = options.work or options.model.with_suffix(".work")
    try:
        work.mkdir(exist_ok=True)
        prepare_process()
        bridge.library()
        corpus = load_corpus(options.speech)
        train(Run(corpus, work, options.length, options.seed, options.jobs)).save(options.model)
    except (OSError, ValueError) as error:
        sys.exit(f"training failed: {error}")
    except KeyboardInterrupt:
        sys.exit(f"stopped; the same command carries on from {work}")
    print(f"wrote {options.model}", file=sys.stderr)


if __name__ == "__main__":
    main()
