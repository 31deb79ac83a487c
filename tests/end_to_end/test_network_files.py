"""Nodes that send files at full speed: the same lines as `locate`, or a clear end."""

import contextlib
import fcntl
import os
import select
import signal
import socket
import threading

import pytest
from network import Network, edit_site, write_site
from wire import MockNode, field


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    # The first two are longer than the window of 64 steps, so they cannot end before n2 comes.
    return write_site(tmp_path_factory.mktemp("files"), [9, 5.3, 1])


@pytest.fixture(scope="module")
def located(earshot, site):
    with Network(earshot, site) as network:
        process = network.run("locate", site)
    process.ends(0)
    assert any(frame["sources"] for frame in process.frames)
    return process.lines


@pytest.fixture
def network(earshot, site, tmp_path):
    with Network(earshot, site, tmp_path) as network:
        yield network


def all_end_well(*processes):
    for process in processes:
        process.ends(0, "ended after")


@pytest.mark.threads
@pytest.mark.parametrize("order", ["A012", "210A", "2A10"])
def test_the_lines_are_locates_in_any_start_order(network, located, order):
    started = {
        who: network.aggregator() if who == "A" else network.node(f"n{who}") for who in order
    }
    all_end_well(*started.values())
    assert started["A"].lines == located


def test_a_slow_reader_slows_the_run_and_loses_nothing(earshot, tmp_path):
    # Directions are the cheaper, and this method reports in every step, which fills the queues.
    site = edit_site(write_site(tmp_path, [50]), "array.yaml", lambda content: content.pop("room"))
    method = ["--method", "srp", "--sources", "1"]
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with Network(earshot, site) as network, open(reader) as pipe:
        processes = [network.aggregator(*method, stdout=writer), network.node("n0", *method)]
        os.close(writer)
        expected = network.run("locate", site, *method).lines
        before = network.wait_for_status(lambda status: status["steps"] > 0)
        while (
            after := network.wait_for_status(lambda status, b=before: status["time"] > b["time"])
        )["steps"] > before["steps"]:
            before = after
        assert after["steps"] < len(expected)
        assert pipe.readlines() == expected
        all_end_well(*processes)


def relay_and_break(listener, port, allowances):
    """Carries each connection until the node has sent its allowance of bytes, then drops it."""
    for allowance in allowances:
        node, _ = listener.accept()
        with node, socket.create_connection(("127.0.0.1", port)) as aggregator:
            left = allowance
            with contextlib.suppress(ConnectionError):
                while left > 0:
                    source = select.select([node, aggregator], [], [])[0][0]
                    if not (data := source.recv(min(left, 4096))):
                        break
                    (node if source is aggregator else aggregator).sendall(data)
                    left -= len(data) if source is node else 0


def test_a_connection_that_breaks_loses_nothing(network, located):
    aggregator = network.aggregator()
    aggregator.expect("listening")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = (listener, network.port, [5000, 700, 20000, 1 << 30])
        threading.Thread(target=relay_and_break, args=arguments, daemon=True).start()
        relayed = network.node("n0", address=f"tcp://127.0.0.1:{listener.getsockname()[1]}")
        all_end_well(network.node("n1"), network.node("n2"), relayed, aggregator)
    assert relayed.log.count("joined") >= 3
    assert aggregator.lines == located


def test_mismatches_are_refused_with_a_reason_that_both_print(network, site, located):
    def move_mic(content):
        content["nodes"][0]["mics"][2] = [0.05, 0, 0]

    def rename(content):
        content["nodes"][0]["name"] = "attic"

    aggregator, first = network.aggregator(), network.node("n1")
    first.expect("joined")
    refused = {
        "its model is srp": network.node("n0", "--method", "srp"),
        "its microphone 2 is at [0.05, 0, 0]": network.node(
            "n0", site=edit_site(site, "moved.yaml", move_mic)
        ),
        "no node of that name": network.node("attic", site=edit_site(site, "other.yaml", rename)),
        "give them --realtime": network.node("n0", "--realtime"),
        "already connected": network.node("n1"),
    }
    for reason, node in refused.items():
        node.ends(1, reason)
        aggregator.expect(reason)
    with contextlib.closing(MockNode(network.port)) as newer:
        newer.send(field(2, field(1, 99) + field(2, b"n0\nforged")))
        assert b"protocol version 99" in newer.receive()
    aggregator.expect("refused node 'n0?forged': it speaks protocol version 99")
    all_end_well(network.node("n0"), network.node("n2"), first, aggregator)
    assert aggregator.lines == located


@pytest.mark.parametrize(
    ("number", "reason"),
    [(signal.SIGKILL, "'n0' lost its connection"), (signal.SIGINT, "'n0' left: stopped by SIGINT")],
)
def test_a_node_that_dies_ends_the_run(network, number, reason):
    aggregator, victim, other = network.aggregator(), network.node("n0"), network.node("n1")
    victim.expect("joined")
    other.expect("joined")
    victim.signal(number)
    aggregator.ends(1, reason)
    other.ends(1, reason)
    assert victim.wait() != 0


def test_a_node_without_its_file_ends_the_run(network, site):
    def misspell(content):
        content["nodes"][2]["file"] = "missing.wav"

    aggregator, others = network.aggregator(), [network.node("n0"), network.node("n1")]
    for node in others:
        node.expect("joined")
    failing = network.node("n2", site=edit_site(site, "missing.yaml", misspell))
    for process in [aggregator, failing, *others]:
        process.ends(1, "missing.wav")


def test_a_node_does_not_outwait_a_dead_aggregator(network):
    aggregator, node = network.aggregator(), network.node("n0")
    node.expect("joined")
    aggregator.kill()
    node.ends(1, "lost the aggregator")


def test_wrong_usage_names_its_cause(network, site):
    network.run("node", site, "n9").ends(1, "has no node 'n9'")
    network.run("node", site, "n0", "--connect", "5560").ends(1, "is not an address")
    network.aggregator().expect("listening")
    network.run("aggregator", site, "--listen", network.address).ends(1, "already in use")
