"""`earshot locate`: its forms, threads, outputs and failures part of the way through."""

import os
import pty
from pathlib import Path

import numpy as np
import pytest
import soundfile
from plane_waves import (
    SQUARE,
    TETRAHEDRON,
    assert_refused,
    degrees_between,
    json_lines,
    output,
    run,
    write_wave,
)

DIRECTION = [0.48, 0.64, 0.6]
TALKER = np.array([2.0, 1.5, 1.4])
CORNERS = np.array([[0.3, 0.3, 1], [3.7, 0.3, 2], [3.7, 2.7, 0.8], [0.3, 2.7, 2]])
HAT = ("--array", "respeaker-4mic-hat")


@pytest.fixture
def recording(tmp_path):
    write_wave(tmp_path / "talk.wav", SQUARE, DIRECTION)
    return tmp_path / "talk.wav"


@pytest.fixture
def room(tmp_path):
    """Four nodes, whose files last 0.5, 5, 10 and 10 seconds."""
    text = "room: {size: [4, 3, 2.5]}\nnodes:\n"
    for index, (corner, seconds) in enumerate(zip(CORNERS, [0.5, 5, 10, 10], strict=True)):
        write_wave(tmp_path / f"{index}.wav", TETRAHEDRON, TALKER - corner, seconds)
        text += f"- {{name: n{index}, file: {index}.wav, position: {corner.tolist()}, "
        text += f"mics: {TETRAHEDRON.tolist()}}}\n"
    (tmp_path / "site.yaml").write_text(text)
    return tmp_path / "site.yaml"


def places(lines, key):
    return [source[key] for line in lines for source in line["sources"]]


def test_a_recording_and_its_site_file_agree(earshot, recording):
    site = recording.with_name("site.yaml")
    site.write_text(f"nodes: [{{name: a, file: talk.wav, mics: {SQUARE.tolist()}}}]")
    text = output(earshot, "locate", recording, *HAT)
    assert text == output(earshot, "locate", site) == output(earshot, "locate", site.parent)
    lines = json_lines(text)
    steps = np.diff([line["time"] for line in lines])
    assert np.allclose(steps, steps[0])
    assert lines[0]["time"] <= steps[0] and lines[-1]["time"] >= 2 - 1.01 * steps[0]
    assert degrees_between(np.median(places(lines, "direction"), axis=0), DIRECTION) < 6
    assert abs(np.median(places(lines, "azimuth")) - 53.1) < 4
    assert all("side" in flags for flags in places(lines, "unobserved"))


def test_rotation_turns_directions(earshot, recording):
    site = recording.with_name("site.yaml")
    site.write_text(f"nodes: [{{name: a, file: talk.wav, array: {HAT[1]}, rotation: [90, 0, 0]}}]")
    lines = json_lines(output(earshot, "locate", site))
    assert abs(np.median(places(lines, "azimuth")) - 143.1) < 4


def test_a_board_with_other_channels_is_not_misread(earshot, tmp_path):
    write_wave(tmp_path / "six.wav", np.vstack([SQUARE, TETRAHEDRON[:2]]), DIRECTION)
    assert_refused(run(earshot, "locate", tmp_path / "six.wav", *HAT), "6 channels")


@pytest.mark.threads
def test_unequal_files_on_any_number_of_threads(earshot, room):
    text = output(earshot, "locate", room, "--threads", 1)
    for threads in (2, 7):
        assert output(earshot, "locate", room, "--threads", threads) == text
    lines = json_lines(text)
    assert lines[-1]["time"] > 9.9
    for start, end in ((1, 5), (6, 10)):
        found = places([line for line in lines if start < line["time"] < end], "position")
        assert np.linalg.norm(np.median(found, axis=0) - TALKER) < 0.3


@pytest.mark.threads
@pytest.mark.parametrize("kind", ["compact", "wide", "srp", "paper"])
def test_one_node_on_any_number_of_threads(earshot, tmp_path, kind):
    """One microphone dies on the way, and the file is damaged near its end."""
    mics = TETRAHEDRON * (15 if kind == "wide" else 1)
    write_wave(tmp_path / "talk.wav", mics, DIRECTION, seconds=9)
    audio, rate = soundfile.read(tmp_path / "talk.wav")
    audio[3 * rate : 5 * rate, 2] = 0
    soundfile.write(tmp_path / "talk.wav", audio, rate, "FLOAT")
    site = tmp_path / "site.yaml"
    site.write_text(
        ("room: {size: [4, 3, 2.5]}\n" if kind == "wide" else "")
        + f"nodes: [{{name: a, file: talk.wav, position: [1, 1, 1], mics: {mics.tolist()}}}]"
    )
    pooled = Path(__file__).parents[1] / "data/paper/pooled.safetensors"
    options = {"srp": ["--method", "srp"], "paper": ["--model", pooled]}.get(kind, [])
    for status in (0, 1):
        alone, *others = (run(earshot, "locate", site, *options, "--threads", n) for n in (1, 2, 9))
        assert alone.returncode == status and "is dead" in alone.stderr
        assert places(json_lines(alone.stdout), "id")
        for other in others:
            assert (other.stdout, other.stderr) == (alone.stdout, alone.stderr)
        audio[8 * rate, 1] = np.nan
        soundfile.write(tmp_path / "talk.wav", audio, rate, "FLOAT")


@pytest.mark.threads
def test_lines_before_a_fault_are_kept(earshot, room):
    whole = output(earshot, "locate", room)
    audio, rate = soundfile.read(room.with_name("2.wav"))
    audio[8 * rate, 1] = np.nan
    soundfile.write(room.with_name("2.wav"), audio, rate, "FLOAT")
    alone, together = (run(earshot, "locate", room, "--threads", threads) for threads in (1, 3))
    assert alone.returncode == together.returncode == 1
    assert alone.stdout == together.stdout and alone.stderr == together.stderr
    assert "2.wav" in alone.stderr
    assert whole.startswith(alone.stdout) and 5 < json_lines(alone.stdout)[-1]["time"] < 8


@pytest.mark.threads
def test_a_closed_pipe_ends_it_quietly(earshot, room):
    reader, writer = os.pipe()
    os.close(reader)
    result = run(earshot, "locate", room, "--threads", 3, stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_full_disk_is_an_error(earshot, recording):
    with open("/dev/full", "w") as full:
        assert_refused(run(earshot, "locate", recording, *HAT, stdout=full), "No space left")
        assert_refused(run(earshot, "--version", stdout=full), "No space left")


def test_progress_shows_only_on_a_terminal(earshot, recording):
    assert run(earshot, "locate", recording, *HAT).stderr == ""
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    result = run(earshot, "locate", recording, *HAT, stderr=terminal, env=environment)
    os.close(terminal)
    assert json_lines(result.stdout) and b"locating [" in os.read(screen, 4096)
    os.close(screen)


def test_dcase_rows_follow_the_nearest_step(earshot, recording):
    lines = json_lines(output(earshot, "locate", recording, *HAT))
    expected = []
    for frame in range(20):
        line = lines[np.abs([line["time"] - (frame + 0.5) / 10 for line in lines]).argmin()]
        expected += [[frame, 0, s["id"], s["azimuth"], s["elevation"]] for s in line["sources"]]
    text = output(earshot, "locate", recording, *HAT, "--format", "dcase")
    rows = [[int(cell) for cell in row.split(",")] for row in text.splitlines()]
    assert len(rows) == len(expected) > 5
    assert np.abs(np.subtract(rows, expected)).max() <= 0.51
