"""Real nodes and aggregators for the network's tests and measurements."""

import contextlib
import json
import signal
import socket
import subprocess
import threading
import time

import numpy as np
import soundfile
import yaml

RATE = 16000
PATIENCE = 60  # Seconds. Only a failing test waits this long.
ROOM = [5, 4, 2.6]
TALKER = [1.8, 2.4, 1.5]
MICS = [[-0.04, 0, 0], [0, 0.04, 0], [0.04, 0, 0], [0, -0.04, 0]]


def wall_position(index, count):
    """Nodes stand on an ellipse near the walls, at differing heights."""
    angle = 2 * np.pi * (index + 0.3) / count
    place = [2.5 + 2.2 * np.cos(angle), 2 + 1.7 * np.sin(angle), 0.5 + 0.3 * (index % 3)]
    return [round(float(value), 3) for value in place]


def write_site(folder, seconds):
    """A node n0, n1, ... for each length in `seconds`, hearing bursts from TALKER."""
    random = np.random.default_rng(1)
    times = np.arange(int(min(max(seconds), 4) * RATE)) / RATE
    bursts = times % 0.25 < 0.15
    spectrum = np.fft.rfft(0.1 * random.standard_normal(len(times)) * bursts)
    frequencies = np.fft.rfftfreq(len(times), 1 / RATE)
    nodes = []
    for index, length in enumerate(seconds):
        position = wall_position(index, len(seconds))
        delays = np.linalg.norm(np.add(position, MICS) - TALKER, axis=1) / 343
        shifts = np.exp(-2j * np.pi * np.outer(frequencies, delays))
        audio = np.fft.irfft(spectrum[:, None] * shifts, len(times), axis=0)
        audio += 0.001 * random.standard_normal(audio.shape)
        audio = np.resize(audio.astype(np.float32), (int(length * RATE), len(MICS)))
        soundfile.write(folder / f"n{index}.wav", audio, RATE, "PCM_16")
        nodes.append(
            {"name": f"n{index}", "file": f"n{index}.wav", "mics": MICS, "position": position}
        )
    site = folder / "site.yaml"
    site.write_text(json.dumps({"room": {"size": ROOM}, "nodes": nodes}, indent=1))
    return site


def edit_site(site, name, change):
    """A copy beside `site`, after `change` has worked on its content."""
    content = yaml.safe_load(site.read_text())
    change(content)
    copy = site.with_name(name)
    copy.write_text(json.dumps(content))
    return copy


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, describe=str, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain: {describe()}"
        time.sleep(0.01)
    return result


class Process:
    """A running command whose output is collected, unless `options` send it elsewhere."""

    def __init__(self, command, **options):
        self.lines, self.arrivals, self.log = [], [], ""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.child = subprocess.Popen(list(map(str, command)), text=True, **pipes | options)
        self.readers = [
            threading.Thread(target=reader, daemon=True) for reader in (self._lines, self._log)
        ]
        for reader in self.readers:
            reader.start()

    def _lines(self):
        for line in self.child.stdout or ():
            self.arrivals.append(time.time())
            self.lines.append(line)

    def _log(self):
        for line in self.child.stderr or ():
            self.log += line

    @property
    def frames(self):
        return [json.loads(line) for line in list(self.lines)]

    def expect(self, text, count=1):
        def settled():
            return self.log.count(text) >= count or not self.readers[1].is_alive()

        wait_until(settled, lambda: f"no '{text}' in {self.log}")
        assert self.log.count(text) >= count, self.log

    def signal(self, number):
        self.child.send_signal(number)

    def wait(self):
        self.child.wait(PATIENCE)
        for reader in self.readers:
            reader.join()
        return self.child.returncode

    def ends(self, code, text=""):
        assert self.wait() == code and text in self.log, self.log

    def stop(self):
        """Stops a live process, which must say so and exit cleanly."""
        self.signal(signal.SIGTERM)
        self.ends(0, "stopped by SIGTERM")

    def kill(self):
        self.child.kill()
        self.wait()


class Network(contextlib.AbstractContextManager):
    """Starts the processes of one site, and kills those that are left at the end."""

    def __init__(self, earshot, site, folder=None, host="127.0.0.1"):
        self.earshot, self.site, self.port = earshot, site, free_port()
        self.address = f"tcp://{host}:{self.port}"
        self.status_path = (folder or site.parent) / "status.json"
        self.processes = []

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()

    def start(self, *words, prefix=(), **options):
        self.processes.append(Process([*prefix, self.earshot, *words], **options))
        return self.processes[-1]

    def run(self, *words):
        process = self.start(*words)
        process.wait()
        return process

    def aggregator(self, *words, site=None, **options):
        self.status_path.unlink(missing_ok=True)
        usual = ["--listen", self.address, "--status", self.status_path, "--page", "0"]
        return self.start("aggregator", site or self.site, *usual, *words, **options)

    def node(self, name, *words, site=None, address=None, **options):
        usual = ["--connect", address or self.address]
        return self.start("node", site or self.site, name, *usual, *words, **options)

    def status(self):
        wait_until(self.status_path.exists, lambda: "no status file")
        return json.loads(self.status_path.read_text())

    def wait_for_status(self, condition):
        return wait_until(lambda: condition(status := self.status()) and status, self.status)

    def wait_for_steps(self, *nodes):
        """Returns a status in which each of these nodes has new steps that counted."""
        before = self.status()["nodes"]
        return self.wait_for_status(
            lambda status: all(
                status["nodes"][node]["connected"]
                and status["nodes"][node]["steps"] > before[node]["steps"]
                for node in nodes
            )
        )
