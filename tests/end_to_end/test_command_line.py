"""Usage, help and the bad input that is caught before any audio is read."""

import os
import re

import pytest
from plane_waves import assert_refused, output, run

HAT = "nodes:\n  - name: north\n    file: a.wav\n    array: respeaker-4mic-hat\n"
MICS = "nodes:\n  - name: north\n    file: a.wav\n    mics: "
ROOM = "room: {size: [6, 5, 2.7]}\n"


def test_every_command_has_help_with_an_example(earshot):
    overview = output(earshot, "--help").split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in overview.splitlines()]
    assert {"locate", "eval"} <= set(names)
    for name in names:
        text = output(earshot, name, "--help")
        assert text.startswith(f"Usage: earshot {name}")
        assert f"earshot {name}" in text.split("Example:")[1]
    assert output(earshot, "help", "locate") == output(earshot, "locate", "site.yaml", "-h")


def test_instruction_set_can_be_forced(earshot):
    best = re.fullmatch(r"earshot [\d.]+ \((\w+)\)\n", output(earshot, "--version"))[1]
    plain = "neon" if best == "neon" else "baseline"
    assert plain in output(earshot, "--version", env={**os.environ, "EARSHOT_SIMD": plain})
    result = run(earshot, "--version", env={**os.environ, "EARSHOT_SIMD": "mmx"})
    assert_refused(result, "EARSHOT_SIMD", "mmx", status=2)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("", 2, "Commands:"),
        ("loctae", 2, "did you mean 'locate'?"),
        ("locate", 2, "needs SITE.yaml"),
        ("locate site.yaml more.yaml", 2, "unexpected argument 'more.yaml'"),
        ("locate site.yaml --thraeds=2", 2, "did you mean 'threads'?"),
        ("locate site.yaml -t 2", 2, "unknown option '-t'"),
        ("locate site.yaml --threads", 2, "--threads needs its N"),
        ("locate site.yaml --model --classes", 2, "--model needs its FILE before '--classes'"),
        ("locate site.yaml --model=--odd", 1, "--odd: No such file"),
        ("locate site.yaml --only speech --only rain", 2, "once, as in --only speech,rain"),
        ("--classes locate site.yaml", 2, "options go after the command"),
        ("node north site.yaml", 2, "comes first, not 'north': earshot node SITE.yaml NAME"),
        ("replay a.earshot site.yaml", 2, "the site file comes first"),
        ("doctor north", 2, "the site file comes first"),
        ("keygen .", 2, "is a folder; name its site file"),
        ("aggregator site.yaml --publish 5561", 1, "write tcp://127.0.0.1:5561"),
        ("node site.yaml north --connect localhost:7", 1, "write tcp://localhost:7"),
        ("node site.yaml north --only speech", 1, "the aggregator's --only filters"),
        ("eval . --json=yes", 2, "--json takes no value"),
        ("locate site.yaml --threads 0", 1, "from 1 to 256, not '0'"),
        ("locate site.yaml --threads two", 1, "not 'two'"),
        ("locate site.yaml --format xml", 1, "json or dcase, not 'xml'"),
        ("locate site.yaml --format dcase", 1, "a room gives positions"),
        ("locate site.yaml --method magic", 1, "magic"),
        ("locate site.yaml --model absent.safetensors", 1, "absent.safetensors"),
        ("locate site.yaml --model site.yaml", 1, "site.yaml"),
        ("locate site.yaml --array foa", 1, "--array goes with a recording"),
        ("locate absent.yaml", 1, "absent.yaml: No such file"),
        ("locate /", 1, "neither site.yaml nor LOCATA"),
        ("locate talk.WAV", 1, "--array PRESET; choose from respeaker-2mic-hat"),
        ("locate talk.wav --array respeaker-4-mic-hat", 1, "did you mean 'respeaker-4mic-hat'?"),
        ("locate talk.wav --array inmp441-pair", 1, "spacing"),
    ],
)
def test_bad_arguments(earshot, tmp_path, arguments, status, words):
    (tmp_path / "site.yaml").write_text(ROOM + HAT)
    assert_refused(run(earshot, *arguments.split(), cwd=tmp_path), words, status=status)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HAT + "    rotaton: [0, 0, 0]\n", ["site.yaml:5", "'rotaton'", "'rotation'?"]),
        (HAT.replace("respeaker-4mic-hat", "kinect"), ["site.yaml:4", "'kinect'", "azure-kinect"]),
        (HAT + HAT[7:], ["site.yaml:5", "two nodes have the name 'north'"]),
        (MICS + "[[0, 0, 0], [0.1, 0, 0], [0, 0, 0]]", ["site.yaml:4", "0 and 2 coincide"]),
        (MICS + "[[-2.9, 0, 0], [2.9, 0, 0]]", ["site.yaml:4", "5.8 m", "centimetres"]),
        (ROOM + HAT + "    position: [300, 490, 150]", ["site.yaml:6", "490", "centimetres"]),
        (ROOM + HAT + "    position: [7, 1, 1]", ["'north'", "[7, 1, 1] is outside the room"]),
        ((ROOM + HAT + "    position: [3, 4.9, 1.5]")[:-6], ["site.yaml:", "not valid YAML"]),
        (HAT.replace("file: a.wav", "device: hw"), ["'north' has no 'file'", "earshot node"]),
        (HAT, ["a.wav", "No such file"]),
        (HAT + '    "\\e[2J": 1', ["unknown key '?[2J'"]),
    ],
)
def test_bad_site_files(earshot, tmp_path, text, words):
    (tmp_path / "site.yaml").write_text(text)
    assert_refused(run(earshot, "locate", tmp_path / "site.yaml"), *words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ROOM + MICS + "[[-2.9, 0, 0], [2.9, 0, 0]]\n    position: [3, 2, 1]", "centimetres"),
        (HAT + "  - {name: far, array: ps3-eye, position: [3, 0, 0]}", "add a room"),
    ],
)
def test_doubtful_geometry_is_pointed_out(earshot, tmp_path, text, words):
    (tmp_path / "site.yaml").write_text(text)
    assert re.search(f"warning: .*{words}", run(earshot, "locate", tmp_path).stderr)
