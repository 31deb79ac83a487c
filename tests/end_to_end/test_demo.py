"""`earshot demo`: its result, its picture, and that it leaves nothing behind."""

import contextlib
import fcntl
import json
import os
import pty
import re
import signal
import struct
import termios
import urllib.request
from pathlib import Path

import pytest
from network import Process, wait_until
from plane_waves import assert_refused, run


def players(folder):
    """The command lines of the processes that use `folder`, by process id."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if str(folder) in (line := entry.read_text(errors="replace")):
                found[int(entry.parent.name)] = line.split("\0")
    return found


@pytest.fixture
def start(earshot, tmp_path):
    """Starts a demo, and afterwards checks that no process of it is left."""
    started = []

    def start(seconds, variables=None, words=(), **options):
        environment = os.environ | {"TMPDIR": str(tmp_path)} | (variables or {})
        command = [earshot, "demo", "--seconds", seconds, *words]
        started.append(Process(command, env=environment, **options))
        return started[-1]

    yield start
    for demo in started:
        demo.kill()
    wait_until(lambda: not players(tmp_path), lambda: players(tmp_path))


def start_and_wait_for_rows(start):
    demo = start(15)
    wait_until(lambda: len(demo.lines) > 4, lambda: demo.log)
    return demo


def test_piped_it_prints_rows_and_a_small_error(start, tmp_path):
    demo = start(5)
    demo.ends(0)
    text = "".join(demo.lines)
    assert "\033" not in text and not demo.log
    assert 3 <= len(re.findall(r"^ +\d\.\d +\d\.\d\d ", text, re.MULTILINE)) <= 5
    share, error = re.search(r"in (\d+)% of the speech.* (\d\.\d+) m", demo.lines[-1]).groups()
    assert int(share) > 50 and float(error) < 0.4
    assert not list(tmp_path.iterdir()) and not players(tmp_path)


def test_on_a_terminal_it_draws_a_map_that_fits(start):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 20, 60, 0, 0))
    demo = start(4, {"TERM": "xterm", "LC_ALL": "C.UTF-8"}, stdout=theirs)
    os.close(theirs)
    data = b""
    with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
        while chunk := os.read(ours, 65536):
            data += chunk
    os.close(ours)
    demo.ends(0)
    text = data.decode()
    assert text.rindex("\033[?25h") > text.rindex("\033[?25l")
    pictures = re.split(r"\r\033\[(\d+)A", text)
    picture = re.sub(r"\033\[[\d;?]*\w", "", pictures[-3]).splitlines()
    assert len(picture) == int(pictures[-2]) < 20 and max(map(len, picture)) < 60
    room = "".join(line for line in picture if line.startswith("│"))
    assert room.count("■") == 4 and "north" in room and ("●" in room or "○" in room)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_five_real_processes_and_their_files(start, tmp_path, number):
    demo = start_and_wait_for_rows(start)
    assert sorted(words[1] for words in players(tmp_path).values()) == ["aggregator"] + 4 * ["node"]
    demo.signal(number)
    demo.ends(-number)
    assert not list(tmp_path.iterdir()) and not players(tmp_path)


def test_it_serves_the_page_lap_after_lap(start):
    demo = start(2, words=["--loop", "--only", "speech"])
    url = wait_until(lambda: re.search(r"live at (\S+)", "".join(demo.lines)), lambda: demo.log)[1]

    def read(path):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + path) as reply:
            return reply.read()

    assert b"<title>Earshot" in read("")
    wait_until(lambda: all(node["joins"] >= 2 for node in json.loads(read("status"))["nodes"]))
    assert json.loads(read("status"))["zones"][0]["name"] == "sofa"
    assert "speech" in json.loads(read("site"))["classes"]


def test_its_processes_die_with_it(start, tmp_path):
    start_and_wait_for_rows(start).kill()
    wait_until(lambda: not players(tmp_path), lambda: players(tmp_path))


def test_a_node_that_crashes_is_named(start, tmp_path):
    demo = start_and_wait_for_rows(start)
    os.kill(
        next(pid for pid, words in players(tmp_path).items() if "east" in words), signal.SIGKILL
    )
    demo.ends(1, "node 'east' was ended by a signal")
    assert not list(tmp_path.iterdir()) and not players(tmp_path)


def test_a_missing_folder_for_its_files_is_named(earshot, tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path / "absent")}
    assert_refused(run(earshot, "demo", "--seconds", 2, env=environment), "absent", "No such file")
