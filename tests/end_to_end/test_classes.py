"""The built-in classes, on each kind of site and over the network."""

import shutil
from collections import Counter

import pytest
import soundfile
from network import Network
from plane_waves import assert_refused, json_lines, output, run
from rooms import ROOM, array_site, simulate, sphere, wall_site

WIDE = [[0.5, 0.5, 1], [5.5, 0.5, 2], [5.5, 4.5, 1], [0.5, 4.5, 2], [3, 0.5, 0.5], [3, 4.5, 2.4]]
SITES = {
    "room": wall_site(),
    "sphere": array_site(sphere(6, 0.06)),
    "pair": array_site([[-0.03, 0, 0], [0.03, 0, 0]]),
    "wide": {"room": ROOM, **array_site(WIDE)},
}
TALK = "--seconds 5 --rt60 0.25 --snr 25"


def sources(text):
    return [source for line in json_lines(text) for source in line["sources"]]


@pytest.fixture(scope="module")
def room(earshot, tmp_path_factory):
    return simulate(earshot, tmp_path_factory.mktemp("room"), wall_site(3), TALK) / "00/site.yaml"


@pytest.fixture(scope="module")
def located(earshot, room):
    return output(earshot, "locate", room, "--classes")


@pytest.mark.parametrize("kind", SITES)
def test_a_talker_is_called_speech(earshot, tmp_path, kind):
    site = simulate(earshot, tmp_path, SITES[kind], TALK) / "00/site.yaml"
    found = sources(output(earshot, "locate", site, "--classes"))
    assert Counter(source["class"] for source in found)["speech"] > 0.8 * len(found) > 20
    assert all(0 < source["class_confidence"] <= 1 for source in found)
    assert max(source["class_confidence"] for source in found) > 0.7


def test_directions_are_those_without_classes(earshot, tmp_path):
    site = simulate(earshot, tmp_path, SITES["sphere"], TALK + " --talkers 2") / "00/site.yaml"
    named = sources(output(earshot, "locate", site, "--classes"))
    for source in named:
        del source["class"], source["class_confidence"]
    assert named == sources(output(earshot, "locate", site)) != []


def test_only_keeps_the_chosen_classes(earshot, room, located):
    speech = [source for source in sources(located) if source["class"] == "speech"]
    assert sources(output(earshot, "locate", room, "--only", "Speech")) == speech != []
    rest = output(earshot, "locate", room, "--only", "rooster, rain")
    assert len(rest.splitlines()) == len(located.splitlines())
    assert {source["class"] for source in sources(rest)} <= {"rooster", "rain"}


def test_a_line_depends_on_no_later_audio(earshot, room, located, tmp_path):
    folder = shutil.copytree(room.parent, tmp_path / "cut")
    for path in folder.glob("*.wav"):
        audio, rate = soundfile.read(path, dtype="int16")
        audio[3 * rate :] = 0
        soundfile.write(path, audio, rate)
    whole, cut = json_lines(located), json_lines(output(earshot, "locate", folder, "--classes"))
    count = sum(line["time"] <= 3 - 0.128 for line in whole)
    assert cut[:count] == whole[:count] and cut != whole


@pytest.mark.threads
def test_the_network_and_its_recording_give_locates_lines(earshot, room, located, tmp_path):
    with Network(earshot, room, tmp_path) as network:
        aggregator = network.aggregator("--classes", "--record", tmp_path / "vectors")
        for node in [network.node(f"n{k}", "--classes") for k in range(3)]:
            node.ends(0)
        aggregator.ends(0)
    assert "".join(aggregator.lines) == located
    assert output(earshot, "replay", room, tmp_path / "vectors", "--classes") == located
    assert (tmp_path / "vectors").stat().st_size / 3 / 5 < 8000  # Bytes a second from a node.
    assert "--classes" in run(earshot, "replay", room, tmp_path / "vectors").stderr


def test_what_has_no_classes_is_refused(earshot, room):
    assert_refused(run(earshot, "locate", room, "--only", "dog"), "no class 'dog'", "dog_bark")
    assert_refused(run(earshot, "locate", room, "--classes", "--method", "srp"), "srp does not say")


def test_recorded_events_get_their_classes(earshot, shared, tmp_path):
    """The built-in model has heard these clips, so this guards the pipeline and no accuracy."""
    options = f"--events {shared}/events/esc10 --seconds 40 --rt60 0.3 --snr 25 --moving 0"
    suite = simulate(earshot, tmp_path, wall_site(3), options)
    assert json_lines(output(earshot, "eval", suite, "--classes", "--json"))[0]["event_f1"] > 0.7
