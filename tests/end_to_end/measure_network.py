#!/usr/bin/python3
"""The network's long measurements, with real processes. Use an optimised build.

`wire`, `clocks`, `loss` and `soak` make network namespaces, and so need root.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from links import Hosts
from network import RATE, Network, edit_site, write_site
from plane_waves import write_wave
from virtual_microphone import VirtualMicrophone
from wire import read_steps

BUILD = Path(__file__).resolve().parents[2] / "build"
LOOK_AHEAD = 0.12  # From the instant that a step describes to the end of its audio.


def keyed_network(earshot, site, host="127.0.0.1"):
    network = Network(earshot, site, host=host)
    network.run("keygen", site).ends(0)
    return network


def long_site(folder, nodes, seconds):
    """Every node plays the same long file."""

    def share(content):
        for node in content["nodes"]:
            node["file"] = "long.wav"

    site = write_site(folder, [10] + [0.1] * (nodes - 1))
    audio, _ = soundfile.read(folder / "n0.wav", dtype="int16")
    with soundfile.SoundFile(folder / "long.wav", "w", RATE, 4, "PCM_16") as file:
        for _ in range(int(seconds / 10) + 3):
            file.write(audio)
    return edit_site(site, "long.yaml", share)


def thread_usage(process):
    """For each thread: its seconds of CPU, and how often it was put on a core."""
    usage = {}
    for task in Path(f"/proc/{process.child.pid}/task").iterdir():
        nanoseconds, _, turns = map(int, (task / "schedstat").read_text().split())
        usage[int(task.name), (task / "comm").read_text().strip()] = np.array(
            [nanoseconds * 1e-9, turns]
        )
    return usage


def resident_kb(process):
    return int(Path(f"/proc/{process.child.pid}/statm").read_text().split()[1]) * 4


def latency(options, folder):
    """From the instant that a line describes to its arrival, on loopback with keys."""
    site = write_site(folder, [options.seconds + 15] * 4)
    with keyed_network(options.earshot, site) as network:
        aggregator = network.aggregator()
        start = ["--realtime", "--start-at", time.time()]
        nodes = [network.node(f"n{node}", *start) for node in range(4)]
        network.wait_for_steps(0, 1, 2, 3)
        for name in ["all nodes well", "one node frozen half of the time"]:
            first = len(aggregator.lines)
            for _ in range(int(options.seconds / 4)):
                for number in [signal.SIGSTOP, signal.SIGCONT]:
                    if "frozen" in name:
                        nodes[3].signal(number)
                    time.sleep(1)
            times = [frame["time"] for frame in aggregator.frames]
            delays = 1000 * (np.array(aggregator.arrivals[: len(times)]) - times)[first:]
            median, high, most = np.percentile(delays, [50, 99, 100])
            print(f"{name}: median {median:.0f} ms, 99% {high:.0f} ms, most {most:.0f} ms")


def plain_aggregator(network):
    """With the defaults' work: the page is served, and no status file is kept."""
    return network.start("aggregator", network.site, "--listen", network.address, "--page", "0")


def report_usage(processes, seconds):
    time.sleep(3)
    before = {name: thread_usage(process) for name, process in processes.items()}
    time.sleep(seconds)
    shares = []
    for name, process in processes.items():
        rates = {
            thread: (used - before[name].get(thread, 0)) * [100, 1] / seconds
            for thread, used in sorted(thread_usage(process).items())
        }
        share, turns = sum(rates.values())
        shares.append(share)
        megabytes = resident_kb(process) * 1024e-6
        print(f"{name}: {share:.2f}% of a core, {turns:.0f} wake-ups a second, {megabytes:.1f} MB")
        for (_, thread), (share, turns) in rates.items():
            if turns:
                print(f"    thread {thread}: {share:.3f}%, {turns:.0f}")
    print(f"together: {sum(shares):.2f}%")


def paced_card(folder, audio):
    """The environment in which the device `vmic` is paced_card.c, playing `audio`."""
    subprocess.run(["cmake", "--build", BUILD, "-t", "paced_card"], check=True, capture_output=True)
    (audio * 32767).astype("<i2").tofile(folder / "card.raw")
    (folder / "card.conf").write_text(
        f'pcm_type.paced_card {{ lib "{BUILD}/tests/libpaced_card.so" }}\n'
        "pcm.vmic { type paced_card }\npcm.default { type null }\n"
    )
    return {
        "ALSA_CONFIG_PATH": str(folder / "card.conf"),
        "PACED_CARD_AUDIO": str(folder / "card.raw"),
    }


def device(options, folder):
    """The share of a core that a node on a PortAudio device and its aggregator take, with keys."""
    angles = 2 * np.pi * np.arange(options.mics) / options.mics
    mics = 0.04 * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1).round(4)
    write_wave(folder / "talk.wav", mics, [1, 1, 1], options.seconds + 15, options.rate)
    audio, site = soundfile.read(folder / "talk.wav")[0], folder / "site.yaml"
    site.write_text(
        json.dumps({"nodes": [{"name": "n0", "device": "vmic", "mics": mics.tolist()}]})
    )
    microphone = VirtualMicrophone(folder, options.mics, options.rate)
    with keyed_network(options.earshot, site) as network:
        try:
            if options.pulse:
                microphone.plug_in()
                microphone.play(audio)
            else:
                microphone.environment |= paced_card(folder, audio[: options.rate])
            aggregator = plain_aggregator(network)
            node = network.node("n0", "--rate", options.rate, env=microphone.environment)
            aggregator.expect("joined")
            report_usage({"aggregator": aggregator, "node": node}, options.seconds)
            assert aggregator.frames[-1]["sources"], "the talker was not heard"
        finally:
            microphone.unplug()


def cpu(options, folder):
    """The share of a core that the aggregator and a node take, live on loopback with keys."""
    site = long_site(folder, options.nodes, options.seconds + 60)
    with keyed_network(options.earshot, site) as network:
        aggregator = network.aggregator()
        nodes = [network.node(f"n{node}", "--realtime") for node in range(options.nodes)]
        before = network.wait_for_steps(*range(options.nodes))
        report_usage({"aggregator": aggregator, "one node": nodes[0]}, options.seconds)
        after = network.status()
        steps = after["steps"] - before["steps"]
        counted = [sum(node["steps"] for node in status["nodes"]) for status in (before, after)]
        share = 100 * (counted[1] - counted[0]) / steps / options.nodes
        print(f"{steps} steps, in which {share:.1f}% of the nodes' vectors counted")


def wire(options, folder):
    """Bytes a second between one compact node and the aggregator, with keys."""
    site = write_site(folder, [options.seconds + 15, 1])
    with Hosts(2) as hosts, keyed_network(options.earshot, site, hosts.address(0)) as network:
        classes = ["--classes"] * options.classes
        network.aggregator(*classes, prefix=hosts.prefix(0))
        network.node("n0", "--realtime", *classes, prefix=hosts.prefix(1))
        network.wait_for_steps(0)
        hosts.payload_bytes.clear()
        hosts.packet_bytes.clear()
        time.sleep(options.seconds)
        for name, counts in [("messages", hosts.payload_bytes), ("IP", hosts.packet_bytes)]:
            up, down = counts[1] / options.seconds, counts[0] / options.seconds
            print(f"{name}: {up:.0f} B/s up, {down:.0f} B/s down")


def clocks(options, folder):
    """How far apart the learned clocks are: hosts hours apart, 5% loss, 0 to --jitter ms."""
    count, middle = options.nodes, options.jitter / 2000
    site, offsets = long_site(folder, count, options.seconds), 3600 * np.arange(1, count + 1)
    with (
        Hosts(count + 1, 0.05, middle, middle, options.seed) as hosts,
        keyed_network(options.earshot, site, hosts.address(0)) as network,
    ):
        network.aggregator(prefix=hosts.prefix(0))
        for node in range(count):
            network.node(f"n{node}", "--realtime", prefix=hosts.prefix(node + 1, offsets[node]))
        network.wait_for_steps(*range(count))
        spreads = []
        for _ in range(int(options.seconds)):
            time.sleep(1)
            learned = [node["clock_offset"] for node in network.status()["nodes"]]
            errors = np.array(learned, float) - offsets
            spreads.append(1000 * (np.nanmax(errors) - np.nanmin(errors)))
        print(f"median {np.median(spreads):.1f} ms, most {max(spreads):.1f} ms")


def loss(options, folder):
    """Plays one site's files live over 5% loss and 20 +- 20 ms; writes lines like `locate`'s."""
    original = Path(options.site).resolve()
    site, names, files = folder / "site.yaml", [], []

    def point_back(content):
        for node in content["nodes"]:
            node["file"] = str(original.parent / node["file"])
            names.append(node["name"])
            files.append(node["file"])

    site.write_text(original.read_text())
    edit_site(site, site.name, point_back)
    seconds = max(soundfile.info(file).duration for file in files)
    faults = (0, 0, 0) if options.clean else (0.05, 0.02, 0.02)
    with (
        Hosts(2, *faults, seed=f"{options.seed}{original.parent.name}") as hosts,
        keyed_network(options.earshot, site, hosts.address(0)) as network,
    ):
        aggregator = network.aggregator(prefix=hosts.prefix(0))
        start = time.time() + 3
        for name in names:
            network.node(name, "--realtime", "--start-at", start, prefix=hosts.prefix(1))
        time.sleep(3 + seconds + 0.5)
        aggregator.stop()
        nodes = network.status()["nodes"]
    counted = sum(node["steps"] for node in nodes) / len(nodes)
    print(f"{original.parent.name}: {counted:.0f} steps a node counted", file=sys.stderr)
    for frame in aggregator.frames:
        if 0 <= frame["time"] - start <= seconds:
            print(json.dumps(frame | {"time": frame["time"] - start}))


class Soak:
    """Random faults, one after another. Node 0 is never restarted, to follow its memory."""

    def __init__(self, network, hosts, folder, options):
        self.network, self.hosts, self.folder = network, hosts, folder
        self.random = random.Random(options.seed)
        self.returns = []  # The kind of fault, the node, and when it was over.
        self.aggregator = self.start_aggregator()
        self.nodes = [self.start_node(node) for node in range(options.nodes)]

    def start_aggregator(self):
        return self.network.aggregator("--record", self.folder, prefix=self.hosts.prefix(0))

    def start_node(self, node):
        prefix = self.hosts.prefix(node + 1, clock=3600 * node)
        return self.network.node(f"n{node}", "--realtime", prefix=prefix)

    def pause(self):
        time.sleep(self.random.uniform(0.1, 6))

    def freeze(self, process):
        process.signal(signal.SIGSTOP)
        self.pause()
        process.signal(signal.SIGCONT)

    def strike(self, kind):
        node = self.random.randrange(kind in ("crash", "stop"), len(self.nodes))
        if kind in ("crash", "stop"):
            self.nodes[node].kill() if kind == "crash" else self.nodes[node].stop()
            self.pause()
            self.nodes[node] = self.start_node(node)
        elif kind == "partition":
            self.hosts.cut = {node + 1}
            self.pause()
            self.hosts.cut = set()
        elif kind == "aggregator crash":
            self.aggregator.kill()
            self.pause()
            self.aggregator = self.start_aggregator()
        else:
            self.freeze(self.nodes[node] if kind == "freeze" else self.aggregator)
        self.returns.append((kind, node, time.time()))
        time.sleep(3)
        for process in [self.aggregator, *self.nodes]:
            assert process.child.poll() is None, process.log

    def report_returns(self):
        steps = sorted(
            (step for path in self.folder.glob("*.earshot") for step in read_steps(path)),
            key=lambda step: step[0],
        )
        for kind in sorted({kind for kind, _, _ in self.returns}):
            waits = [
                next(at for at, nodes in steps if at + LOOK_AHEAD > over and node in nodes)
                + LOOK_AHEAD
                - over
                for its_kind, node, over in self.returns
                if its_kind == kind
            ]
            print(
                f"{kind}: {len(waits)} times; the node counted again after "
                f"{np.median(waits):.2f} s at the median, {max(waits):.2f} s at most"
            )


def soak(options, folder):
    """Seeded random faults on links with 1% loss and 5 +- 5 ms. Fails on a crash or growth."""
    site = long_site(folder, options.nodes, options.seconds + 30)
    with (
        Hosts(options.nodes + 1, 0.01, 0.005, 0.005, options.seed) as hosts,
        keyed_network(options.earshot, site, hosts.address(0)) as network,
    ):
        run, memory, began = Soak(network, hosts, folder, options), [], time.monotonic()
        network.wait_for_steps(*range(options.nodes))
        kinds = ["crash", "stop", "freeze", "partition"] * 2 + ["aggregator freeze"]
        while (done := (time.monotonic() - began) / options.seconds) < 1:
            # The aggregator crashes only early on, so that its last life is long.
            run.strike(run.random.choice(kinds + ["aggregator crash"] * 3 * (done < 0.2)))
            files = len(os.listdir(f"/proc/{run.aggregator.child.pid}/fd"))
            memory.append((done, resident_kb(run.aggregator), resident_kb(run.nodes[0]), files))
        network.wait_for_steps(*range(options.nodes))
        for process in [*run.nodes, run.aggregator]:
            process.stop()
    run.report_returns()
    samples = np.array(memory)
    middle, end = (samples[abs(samples[:, 0] - at) < 0.1].max(axis=0) for at in (0.4, 0.9))
    for column, name in enumerate(["aggregator kB", "node kB", "aggregator's open files"], 1):
        print(f"{name}: {middle[column]:.0f} in the middle, {end[column]:.0f} at the end")
    assert all(end[1:3] <= 1.05 * middle[1:3]), "memory has grown"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earshot", default=BUILD / "earshot")
    commands = parser.add_subparsers(required=True)
    for run, defaults in [
        (latency, {"seconds": 120}),
        (cpu, {"seconds": 20, "nodes": 4}),
        (device, {"seconds": 20, "mics": 4, "rate": RATE}),
        (wire, {"seconds": 30}),
        (clocks, {"seconds": 180, "nodes": 4, "seed": 1, "jitter": 30}),
        (loss, {"seed": 1}),
        (soak, {"seconds": 1200, "nodes": 16, "seed": 1}),
    ]:
        command = commands.add_parser(run.__name__, help=run.__doc__.replace("%", "%%"))
        command.set_defaults(run=run)
        for name, default in defaults.items():
            command.add_argument(f"--{name}", type=int, default=default)
        if run is device:
            command.add_argument("--pulse", action="store_true", help="through PulseAudio")
        if run is wire:
            command.add_argument("--classes", action="store_true")
        if run is loss:
            command.add_argument("site")
            command.add_argument("--clean", action="store_true", help="without loss and delay")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.run(options, Path(folder))


if __name__ == "__main__":
    main()
