"""`earshot teach`, and what the network makes of the classes that it has learned."""

import json
import os
import shutil
from collections import Counter, defaultdict

import numpy as np
import pytest
import soundfile
from plane_waves import SQUARE, assert_refused, json_lines, output, run

RATE = 16000
NODES = [[0.3, 0.4, 0.5], [4.7, 0.5, 0.9], [4.6, 3.6, 0.4], [0.4, 3.5, 0.7]]
CORNERS = [[1.2, 1.0, 1.5], [3.8, 3.0, 1.4]]
RATTLE = "rattle <&> é"


def siren(random, seconds):
    times = np.arange(int(seconds * RATE)) / RATE
    pitch = random.uniform(600, 800) * (1 + 0.3 * np.sin(random.uniform(20, 30) * times))
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    return 0.1 * sum(np.sin(k * phase) / k for k in range(1, 7))


def rattle(random, seconds):
    times = np.arange(int(seconds * RATE)) / RATE
    return 0.2 * random.normal(size=len(times)) * (times * random.uniform(9, 12) % 1 < 0.3)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("clips"), np.random.default_rng(1)
    for name, make in (("siren", siren), (RATTLE, rattle)):
        (folder / name).mkdir()
        for index in range(5):
            soundfile.write(folder / name / f"{index}.WAV", make(random, 2), RATE)
    return folder


@pytest.fixture(scope="module")
def taught(earshot, clips, tmp_path_factory):
    model = tmp_path_factory.mktemp("model") / "mine.safetensors"
    result = run(earshot, "teach", clips, model, "--steps", 40)
    assert result.returncode == 0, result.stderr
    return model, result


def record(folder, sounds):
    """A site that hears each (position, signal), in a free field."""
    count = len(sounds[0][1]) + RATE
    frequencies, random = np.fft.rfftfreq(count, 1 / RATE), np.random.default_rng(2)
    nodes = []
    for index, position in enumerate(NODES):
        audio = 1e-3 * random.normal(size=(count, 4))
        for place, signal in sounds:
            paths = np.linalg.norm(position + SQUARE - place, axis=1)
            shifts = np.exp(-2j * np.pi * np.outer(frequencies, 0.7 + paths / 343)) / paths
            audio += np.fft.irfft(np.fft.rfft(signal, count)[:, None] * shifts, count, axis=0)
        soundfile.write(folder / f"n{index}.wav", audio, RATE)
        nodes.append(
            {
                "name": f"n{index}",
                "file": f"n{index}.wav",
                "mics": SQUARE.tolist(),
                "position": position,
            }
        )
    (folder / "site.yaml").write_text(json.dumps({"room": {"size": [5, 4, 2.6]}, "nodes": nodes}))
    return folder / "site.yaml"


def commonest_by_corner(text):
    """The id and class that are most often reported at each corner."""
    seen = defaultdict(Counter)
    for line in json_lines(text):
        for source in line["sources"]:
            distances = np.linalg.norm(np.subtract(CORNERS, source["position"]), axis=1)
            if distances.min() < 0.5:
                seen[distances.argmin()][source["id"], source["class"]] += 1
    return [seen[corner].most_common(1)[0][0] if seen[corner] else None for corner in (0, 1)]


def test_it_shows_progress_and_a_confusion_table(taught):
    _, result = taught
    assert "8 clips to learn from, and 2 held out" in result.stderr
    assert "step 20 of 40" in result.stderr
    rows = [line.split(maxsplit=6) for line in result.stdout.splitlines()[3:5]]
    assert rows == [
        ["1", ".", ".", ".", "100%", "1", RATTLE],
        [".", "1", ".", ".", "100%", "2", "siren"],
    ]
    assert "2 of 2 right" in result.stdout


def test_two_sounds_at_once_keep_their_own_classes(earshot, taught, tmp_path):
    random = np.random.default_rng(3)
    site = record(tmp_path, list(zip(CORNERS, [siren(random, 3), rattle(random, 3)], strict=True)))
    model = ["--model", taught[0]]
    first, second = commonest_by_corner(output(earshot, "locate", site, *model))
    assert (first[1], second[1]) == ("siren", RATTLE)
    only = output(earshot, "locate", site, *model, "--only", "Siren")
    assert commonest_by_corner(only)[0] == first
    assert RATTLE not in [
        source["class"] for line in json_lines(only) for source in line["sources"]
    ]


def test_two_sounds_of_one_class_are_two_tracks(earshot, taught, tmp_path):
    random = np.random.default_rng(4)
    site = record(tmp_path, [(corner, rattle(random, 3)) for corner in CORNERS])
    first, second = commonest_by_corner(output(earshot, "locate", site, "--model", taught[0]))
    assert first[1] == second[1] == RATTLE and first[0] != second[0]


def test_a_sound_of_no_class_is_other(earshot, taught, tmp_path):
    output(earshot, "simulate", "respeaker-4mic-hat", tmp_path, "--seconds", 5, "--snr", 25)
    site = tmp_path / "respeaker-4mic-hat" / "00" / "site.yaml"
    lines = json_lines(output(earshot, "locate", site, "--model", taught[0]))
    classes = Counter(source["class"] for line in lines for source in line["sources"])
    assert classes["other"] > 0.8 * classes.total() > 10


@pytest.mark.threads
def test_the_model_does_not_depend_on_the_threads(earshot, clips, tmp_path):
    for threads in (1, 3):
        output(earshot, "teach", clips, tmp_path / f"{threads}", "--steps", 1, "--threads", threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_every_bad_clip_is_named(earshot, clips, tmp_path):
    folder = shutil.copytree(clips, tmp_path / "clips") / "siren"
    (folder / "empty.wav").touch()
    (folder / "text.flac").write_text("not audio" * 20)
    (folder / "cut.wav").write_bytes((folder / "0.WAV").read_bytes()[:9000])
    (folder / "phone.m4a").touch()
    soundfile.write(folder / "zeros.wav", np.zeros(RATE), RATE)
    soundfile.write(folder / "dither.wav", np.int16([1, -1, 0] * RATE), RATE)
    (folder.parent / "bell").symlink_to("unplugged")
    tests = tmp_path / "tests" / "siren"
    tests.mkdir(parents=True)
    named = [tests / f"{index}.wav" for index in range(25)]
    for path in named:
        path.touch()
    result = run(earshot, "teach", folder.parent, tmp_path / "model", "--test", tests.parent)
    named += ["empty.wav", "text.flac", "cut.wav", "zeros.wav is silent", "dither.wav is silent"]
    named += ["phone.m4a is left out", "bell is left out"]
    assert_refused(result, *map(str, named), "30 of the clips cannot be used")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clips", "tests"]


def test_a_space_after_a_folders_name_is_no_part_of_its_class(earshot, clips, tmp_path):
    shutil.copytree(clips / "siren", tmp_path / "clips" / "siren ")
    shutil.copytree(clips / RATTLE, tmp_path / "clips" / "other ")
    shutil.copytree(clips / "siren", tmp_path / "tests" / "siren")
    model = tmp_path / "model"
    output(earshot, "teach", tmp_path / "clips", model, "--steps", 1, "--test", tmp_path / "tests")
    assert b'"classes":"other,siren"' in model.read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda at: (at / "siren" / "4.WAV").unlink(), "siren has too few clips, 4"),
        (lambda at: (at / "bell").mkdir(), "bell holds no audio files"),
        (lambda at: (at / "siren").rename(at / "a,b"), "'a,b' must be UTF-8 without commas"),
        (lambda at: shutil.copytree(at / "siren", at / "Siren"), "two classes named"),
        (lambda at: shutil.copytree(at / "siren", at / "siren "), "two classes named 'siren'"),
        (lambda at: shutil.copy(at / "siren" / "0.WAV", at), "0.WAV has no class"),
        (lambda at: [shutil.rmtree(one) for one in at.iterdir()], "has no subfolders"),
        (lambda at: [(at / f"c{k}").symlink_to("siren") for k in range(30)], "the limit is 32"),
        (lambda at: (at.parent / "model").touch(), "give --force"),
    ],
)
def test_a_bad_folder_is_refused(earshot, clips, tmp_path, change, cause):
    change(shutil.copytree(clips, tmp_path / "clips"))
    assert_refused(run(earshot, "teach", tmp_path / "clips", tmp_path / "model"), cause)


def test_bad_options_are_refused_before_any_work(earshot, clips, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name in "no/model", "pipe", "m" * 300:
        result = run(earshot, "teach", clips, tmp_path / name, "--force", "--steps", 1)
        assert_refused(result, "cannot write")
        assert "to learn from" not in result.stderr
    shutil.copytree(clips / "siren", tmp_path / "tests" / "bell")
    result = run(earshot, "teach", clips, tmp_path / "model", "--test", tmp_path / "tests")
    assert_refused(result, "bell is not one of the classes")
