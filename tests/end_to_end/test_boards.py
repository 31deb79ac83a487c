"""The presets, `earshot devices` and `earshot init`."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
import yaml
from conftest import ROOT
from network import Network, free_port
from plane_waves import assert_refused, json_lines, output, run
from virtual_microphone import VirtualMicrophone

HAT = ["--array", "respeaker-4mic-hat"]
ROOM = ["--room", "6x5x2.7"]


@pytest.fixture(scope="module")
def presets(earshot):
    return json.loads(output(earshot, "devices", "--presets", "--json"))


@pytest.fixture
def cards(tmp_path_factory):
    """Makes an environment whose only inputs are these, with fixed numbers of channels."""

    def plug_in(**channels):
        microphone = VirtualMicrophone(tmp_path_factory.mktemp("alsa"), 2, 16000)
        (microphone.folder / "alsa.conf").write_text("pcm.default { type null }\n")
        for name, count in channels.items():
            microphone.add_card(name, count)
        return microphone.environment

    return plug_in


def test_the_picture_of_the_presets_is_current(earshot):
    drawn = subprocess.check_output([sys.executable, ROOT / "tools/draw_presets.py", earshot])
    assert drawn == (ROOT / "docs/presets.svg").read_bytes(), "run tools/draw_presets.py"


def test_the_manual_lists_each_preset_with_its_channels(earshot, presets):
    manual, table = (ROOT / "docs/boards.md").read_text(), output(earshot, "devices", "--presets")
    for preset in presets:
        name, count, used = preset["name"], preset["stream_channels"], preset["channels"]
        where = "all" if len(used) == count else f"{used[0]} to {used[-1]}"
        assert re.search(rf"^\| `{name}` \|[^|]+\| {count} \| {where} \|", manual, re.M), name
        assert re.search(rf"^{name} +{len(used)} +{count} ", table, re.M)


def test_the_presets_are_the_boards_of_the_field_notes(presets, shared):
    rows = re.findall(
        r"^\| .+ \| (.+) \| (\d+) ch(.*) \| (.+) \|$", (shared / "field.md").read_text(), re.M
    )
    assert len(rows) == sum(bool(preset["card"]) for preset in presets) > 10
    for (card, count, stream, places), preset in zip(rows, presets, strict=False):
        assert card == "the same" or card.startswith(preset["card"])
        assert preset["stream_channels"] == int(count)
        first = re.search(r"mics are (\d)", stream)
        assert preset["channels"][0] == (int(first[1]) if first else 0)
        for letter, value in re.findall(r"\b([abpq]) = ([\d.]+)", places):
            places = re.sub(rf"\b{letter}\b", value, places)  # noqa: PLW2901
        points = np.array(re.findall(r"\((-?[\d.]+), (-?[\d.]+)\)", places), float)
        mics = 1000 * np.array(preset["mics"])
        if line := re.match(r"([xy]) = ([-\d., ]+)", places):
            assert mics[:, "xy".index(line[1])] == pytest.approx(json.loads(f"[{line[2]}]"))
        elif "the user" not in places:
            assert mics[:, :2] == pytest.approx(points)


@pytest.mark.parametrize(
    ("card", "channels", "expected"),
    [
        ("seeed4micvoicec", 4, ["respeaker-4mic-hat"]),
        ("seeed8micvoicec", 8, ["respeaker-4mic-linear", "respeaker-6mic-circular"]),
        ("ArrayUAC10_1", 6, ["respeaker-usb-v2"]),
        ("Array", 6, ["respeaker-xvf3800"]),
        ("Array", 7, ["azure-kinect"]),
        ("MATRIXIOSOUND", 8, ["matrix-creator", "matrix-voice"]),
        ("Arrays", 6, []),
    ],
)
def test_devices_suggests_the_preset(earshot, cards, card, channels, expected):
    inputs = json.loads(output(earshot, "devices", "--json", env=cards(**{card: channels})))
    (found,) = [entry for entry in inputs if entry["device"] == card]
    assert (found["presets"], found["channels"], found["fault"]) == (expected, channels, None)


def test_devices_names_wrong_firmware_and_absent_cards(earshot, cards):
    text = output(earshot, "devices", env=cards(ArrayUAC10=1))
    assert "device: ArrayUAC10\n    array: respeaker-usb-v2\n" in text
    assert "1 channel, but respeaker-usb-v2 needs 6" in text and "6-channel firmware" in text
    assert "No sound card has an input" in output(earshot, "devices", env=cards())


def test_init_takes_the_board_that_is_plugged_in(earshot, cards, tmp_path):
    output(earshot, "init", tmp_path, env=cards(ArrayUAC10=6))
    (node,) = yaml.safe_load((tmp_path / "site.yaml").read_text())["nodes"]
    assert (node["array"], node["device"]) == ("respeaker-usb-v2", "ArrayUAC10")
    assert_refused(run(earshot, "init", tmp_path / "b", env=cards()), "no known board", "--array")
    result = run(earshot, "init", tmp_path / "b", env=cards(seeed8micvoicec=8))
    assert_refused(result, "respeaker-4mic-linear", "respeaker-6mic-circular", "--array")


@pytest.mark.parametrize("array", ["respeaker-4mic-hat", "respeaker-4mic-linear", "ps3-eye"])
def test_boards_that_hang_as_init_says_find_a_talker(earshot, tmp_path, array):
    output(earshot, "init", tmp_path, *ROOM, "--array", array)
    output(
        earshot, "simulate", tmp_path / "site.yaml", tmp_path / "out", "--seconds", 3, "--rt60", 0.2
    )
    (site,) = tmp_path.glob("out/**/site.yaml")
    truth = np.genfromtxt(site.with_name("truth.csv"), delimiter=",", names=True)
    errors = [
        np.hypot(
            *(
                np.interp(line["time"], truth["time"], truth[axis]) - source["position"][index]
                for index, axis in enumerate("xy")
            )
        )
        for line in json_lines(output(earshot, "locate", site))
        for source in line["sources"]
    ]
    assert len(errors) > 10 and np.median(errors) < 0.4


def test_init_turns_any_number_of_boards_towards_the_room(earshot, tmp_path):
    for array in ["respeaker-4mic-hat", "respeaker-2mic-hat"]:
        output(earshot, "init", tmp_path / array, *"ab", "West", *"cdef", *ROOM, "--array", array)
        nodes = yaml.safe_load((tmp_path / array / "site.yaml").read_text())["nodes"]
        assert nodes[2]["position"][0] < 0.1
        assert len({tuple(node["position"]) for node in nodes}) == 7
        for node in nodes:
            yaw, pitch, roll = np.radians(node["rotation"])
            ahead, aside = np.sin(pitch) * np.cos(roll), -np.sin(roll)
            facing = (ahead + 1j * aside) * np.exp(1j * yaw)
            behind = complex(*node["position"][:2]) - 0.1 * facing
            assert not (0 < behind.real < 6 and 0 < behind.imag < 5), node


def test_the_keys_and_settings_of_init_let_a_node_join(earshot, cards, tmp_path):
    port = free_port()
    output(earshot, "init", tmp_path, *ROOM, *HAT, "--aggregator", f"localhost:{port}")
    assert (tmp_path / "keys/node-east.key").stat().st_mode & 0o077 == 0

    def options(name):
        return re.search(r'^OPTIONS="(.*)"$', (tmp_path / name).read_text(), re.M)[1].split()

    with Network(earshot, tmp_path / "site.yaml") as network:
        aggregator = network.aggregator(*options("aggregator.conf"))
        aggregator.expect(f"127.0.0.1:{port} for 4 nodes, with keys")
        node = network.node("east", *options("node.conf"), env=cards(seeed4micvoicec=4))
        node.expect("joined")


@pytest.mark.parametrize(
    ("host", "connect", "listen"),
    [
        ("hub.local", "tcp://hub.local:5560", "tcp://0.0.0.0:5560"),
        ("tcp://hub:7000", "tcp://hub:7000", "tcp://0.0.0.0:7000"),
        ("[fd00::1]", "tcp://[fd00::1]:5560", "tcp://[::]:5560"),
        ("localhost", "tcp://127.0.0.1:5560", "tcp://127.0.0.1:5560"),
    ],
)
def test_init_writes_the_aggregators_address(earshot, tmp_path, host, connect, listen):
    output(earshot, "init", tmp_path, *HAT, "--aggregator", host)
    assert f'"--connect {connect}"' in (tmp_path / "node.conf").read_text()
    assert f'"--listen {listen}"' in (tmp_path / "aggregator.conf").read_text()


@pytest.mark.parametrize("room", [ROOM, []])
def test_the_zones_that_init_suggests_can_be_turned_on(earshot, tmp_path, room):
    output(earshot, "init", tmp_path, *room, *HAT)
    site = tmp_path / "site.yaml"
    site.write_text(re.sub(r"^#(?! \w)", "", site.read_text(), flags=re.M))
    assert {"name", "zones", "ignore"} < yaml.safe_load(site.read_text()).keys()
    output(earshot, "keygen", site)


def test_init_overwrites_nothing(earshot, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    output(earshot, "init", tmp_path, *ROOM, *HAT)
    (tmp_path / "node.conf").write_text("OPTIONS=--rate=48000")
    before = contents()
    assert_refused(run(earshot, "init", tmp_path, *HAT), "site.yaml exists")
    assert contents() == before
    (tmp_path / "site.yaml").unlink()
    assert "node.conf is left as it was" in run(earshot, "init", tmp_path, *ROOM, *HAT).stderr
    assert contents() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a", "b"], "--room"),
        (["a", "a", *ROOM], "two nodes have the name 'a'"),
        (["../a"], "'../a' cannot name a service"),
        (["--room", "600x500x270"], "centimetres"),
        (["--page", "8080"], "--page takes no address"),
        (["--room", "6x5"], "'6x5'"),
        (["--array", "inmp441-pair"], "needs --spacing"),
        (["--spacing", "0.1"], "only with inmp441-pair"),
        (["--array", "nao-head"], "--device"),
        (["--aggregator", 'a" b'], "not a host's name"),
    ],
)
def test_init_writes_nothing_for_bad_input(earshot, tmp_path, words, cause):
    assert_refused(run(earshot, "init", tmp_path / "new", *HAT, *words), cause)
    assert not (tmp_path / "new").exists()


def test_a_devices_name_stays_text(earshot, tmp_path):
    name = 'USB: "Audio" #1 \\ é'
    output(
        earshot, "init", tmp_path, "--array", "inmp441-pair", "--spacing", 0.08, "--device", name
    )
    assert yaml.safe_load((tmp_path / "site.yaml").read_text())["nodes"][0]["device"] == name
