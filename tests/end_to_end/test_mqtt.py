"""Sensors at a real MQTT broker."""

import codecs
import itertools
import re
import signal
import subprocess

import pytest
from broker import Broker
from feeds import SOFA, SOFA_WORD, Server, start_live_nodes, start_nodes
from network import edit_site, wait_until

ROOM = "earshot/Living_room"
ON_THE_SOFA = f"{ROOM}/zones/{SOFA_WORD}/sound"


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path)
    yield broker
    broker.stop()


def start_room(network, broker, name, *words, **changes):
    """One more aggregator, without nodes."""
    file = f"room-{len(network.processes)}.yaml"
    site = edit_site(network.site, file, lambda site: site.update(name=name, **changes))
    usual = ["--listen", "tcp://127.0.0.1:*", "--page", "off", "--mqtt", broker.address]
    return network.start("aggregator", site, *usual, *words)


@pytest.mark.threads
def test_sensors_follow_the_room_through_a_restart_of_the_broker(live, broker):
    aggregator = live.aggregator("--mqtt", broker.address)
    aggregator.expect("Connection refused")
    nodes = start_live_nodes(live)
    wait_until(lambda: any(frame["sources"] for frame in aggregator.frames))
    assert Server(aggregator).json("/status")["mqtt_connected"] is False
    for _ in range(2):
        broker.stop()
        broker.start()
        broker.expect(f"{ROOM}/availability", "online")
        broker.expect(ON_THE_SOFA, "ON")
        broker.expect(f"{ROOM}/problem", "OFF")
        sensors = broker.sensors()
        names = ["Sound", f"Sound in {SOFA}", "Sound in door", "Nodes"]
        assert sensors.keys() == {("Living room", name) for name in names}
    sofa = sensors["Living room", f"Sound in {SOFA}"]
    assert (sofa["state_topic"], sofa["device_class"]) == (ON_THE_SOFA, "sound")
    assert sofa["availability_topic"] == f"{ROOM}/availability"
    assert Server(aggregator).json("/status")["mqtt_connected"] is True

    for node in nodes:
        node.stop()
    broker.expect(ON_THE_SOFA, "OFF")
    broker.expect(f"{ROOM}/problem", "ON")
    states = broker.history(ON_THE_SOFA)
    assert all(a != b for a, b in itertools.pairwise(states))
    aggregator.stop()
    broker.expect(f"{ROOM}/availability", "offline")
    assert aggregator.log.count("MQTT: lost") == 1


def test_home_assistant_is_told_again_and_of_a_crash_and_forgets_old_zones(brief, broker):
    broker.start()
    first = start_room(brief, broker, "Hall", "--mqtt-discovery", "ha/new")
    broker.expect("earshot/Hall/availability", "online")
    door = "ha/new/binary_sensor/earshot_Hall/sound_door/config"
    broker.publish("ha/new/status", "online")
    wait_until(lambda: len(broker.history(door)) == 2, broker.messages)
    first.kill()
    broker.expect("earshot/Hall/availability", "offline")

    start_room(brief, broker, "Hall", "--mqtt-discovery", "ha/new", zones=[{"name": "stairs"}])
    wait_until(lambda: not any("door" in topic for topic in broker.retained()))
    assert {name for _, name in broker.sensors()} == {"Sound", "Sound in stairs", "Nodes"}
    assert broker.retained()["earshot/Hall/availability"] == "online"


def test_rooms_with_similar_names_keep_apart(brief, broker):
    broker.start()
    names = ["a b", "a_b", "a-20b", "A b", "a/b", "a", "+", "#", "ü" * 31]
    rooms = [start_room(brief, broker, name) for name in names]
    wait_until(lambda: list(broker.retained().values()).count("online") == len(names))
    sensors = broker.sensors()
    assert {room for room, _ in sensors} == set(names)
    assert len({sensor["unique_id"] for sensor in sensors.values()}) == 4 * len(names)
    legal = r"homeassistant/binary_sensor/[\w-]+/[\w-]+/config"
    topics = [topic for topic in broker.retained() if topic.startswith("homeassistant")]
    assert all(re.fullmatch(legal, topic, re.ASCII) for topic in topics)
    assert not any("warning" in room.log for room in rooms)
    start_room(brief, broker, names[0])
    rooms[0].expect("give each site a name of its own")


def test_a_frozen_broker_holds_up_neither_tracking_nor_the_end(brief, broker):
    broker.start()
    broker.server.signal(signal.SIGSTOP)
    aggregator = brief.aggregator("--mqtt", broker.address)
    start_nodes(brief)
    aggregator.ends(0)
    assert aggregator.lines == brief.run("locate", brief.site).lines


def make_certificate(folder, name, host):
    certificate = folder / f"{name}.pem"
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    files = ["-keyout", folder / f"{name}.key", "-out", certificate]
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={host}"]
    subprocess.run([*words.split(), *files, *names], check=True, capture_output=True)
    return certificate


def test_login_over_tls(brief, broker, tmp_path):
    ours = make_certificate(tmp_path, "ours", "IP:127.0.0.1")
    other = make_certificate(tmp_path, "other", "IP:127.0.0.1")
    users, password = tmp_path / "users", tmp_path / "password"
    subprocess.run(["mosquitto_passwd", "-b", "-c", users, "me@home", "two wörds "], check=True)
    broker.start(f"certfile {ours}", f"keyfile {tmp_path}/ours.key", f"password_file {users}")

    def attempt(outcome, *words, scheme="mqtts", host="127.0.0.1", port=broker.guarded_port):
        address = f"{scheme}://me@home@{host}:{port}"
        aggregator = brief.aggregator("--mqtt", address, "--mqtt-password-file", password, *words)
        aggregator.expect(outcome)
        aggregator.stop()
        assert "wörds" not in aggregator.log

    password.touch(0o600)
    password.write_text("three wörds\n")
    attempt("not authorised", "--mqtt-ca", ours)
    password.write_bytes(codecs.BOM_UTF8 + "two wörds \r\n".encode())
    attempt("certificate verify failed", "--mqtt-ca", other)
    attempt("certificate verify failed")
    attempt("host name verification failed", "--mqtt-ca", ours, host="localhost")
    attempt("MQTT: cannot connect", scheme="mqtt")
    attempt("MQTT: cannot connect", "--mqtt-ca", ours, port=broker.port)
    assert not broker.history(f"{ROOM}/availability")
    attempt("MQTT: connected", "--mqtt-ca", ours)
    broker.expect(f"{ROOM}/availability", "offline")


def test_mistakes_are_refused_before_any_connection(brief, broker, tmp_path):
    host = f"127.0.0.1:{broker.port}"
    shared, empty = tmp_path / "shared", tmp_path / "empty"
    shared.write_text("secret")
    shared.chmod(0o644)
    empty.touch(0o600)
    for words, cause in [
        ([f"mqtt://me:secret@{host}"], "a password cannot be part of the address"),
        ([f"http://{host}"], "not an address like mqtt://"),
        ([f"{host}/topic"], "cannot have a path"),
        ([host, "--mqtt-password-file", empty], "needs a user"),
        ([f"me@{host}", "--mqtt-password-file", shared], "open to every user"),
        ([f"me@{host}", "--mqtt-password-file", empty], "must hold the password alone"),
        ([host, "--mqtt-ca", empty], "starts with mqtts://"),
        ([f"mqtts://{host}", "--mqtt-ca", empty], "holds no certificate"),
        ([host, "--mqtt-discovery", "a/#"], "must be a topic"),
    ]:
        refused = brief.aggregator("--mqtt", *words)
        refused.ends(1, cause)
        assert "secret" not in refused.log
    brief.aggregator("--mqtt-ca", empty).ends(1, "need --mqtt")
    nameless = edit_site(brief.site, "nameless.yaml", lambda site: site.pop("name"))
    brief.aggregator("--mqtt", host, site=nameless).ends(1, "the site needs a name")


def test_classes_have_sensors_and_choose_zones(talking, broker):
    broker.start()
    talking.aggregator("--mqtt", broker.address).ends(1, "zone 'talk': it names classes")
    talking.aggregator("--mqtt", broker.address, "--classes")
    broker.expect("earshot/Den/class", "none")
    nodes = start_live_nodes(talking, "--classes")
    broker.expect("earshot/Den/zones/talk/sound", "ON")
    broker.expect("earshot/Den/zones/talk/class", "speech")
    wait_until(lambda: "speech" in broker.history("earshot/Den/class")[-1].split(","))
    assert set(broker.history("earshot/Den/zones/pet/class")) <= {"none", "dog_bark"}
    sensor = broker.sensors()["Den", "Sound class in talk"]
    assert sensor["state_topic"] == "earshot/Den/zones/talk/class"
    for node in nodes:
        node.kill()
    broker.expect("earshot/Den/class", "none")
