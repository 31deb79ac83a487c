"""tools/papers.py, on scenes far too short to give the real figures."""

import re
import sys
from pathlib import Path

import numpy as np
import soundfile
from plane_waves import assert_refused, output, run
from test_seld_family import AMBISONIC, CLASSES

SCRIPT = Path(__file__).resolve().parents[2] / "tools" / "papers.py"


def our_rows(earshot, folder, *more):
    random = np.random.default_rng(1)
    for name in CLASSES:
        (folder / name).mkdir()
        for clip in range(5):
            soundfile.write(folder / name / f"{clip}.wav", random.uniform(-0.5, 0.5, 16000), 16000)
    options = ["--earshot", earshot, "--events", folder, "--count", 1, "--seconds", 1, *more]
    return {
        name: [float(number) for number in re.findall(r"\d+\.\d", cells)]
        for name, cells in re.findall(
            r"\| Ours: (.*?) \|(.*)", output(sys.executable, SCRIPT, *options)
        )
    }


def test_every_set_is_measured(earshot, tmp_path):
    rows = our_rows(earshot, tmp_path)
    assert [len(numbers) for numbers in rows.values()] == [6, 6, 9, 9]
    assert rows["SRP-PHAT"][1] < 10
    assert rows["error, °"][0] < 1


def test_seldnet_is_measured_beside_music(earshot, tmp_path):
    rows = our_rows(earshot, tmp_path, "--seldnet", AMBISONIC[1])
    assert [len(numbers) for numbers in rows.values()] == [9, 6]
    assert rows["SELDnet"][0] == 50  # Its random weights report all three classes, and one sounds.
    assert rows["MUSIC + MDL + filter"][0] < 5


def test_missing_weights_are_named_at_once(earshot, tmp_path):
    result = run(sys.executable, SCRIPT, "--earshot", earshot, "--weights", tmp_path)
    assert_refused(result, "omni.safetensors", status=2)
