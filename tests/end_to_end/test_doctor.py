"""`earshot doctor`, with real PortAudio streams, nodes and aggregators."""

import contextlib
import os
import pty
import re
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from network import Network, edit_site, write_site
from plane_waves import SQUARE, assert_refused, output, run, write_wave
from virtual_microphone import VirtualMicrophone

USB = ["--array", "respeaker-usb-v2", "--device", "vmic"]


def verdicts(text):
    """Each topic's worst verdict. All that is not well must come with a cure."""
    found, lines = {}, text.splitlines()
    for number, line in enumerate(lines):
        if match := re.match(r"(ok|note|FAIL) +(\w+) ", line):
            assert match[1] == "ok" or "Cure: " in lines[number + 1], text
            if found.get(match[2]) != "FAIL":
                found[match[2]] = match[1]
    return found


def assert_fails(result, topic, *words):
    assert result.returncode == 1 and "failed" in result.stderr, result.stdout + result.stderr
    assert verdicts(result.stdout)[topic] == "FAIL", result.stdout
    for word in words:
        assert word in result.stdout


@pytest.fixture
def microphone():
    with tempfile.TemporaryDirectory(prefix="vmic") as folder:  # A socket's path must be short.
        microphone = VirtualMicrophone(Path(folder), 6, 16000)
        try:
            microphone.plug_in()
            yield microphone
        finally:
            microphone.unplug()


@pytest.fixture
def sound(tmp_path):
    """Half a minute of six channels, of which 1 to 4 are the microphones."""
    write_wave(tmp_path / "sound.wav", SQUARE, [1, 1, 1])
    second = soundfile.read(tmp_path / "sound.wav", frames=16000)[0]
    second[8000:] *= 0.1
    return np.tile(np.pad(second, [(0, 0), (1, 1)]), (30, 1))


@pytest.fixture
def network(earshot, tmp_path):
    site = write_site(tmp_path, [60, 60])
    output(earshot, "keygen", site)
    with Network(earshot, site) as network:
        yield network


def examine(network, *words, site=None, address=None, **options):
    words = ["--connect", address or network.address, "--seconds", 1, *words]
    return run(network.earshot, "doctor", site or network.site, "n0", *words, **options)


def start_aggregator(network, **options):
    aggregator = network.aggregator(**options)
    aggregator.expect("listening")
    return aggregator


@pytest.mark.threads
def test_a_sound_board_passes_with_each_channels_level(earshot, microphone, sound):
    microphone.play(sound * [0, 1, 1, 1, 0.5, 0])
    text = run(earshot, "doctor", *USB, env=microphone.environment).stdout
    found = verdicts(text)
    assert [found[topic] for topic in ("device", "channels", "microphones")] == ["ok"] * 3, text
    levels = [int(level) for level in re.findall(r"(-?\d+) dB", text)]
    assert levels[0] == levels[5] == -120 and levels[1:5] == pytest.approx(
        [-23, -23, -23, -29], abs=3
    )
    assert "\033" not in text


def watch_until(earshot, microphone, seen):
    """Runs the doctor on a terminal, and interrupts it once `seen` holds for what it has drawn."""
    ours, its = pty.openpty()
    command = [earshot, "doctor", *USB, "--seconds", "25"]
    environment = microphone.environment | {"TERM": "xterm"}
    with (
        subprocess.Popen(command, stdout=its, stderr=subprocess.PIPE, env=environment) as doctor,
        open(ours, "rb", 0) as screen,
    ):
        os.close(its)
        shown = ""
        while not seen(shown):
            shown += screen.read(4096).decode()
        doctor.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # A terminal's way to say that it has ended.
            while more := screen.read(4096):
                shown += more.decode()
        log = doctor.stderr.read().decode()
    return subprocess.CompletedProcess(command, doctor.returncode, shown, log)


def test_levels_move_on_a_terminal_until_interrupted(earshot, microphone, sound):
    def moved(shown):
        return len(set(re.findall(r"channel  1 \|(#+) ", shown))) > 1

    microphone.play(sound)
    shown = watch_until(earshot, microphone, moved).stdout
    assert "\033[6A" in shown and " microphones " in shown


@pytest.mark.parametrize(
    ("spoil", "meter", "words"),
    [
        (
            lambda sound: sound * [1, 1, 1, 0, 1, 1],
            "mic 2, dead",
            ["microphone 2 (channel 3) is dead", "hole"],
        ),
        (
            lambda sound: np.c_[sound[:, [0, 1, 1]], sound[::-1, 3:]],
            "mic 1, a duplicate",
            ["(channel 2) is a duplicate", "raw"],
        ),
        (lambda sound: np.clip(sound * 30, -1, 1), "clipping", ["is clipping", "lower its gain"]),
        (lambda sound: sound * 0, "mic 3, silent", ["all are silent", "unmute"]),
    ],
)
def test_faulty_microphones_are_named(earshot, microphone, sound, spoil, meter, words):
    microphone.play(spoil(sound))
    result = watch_until(earshot, microphone, lambda shown: meter in shown)
    assert_fails(result, "microphones", *words)


def test_wrong_devices_and_firmware_are_named(earshot, microphone):
    def doctor(*words):
        return run(earshot, "doctor", *words, env=microphone.environment)

    assert_fails(doctor(*USB[:2]), "device", "'ArrayUAC10'", "no such input", "earshot devices")
    microphone.add_card("ArrayUAC10", 1)
    assert_fails(doctor(*USB[:2]), "channels", "1 channel", "needs 6", "6-channel firmware")
    result = doctor("--array", "ps3-eye", "--device", "ArrayUAC10")
    assert_fails(result, "channels", "looks like respeaker-usb-v2, not ps3-eye")


@pytest.mark.parametrize(("pace", "verdict"), [(1, "ok"), (1 / 3, "FAIL")])
def test_the_sample_clock_is_measured(network, sound, pace, verdict):
    site = edit_site(network.site, "pipe.yaml", lambda site: site["nodes"][0].update(file="-"))
    start_aggregator(network)
    words = ["--connect", network.address, "--rate", 16000, "--format", "FLOAT_LE", "--seconds", 5]
    doctor = network.start("doctor", site, "n0", *words, stdin=subprocess.PIPE)
    audio, sent = sound[:, 1:5].astype("<f4"), 0
    while not any(" link " in line for line in doctor.lines):
        assert doctor.child.poll() is None, doctor.lines
        time.sleep(0.01)
    start = time.monotonic()
    while not any(" clock " in line for line in doctor.lines):
        due = int((time.monotonic() - start) * 16000 * pace)
        try:
            os.write(doctor.child.stdin.fileno(), audio[sent:due].tobytes())
        except BrokenPipeError:
            break
        sent = due
        time.sleep(0.01)
    assert doctor.wait() == (verdict == "FAIL"), doctor.lines
    assert verdicts("".join(doctor.lines))["clock"] == verdict
    if verdict == "FAIL":
        assert 3000 < int(re.search(r"delivers about (\d+)", "".join(doctor.lines))[1]) < 8000


def test_an_input_that_stalls_after_its_first_block_is_waited_for(network, sound):
    site = edit_site(network.site, "pipe.yaml", lambda site: site["nodes"][0].update(file="-"))
    words = ["--connect", network.address, "--rate", 16000, "--format", "FLOAT_LE", "--seconds", 1]
    doctor = network.start("doctor", site, "n0", *words, stdin=subprocess.PIPE)
    audio = sound[:, 1:5].astype("<f4")
    os.write(doctor.child.stdin.fileno(), audio[:64].tobytes())
    doctor.expect("has stalled")
    time.sleep(0.3)  # Well past --seconds.
    os.write(doctor.child.stdin.fileno(), audio[64:4000].tobytes())
    doctor.wait()
    assert verdicts("".join(doctor.lines))["device"] == "ok", doctor.lines


def test_a_node_that_is_ready_passes_and_takes_no_seat(network):
    aggregator = start_aggregator(network)
    result = examine(network)
    found = verdicts(result.stdout)
    assert result.returncode == 0, result.stdout
    assert [found[topic] for topic in ("keys", "aggregator", "link", "device")] == ["ok"] * 4
    assert "joined" not in aggregator.log and network.status()["mode"] == "waiting"


@pytest.mark.threads
def test_a_running_node_is_examined_and_keeps_its_seat(network, tmp_path):
    audio, rate = soundfile.read(tmp_path / "n0.wav")
    soundfile.write(tmp_path / "n0.wav", audio * [1, 0, 1, 1], rate)
    aggregator = start_aggregator(network)
    node = network.node("n0", "--realtime")
    aggregator.expect("microphone 1 is now dead")
    (tmp_path / "n0.wav").unlink()  # As a sound card would be, it is the node's alone.
    result = examine(network)
    assert_fails(result, "microphones", "it is running", "microphone 1 (channel 1) is dead")
    assert "steps came in time" in result.stdout
    assert network.wait_for_steps(0)["nodes"][0]["joins"] == 1
    assert "join again" not in node.log and "refused" not in aggregator.log


def test_a_port_without_an_aggregator(network):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        result = examine(network, address=address)
        assert_fails(result, "aggregator", "Connection refused", "start the aggregator")
        assert verdicts(result.stdout)["device"] == "ok"  # The other checks go on.
        held.listen()
        result = examine(network, address=address)
        assert_fails(result, "aggregator", "does not answer")


def test_faults_of_keys_and_site_files(network, tmp_path):
    def move_a_microphone(site):
        site["nodes"][0]["mics"] = SQUARE.tolist()

    def forget_key(site):
        del site["nodes"][0]["key"]

    def forget_keys(site):
        for entry in [site, *site["nodes"]]:
            del entry["key"]

    start_aggregator(network)
    moved = edit_site(network.site, "moved.yaml", move_a_microphone)
    assert_fails(examine(network, site=moved), "aggregator", "its microphone 0 is at", "same site")
    assert_fails(examine(network, "--method", "srp"), "aggregator", "its model is srp")
    sides = "one with --classes, but the aggregator's is the built-in one without --classes"
    assert_fails(examine(network, "--classes"), "aggregator", sides)
    bare = edit_site(network.site, "bare.yaml", forget_keys)
    assert_fails(examine(network, site=bare), "keys", "handshake failed")
    (tmp_path / "keys/node-n0.key").unlink()
    assert_fails(examine(network), "keys", "node-n0.key is missing")
    renewed = edit_site(network.site, "renewed.yaml", forget_key)
    output(network.earshot, "keygen", renewed)
    assert_fails(examine(network, site=renewed), "keys", "not in the aggregator's site file")


@pytest.mark.parametrize(
    "text",
    [
        '# OPTIONS=--wrong\nOPTIONS="--connect {} --method srp"\n',
        "\ufeff# Saved on Windows\r\n OPTIONS = --connect={} --method 'srp' \r\n",
        "OPTIONS=--wrong\nOPTIONS='--connect {} \\\n --method srp'",
    ],
)
def test_the_services_options_and_node_are_found(network, tmp_path, text):
    start_aggregator(network)
    (tmp_path / "node.conf").write_bytes(text.format(network.address).encode())
    (tmp_path / "keys/node-n0.key").unlink()
    result = run(network.earshot, "doctor", network.site, "--seconds", 1)
    assert_fails(result, "aggregator", "node 'n1'", "node.conf", "its model is srp")


def test_bad_input(network, tmp_path):
    def doctor(*words):
        return run(network.earshot, "doctor", network.site, *words, "--connect", network.address)

    assert_refused(doctor(), "say which node")
    assert_refused(doctor("n7"), "no node 'n7'")
    assert_refused(doctor("n0", *USB), "--array is for")
    (tmp_path / "node.conf").write_text("OPTIONS=--conect x")
    assert_refused(doctor("n0"), "node.conf", "did you mean 'connect'?")
    (tmp_path / "node.conf").write_text(f"OPTIONS=--device $(touch {tmp_path}/ran)")
    assert_refused(doctor("n0"), "node.conf")
    assert not (tmp_path / "ran").exists()
