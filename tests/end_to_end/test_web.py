"""The aggregator's HTTP server: events, status, metrics, and who may read them."""

import codecs
import contextlib
import json
import socket
import stat
from pathlib import Path

import numpy as np
import pytest
from feeds import SOFA, Server, events, start_live_nodes, start_nodes, zoned_site
from network import TALKER, Network, edit_site, wait_until
from prometheus_client.parser import text_string_to_metric_families

DATA = ["/site", "/status", "/metrics", "/events"]


def test_zones_are_the_same_in_locate_the_aggregator_its_events_and_replay(brief, tmp_path):
    aggregator = brief.aggregator("--record", tmp_path / "run")
    stream = Server(aggregator).open("/events")
    start_nodes(brief)
    sent = list(events(stream))
    aggregator.ends(0)
    assert sent == [("message", line) for line in aggregator.lines]
    assert aggregator.lines == brief.run("locate", brief.site).lines
    assert aggregator.lines == brief.run("replay", brief.site, tmp_path / "run").lines
    assert aggregator.frames[-1]["sources"][0]["zones"] == [SOFA]

    deaf = edit_site(brief.site, "deaf.yaml", lambda site: site.update(ignore=site["zones"]))
    ignoring = brief.run("replay", deaf, tmp_path / "run")
    assert ignoring.lines == brief.run("locate", deaf).lines
    assert [frame["sources"] for frame in ignoring.frames] == [
        [source for source in frame["sources"] if "zones" not in source]
        for frame in aggregator.frames
    ]


def test_each_reader_chooses_its_classes(talking):
    aggregator = talking.aggregator("--classes")
    server = Server(aggregator)
    assert server.code("/events?only=speach") == 400
    choices = ["speech", "dog_bark,other"]
    streams = [server.open(f"/events?only={only}") for only in choices]
    start_nodes(talking, "--classes")
    sent = [[line for _, line in events(stream)] for stream in streams]
    aggregator.ends(0)
    assert '"class": "speech"' in "".join(sent[0])
    for only, lines in zip(choices, sent, strict=True):
        assert lines == talking.run("locate", talking.site, "--only", only).lines


@pytest.mark.parametrize("method", [[], ["--method", "srp"]])
@pytest.mark.parametrize("room", [True, False])
def test_the_heat_peaks_at_the_talker(live, method, room):
    def one_array(site):
        del site["room"], site["zones"], site["nodes"][1:]

    if not room:
        live.site = edit_site(live.site, "directions.yaml", one_array)
    server = Server(live.aggregator(*method))
    stream = server.open("/events?heat=1")
    site = server.json("/site")
    for node in site["nodes"]:
        live.node(node["name"], "--realtime", *method)
    x, y, _ = np.subtract(TALKER, site["nodes"][0]["position"])
    for heat in (json.loads(data) for kind, data in events(stream) if kind == "heat"):
        cells = np.reshape(list(heat["cells"].encode()), (heat["rows"], heat["columns"]))
        assert ord("#") <= cells.min() <= cells.max() <= ord("Z")
        up, across = (np.array(np.unravel_index(cells.argmax(), cells.shape)) + 0.5) / cells.shape
        if room and np.hypot(across * 5 - TALKER[0], up * 4 - TALKER[1]) < 0.25:
            return
        if not room and abs(across * 360 - 180 - np.degrees(np.arctan2(y, x))) < 6:
            return
        assert any(node.child.poll() is None for node in live.processes[1:]), "it never did"


def test_status_and_metrics_tell_the_same(live):
    server = Server(live.aggregator())
    nodes = start_live_nodes(live)

    def settled():
        status = server.json("/status")
        return status["zones"][0]["sound"] and all(node["mics"] for node in status["nodes"])

    wait_until(settled)
    nodes[2].stop()
    wait_until(lambda: not server.json("/status")["nodes"][2]["connected"])
    before = server.json("/status")
    samples = {
        (sample.name.removeprefix("earshot_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(server.text("/metrics"))
        for sample in family.samples
    }
    assert before.keys() == live.status().keys()
    assert samples["steps_total",] >= before["steps"] > 0
    assert [samples["node_connected", f"n{node}"] for node in range(3)] == [1, 1, 0]
    assert samples["zone_sound_seconds_total", SOFA] > 0
    assert samples["microphone_good", "n0", "3"] == 1
    assert -70 < samples["microphone_level_dbfs", "n0", "3"] < -10  # In a burst, or between two.
    assert ("node_cpu_ratio", "n2") not in samples and ("mqtt_connected",) not in samples


def test_readers_that_stall_or_crowd_do_not_hold_up_tracking(earshot, tmp_path):
    wide = [{"name": f"{index:063}"} for index in range(64)]  # Lines of 4 kB fill queues soon.
    with Network(earshot, zoned_site(tmp_path, 12, zones=wide)) as network:
        aggregator = network.aggregator()
        server = Server(aggregator)
        with contextlib.ExitStack() as stack:
            streams = [stack.enter_context(server.open("/events?heat=1")) for _ in range(33)]
            assert [stream.status for stream in streams] == [200] * 32 + [503]
            streams[0].close()
            wait_until(lambda: server.json("/status")["streams"] == 31)
            for start in [b"", b"GET /sta", b"\xff\0\r\n\r\n", b"GET /" + b"a" * 40000]:
                address = ("127.0.0.1", server.port)
                stack.enter_context(socket.create_connection(address)).sendall(start)
            start_nodes(network)
            aggregator.ends(0)
        assert aggregator.lines == network.run("locate", network.site).lines
        assert network.status()["dropped_events"] > 0


def test_on_loopback_only_this_computers_own_pages_and_programs_are_answered(brief):
    server = Server(brief.aggregator())
    for host in ["localhost", "LOCALHOST:8080", f"127.0.0.1:{server.port}", "[::1]:80"]:
        assert server.code("/status", Host=host) == 200
    for host in ["other.test", "127.0.0.1.other.test", "other.test@localhost", "localhost/x", ""]:
        assert {server.code(path, Host=host) for path in ["/", *DATA]} == {403}
    assert server.code("/events", Sec_Fetch_Site="cross-site", Sec_Fetch_Mode="no-cors") == 403
    assert server.code("/", Sec_Fetch_Site="cross-site", Sec_Fetch_Mode="navigate") == 200
    assert server.open("/status").getheader("Access-Control-Allow-Origin") is None
    assert server.code("/status", "POST") == 405
    assert server.code("/events", "HEAD") == 200
    assert server.code("/../zoned.yaml") == 404
    assert server.code("/events?only=speech") == 400


def test_elsewhere_it_needs_a_token_which_it_makes_and_keeps(brief, tmp_path):
    path = tmp_path / "keys" / "page.token"
    for _ in range(2):
        before = path.exists() and path.read_text().strip()
        aggregator = brief.aggregator("--page", "0.0.0.0:0")
        server, token = Server(aggregator), path.read_text().strip()
        assert before in (False, token) and stat.S_IMODE(path.stat().st_mode) == 0o600
        for resource in ["/", *DATA]:
            assert server.code(resource) == server.code(f"{resource}?token=") == 401
            for wrong in [token[:-1], token[:-1] + "!", token + "a"]:
                assert server.code(resource, Authorization=f"Bearer {wrong}") == 401
            assert server.code(resource, Authorization=f"Bearer {token}", Host="hub.test") == 200
            assert server.code(f"{resource}?token={token}") == 200
        aggregator.stop()
        assert token not in aggregator.log and str(path) in aggregator.log


def test_a_token_of_ones_own(brief, tmp_path):
    path = tmp_path / "token.txt"
    words = ["--token-file", path]
    path.write_text("short\n")
    path.chmod(0o644)
    brief.aggregator(*words).ends(1, "open to every user")
    path.chmod(0o600)
    brief.aggregator(*words).ends(1, "one line of 16 to 256 letters")
    path.write_bytes(codecs.BOM_UTF8 + b"0123456789abcdef\r\n")
    server = Server(brief.aggregator(*words))
    assert (server.code("/site"), server.code("/site?token=0123456789abcdef")) == (401, 200)


def test_aggregators_share_a_computer_unless_they_name_one_port(brief):
    def start(*words):
        return brief.start("aggregator", brief.site, "--listen", "tcp://127.0.0.1:*", *words)

    first, second = Server(start()), Server(start())
    assert first.port != second.port and first.code("/") == second.code("/") == 200
    start("--page", first.url).ends(1, f"--page: cannot listen on port {first.port}")
    without = start("--page", "off")
    without.expect("listening on")
    assert "live page" not in without.log
    for address, cause in [
        ("127.0.0.1:99999", "not a port"),
        ("https://127.0.0.1", "not an address like http://"),
        ("hub.test:80", "not an IP address"),
        ("127.0.0.1:0/earshot", "cannot have a path"),
    ]:
        start("--page", address).ends(1, cause)


def test_a_node_does_not_pay_for_the_aggregators_libraries(live):
    aggregator, node = live.aggregator(), live.node("n0", "--realtime")
    live.wait_for_steps(0)
    ours, nodes = (Path(f"/proc/{each.child.pid}/maps").read_text() for each in (aggregator, node))
    assert "libmicrohttpd" in ours and "libmicrohttpd" not in nodes
    assert "libmosquitto" not in ours + nodes
