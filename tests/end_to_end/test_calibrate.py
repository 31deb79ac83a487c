"""`earshot calibrate` on a simulated walk: from files, live, and from a recording."""

import json
import re
import shutil
import signal
import time

import numpy as np
import pytest
import soundfile
import yaml
from network import Network, edit_site
from plane_waves import assert_refused, output, run
from rooms import reports, simulate, wall_site
from spoil_poses import degrees_apart, metres_apart, spoil

ROOM = "--moving 1 --rt60 0.3 --snr 20"
NAMES = ["n0", "n1", "n2", "n3"]


@pytest.fixture(scope="module")
def walk(earshot, tmp_path_factory):
    """A scene whose site.yaml is true, and whose rough.yaml is typed by a person and wrong."""
    folder = tmp_path_factory.mktemp("walk")
    scene = simulate(earshot, folder, wall_site(), f"{ROOM} --seconds 24 --seed 3") / "00"
    text = "# The living room\nroom: {size: [6, 5, 2.7]}\nnodes:\n"
    for node in spoil(wall_site(), np.random.default_rng(1))["nodes"]:
        text += (
            f"  - name: {node['name']}  # on the wall\n"
            f"    array: {node['array']}\n"
            f"    position: {node['position']}  # paced out\n"
            f"    rotation: {node['rotation']}\n"
            f"    file: ./{node['name']}.wav\n"
        )
    text += "zones:\n  - {name: sofa, x: [0, 2]}\n"
    (scene / "rough.yaml").write_bytes(text.replace("\n", "\r\n").encode())
    return scene


@pytest.fixture
def own_walk(walk, tmp_path):
    return shutil.copytree(walk, tmp_path / "walk")


@pytest.fixture(scope="module")
def from_files(earshot, walk):
    result = run(earshot, "calibrate", walk / "rough.yaml")
    assert result.returncode == 0, result.stderr
    return result


def poses(text):
    return [(node["position"], node["rotation"]) for node in yaml.safe_load(text)["nodes"]]


def assert_near_truth(text, skip=None):
    for found, true in zip(yaml.safe_load(text)["nodes"], wall_site()["nodes"], strict=True):
        if found["name"] != skip:
            assert degrees_apart(found, true) < 6
            assert metres_apart(found, true) < 0.35


def test_the_corrected_site_locates_other_sound(earshot, walk, from_files, tmp_path):
    assert_near_truth(from_files.stdout)
    assert "not observed: scale and overall placement" in from_files.stderr
    assert from_files.stderr.count("far from its written rotation") == 1
    scene = simulate(earshot, tmp_path, wall_site(), f"{ROOM} --seconds 5 --seed 8") / "00"
    (scene / "corrected.yaml").write_text(from_files.stdout)
    shutil.copy(walk / "rough.yaml", scene)
    errors = {}
    for name in "rough.yaml", "corrected.yaml":
        misses = [
            np.linalg.norm(true - source["position"]) if source else 3
            for true, source in reports(earshot, scene, name)
        ]
        errors[name] = np.median(misses)
    assert errors["corrected.yaml"] < min(0.25, errors["rough.yaml"] / 2)


def test_write_changes_the_numbers_of_poses_and_nothing_else(earshot, own_walk, from_files):
    site = own_walk / "rough.yaml"
    before = site.read_bytes().split(b"\r\n")
    assert output(earshot, "calibrate", site, "--write") == ""
    assert poses(site.read_text()) == poses(from_files.stdout)
    for old, new in zip(before, site.read_bytes().split(b"\r\n"), strict=True):
        if b"position" in old or b"rotation" in old:
            assert old.translate(None, b"0123456789.-") == new.translate(None, b"0123456789.-")
        else:
            assert old == new


def test_a_true_site_comes_back_as_it_is(earshot, walk):
    assert output(earshot, "calibrate", walk / "site.yaml") == (walk / "site.yaml").read_text()


@pytest.mark.parametrize(("height", "warned"), [(0.16, True), (1.6, False), (2.4, True)])
def test_a_height_that_the_walk_belies_is_not_reported_as_heard(earshot, walk, height, warned):
    log = run(earshot, "calibrate", walk / "rough.yaml", "--height", height).stderr
    assert float(re.search(r"about (\S+) m high", log)[1]) == pytest.approx(1.6, abs=0.25)
    assert ("too far from --height" in log) == warned


def test_vectors_with_classes_give_the_same_poses(earshot, walk, from_files):
    assert output(earshot, "calibrate", walk / "rough.yaml", "--classes") == from_files.stdout


def test_nodes_with_keys_and_their_recording_give_the_same_poses(earshot, own_walk, from_files):
    site, recording = own_walk / "rough.yaml", own_walk / "walk.earshot"
    with Network(earshot, site) as network:
        everywhere = f"tcp://0.0.0.0:{network.port}"
        network.run("calibrate", site, "--listen", everywhere).ends(1, "keygen")
        network.run("keygen", site).ends(0)
        live = network.start("calibrate", site, "--listen", network.address, "--record", recording)
        nodes = [network.node(name) for name in NAMES]
        live.ends(0, "with keys")
        for node in nodes:
            node.ends(0)
    corrected = "".join(live.lines)
    assert poses(corrected) == poses(from_files.stdout)
    assert yaml.safe_load(corrected)["key"] == yaml.safe_load(site.read_text())["key"]
    assert output(earshot, "calibrate", site, recording) == corrected


def test_a_file_that_was_edited_during_the_walk_is_not_overwritten(earshot, own_walk, from_files):
    site = own_walk / "rough.yaml"
    with Network(earshot, site) as network:
        live = network.start("calibrate", site, "--listen", network.address, "--write")
        live.expect("listening on")
        edited = site.read_bytes() + b"# A new thought\r\n"
        site.write_bytes(edited)
        for name in NAMES:
            network.node(name)
        live.ends(1, "printed, not written")
    assert site.read_bytes() == edited
    assert "".join(live.lines) == from_files.stdout


def test_a_file_that_cannot_be_replaced_is_noticed_before_the_walk(earshot, walk, from_files):
    text = (walk / "rough.yaml").read_text().replace("./", f"{walk}/")
    result = run(earshot, "calibrate", "/dev/stdin", "--write", input=text)
    assert (
        "not a plain file; the corrected site file will be printed" in result.stderr.split("\n")[0]
    )
    assert result.returncode == 1 and poses(result.stdout) == poses(from_files.stdout)


def test_poses_that_the_text_cannot_take_are_not_lost(earshot, own_walk, from_files):
    site = own_walk / "rough.yaml"
    text = site.read_text().replace("position:", "*key :").replace("*key :", "&key position:", 1)
    site.write_text(text)
    result = run(earshot, "calibrate", site, "--write")
    assert_refused(result, "cannot change the poses")
    said = [yaml.safe_load(pose) for pose in re.findall(r"{position.*}", result.stderr)]
    assert [(pose["position"], pose["rotation"]) for pose in said] == poses(from_files.stdout)
    assert site.read_text() == text


def test_a_live_walk_ends_by_itself_and_names_an_absent_node(earshot, walk, tmp_path):
    site = walk / "rough.yaml"
    with Network(earshot, site, tmp_path) as network:
        live = network.start("calibrate", site, "--listen", network.address, "--seconds", 10)
        start = ["--realtime", "--start-at", time.time()]
        for name in NAMES[:3]:
            network.node(name, *start)
        live.expect("the walk has begun")
        live.wait()
    # How much was heard in time depends on the machine's load, and with it the verdict.
    assert "node 'n3' is left as written, as it sent nothing" in live.log
    assert "SIG" not in live.log


def test_a_signal_before_any_sound_prints_no_file(earshot, walk, tmp_path):
    with Network(earshot, walk / "rough.yaml", tmp_path) as network:
        live = network.start("calibrate", network.site, "--listen", network.address)
        live.expect("listening on")
        live.signal(signal.SIGINT)
        live.ends(1, "the walk was not enough")
    assert not live.lines


def test_a_node_that_heard_nothing_is_left_as_written(earshot, own_walk):
    site = own_walk / "rough.yaml"
    soundfile.write(own_walk / "n1.wav", np.zeros((32000, 4)), 16000)
    result = run(earshot, "calibrate", site)
    assert "node 'n1' is left as written, as it heard next to nothing" in result.stderr
    assert poses(result.stdout)[1] == poses(site.read_text())[1]
    assert_near_truth(result.stdout, skip="n1")


def test_a_talker_who_stands_still_leaves_the_file_alone(earshot, walk, tmp_path):
    scene = simulate(earshot, tmp_path, wall_site(), "--moving 0 --rt60 0.3 --seconds 12") / "00"
    site = shutil.copy(walk / "rough.yaml", scene)
    assert_refused(run(earshot, "calibrate", site, "--write"), "not enough", "the whole room")
    assert (scene / "rough.yaml").read_bytes() == (walk / "rough.yaml").read_bytes()


def test_bad_requests_name_their_cause(earshot, own_walk):
    site = own_walk / "rough.yaml"
    lone = edit_site(site, "lone.yaml", lambda content: content.update(nodes=content["nodes"][:1]))
    wide = own_walk / "wide.yaml"
    wide.write_text(site.read_text(), encoding="utf-16")
    crowd = own_walk / "crowd.yaml"
    nodes = [{"name": f"n{k}", "array": "ps3-eye"} for k in range(257)]
    crowd.write_text(json.dumps({"nodes": nodes}))
    unplaced = own_walk / "unplaced.yaml"
    unplaced.write_text(site.read_text().replace("position:", "# position:"))
    for words, cause in [
        ([unplaced], "no 'position' to 4 nodes"),
        ([lone], "only one array"),
        ([wide], "UTF-8"),
        ([crowd], "limit of 256"),
        ([site, own_walk / "n0.wav"], "not a recording"),
        ([site, own_walk / "none.earshot"], "none.earshot"),
        ([site, "--seconds", 30], "--seconds is for live nodes"),
        ([site, "--height", 160], "--height"),
        ([site, "--height", 2.9], "higher than that"),
        ([site, "--method", "music"], "steered"),
    ]:
        assert_refused(run(earshot, "calibrate", *words), cause)
