"""Tracks over ZeroMQ, read by the example and by protobuf's own Python."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
import zmq
from feeds import SOFA, Server, start_live_nodes
from network import PATIENCE, Process, edit_site, wait_until

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = (ROOT / "examples" / "subscriber.py").read_text()


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """A folder with tracks_pb2.py."""
    folder = tmp_path_factory.mktemp("generated")
    command = ["protoc", "-Iproto", f"--python_out={folder}", "proto/tracks.proto"]
    subprocess.run(command, cwd=ROOT, check=True)
    return folder


def start_publisher(network, *words):
    aggregator = network.aggregator("--publish", "tcp://127.0.0.1:*", *words)
    aggregator.expect("listening on")
    return aggregator, re.search(r"publishing on (\S+),", aggregator.log)[1]


def start_example(network, generated, code, address):
    environment = os.environ | {"PYTHONPATH": str(generated)}
    command = [sys.executable, "-c", code, address]
    network.processes.append(Process(command, env=environment, cwd=network.site.parent))
    return network.processes[-1]


def assert_same(message, line):
    source = dict(line, class_name=line.get("class", ""))
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        repeated = field.label == field.LABEL_REPEATED
        expected = source.pop(field.name, [] if repeated else 0)
        assert (list(value) if repeated else value) == pytest.approx(expected, abs=0.01), field.name
    assert source.keys() <= {"class"}


@pytest.mark.parametrize(("shape", "words"), [("room", ["--classes"]), ("line", [])])
def test_messages_say_what_the_lines_say(live, generated, monkeypatch, shape, words):
    def make_line(site):
        del site["room"], site["nodes"][1:]
        node = site["nodes"][0]
        node.update(mics=node["mics"][::2], channels=[0, 2])
        site["zones"] = [{"name": "all round", "azimuth": [-180, 180]}]

    monkeypatch.syspath_prepend(generated)
    decode = importlib.import_module("tracks_pb2").Frame.FromString
    if shape == "line":
        live.site = edit_site(live.site, "line.yaml", make_line)
    aggregator, address = start_publisher(live, *words)
    for node in Server(aggregator).json("/site")["nodes"]:
        live.node(node["name"], "--realtime", *words)
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.rcvtimeo = PATIENCE * 1000
        socket.subscribe(b"")
        socket.connect(address)
        frames = (decode(socket.recv()) for _ in range(PATIENCE * 16))
        frame = next(frame for frame in frames if any(source.zones for source in frame.sources))
    aggregator.stop()
    (line,) = [line for line in aggregator.frames if abs(line["time"] - frame.time) < 1e-3]
    assert frame.site == "Living room"
    for message, source in zip(frame.sources, line["sources"], strict=True):
        assert_same(message, source)
        assert bool(message.class_name) == bool(words)


def test_the_example_prints_tracks(live, generated):
    assert len([line for line in EXAMPLE.splitlines() if line]) <= 10
    assert EXAMPLE in (ROOT / "docs" / "integrations.md").read_text()
    example = start_example(live, generated, EXAMPLE, start_publisher(live)[1])
    start_live_nodes(live)
    wait_until(lambda: any(repr(SOFA) in line for line in example.lines), lambda: example.log)


@pytest.mark.threads
def test_with_keys_only_subscribers_are_let_in(live, generated):
    live.run("aggregator", live.site, "--listen", live.address, "--publish", "tcp://*:0").ends(
        1, "--publish: tcp://*:0 is not on loopback, so it needs keys"
    )
    live.run("keygen", live.site).ends(0)
    live.aggregator("--publish", "tcp://127.0.0.1:*").ends(1, "none for a subscriber")
    lights = [{"name": "lights"}]
    live.site = edit_site(live.site, "site.yaml", lambda site: site.update(subscribers=lights))
    live.run("keygen", live.site).ends(0, "added 1 public key")

    manual = (ROOT / "docs" / "integrations.md").read_text()
    keys = re.search(r"```python\n(secret = .*?)```", manual, re.DOTALL)[1]
    public = yaml.safe_load(live.site.read_text())["key"]
    code = EXAMPLE.replace("socket.connect", keys.replace("KEY", public) + "socket.connect")
    aggregator, address = start_publisher(live)
    without = start_example(live, generated, EXAMPLE, address)
    aggregator.expect("it has no keys")
    as_node = start_example(live, generated, code.replace("subscriber-lights", "node-n0"), address)
    aggregator.expect("is not among the site's 'subscribers'")
    admitted = start_example(live, generated, code, address)
    start_live_nodes(live)
    wait_until(lambda: len(admitted.lines) > 5, lambda: admitted.log)
    aggregator.stop()
    assert not without.lines and not as_node.lines
