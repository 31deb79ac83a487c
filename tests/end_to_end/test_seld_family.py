"""The SELDnet family through `locate`, and through a node and an aggregator."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import soundfile
from network import Network
from plane_waves import assert_refused, degrees_between, json_lines, output, run
from test_paper_family import assert_same_tracks, first_node, save_site

DATA = Path(__file__).resolve().parents[1] / "data" / "seld"
CLASSES = ["knock", "door slam", "téléphone"]
AMBISONIC = ("--model", DATA / "ambisonic.safetensors")
ARRAY = ("--model", DATA / "array.safetensors")
RECORDING = (DATA / "ambisonic.wav", "--array", "foa")


def read_tensors(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:start]), bytearray(content[start:])


def expected(name):
    header, data = read_tensors(DATA / "ambisonic.expected.safetensors")
    values = data[slice(*header[name]["data_offsets"])]
    return np.frombuffer(values, "<f4").reshape(header[name]["shape"])


def test_lines_hold_pytorchs_classes_and_directions_with_an_id_an_event(earshot):
    lines = json_lines(output(earshot, "locate", *RECORDING, *AMBISONIC))
    active, directions = expected("activity") > 0.5, expected("direction")
    assert np.allclose([line["time"] for line in lines], 0.016 * np.arange(1, len(active) + 1))
    events = {}
    for step, line in enumerate(lines):
        labels = [CLASSES.index(source["class"]) for source in line["sources"]]
        assert labels == list(np.flatnonzero(active[step]))
        for label, source in zip(labels, line["sources"], strict=True):
            assert degrees_between(source["direction"], directions[step, label]) < 0.05
            assert "unobserved" not in source
            events.setdefault((source["id"], label), []).append(step)
    onsets = (np.diff(active.astype(int), axis=0, prepend=0) > 0).sum()
    assert len({identity for identity, _ in events}) == len(events) == onsets > len(CLASSES)
    assert all(steps[-1] - steps[0] + 1 == len(steps) for steps in events.values())


def test_dcases_csv_numbers_the_classes_and_only_chooses_among_them(earshot):
    def rows(*more):
        text = output(earshot, "locate", *RECORDING, *AMBISONIC, "--format", "dcase", *more)
        return [tuple(map(int, row.split(","))) for row in text.splitlines()]

    active = expected("activity") > 0.5
    nearest = np.rint((np.arange(12) + 0.5) * 0.1 / 0.016).astype(int) - 1
    assert [list(row[:2]) for row in rows()] == np.argwhere(active[nearest]).tolist()
    assert rows("--only", "Door Slam") == [row for row in rows() if row[1] == 1] != []


def test_a_node_and_an_aggregator_give_the_same_lines(earshot, tmp_path):
    site = save_site(tmp_path, [first_node(DATA / "ambisonic.yaml")])
    with Network(earshot, site) as network:
        processes = [network.aggregator(*AMBISONIC), network.node("array", *AMBISONIC)]
        for process in processes:
            process.ends(0)
    assert "".join(processes[0].lines) == output(earshot, "locate", site, *AMBISONIC)


def test_an_array_may_be_turned_and_listed_from_another_origin(earshot, tmp_path):
    node = first_node(DATA / "array.yaml") | {"rotation": [90, 0, 0]}
    node["mics"] = (np.array(node["mics"]) + 0.02).tolist()
    text = output(earshot, "locate", save_site(tmp_path, [node]), *ARRAY)
    plain = output(earshot, "locate", DATA / "array.yaml", *ARRAY)
    assert_same_tracks(text, plain, lambda way: [-way[1], way[0], way[2]])
    sources = [source for line in json_lines(text) for source in line["sources"]]
    assert all(source["unobserved"] == ["side"] for source in sources)


@pytest.mark.parametrize(("samples", "steps"), [(511, 0), (512, 1), (17664, 68), (17920, 69)])
def test_every_whole_frame_is_reported(earshot, tmp_path, samples, steps):
    audio, rate = soundfile.read(RECORDING[0])
    soundfile.write(tmp_path / "cut.wav", audio[:samples], rate)
    text = output(earshot, "locate", tmp_path / "cut.wav", *RECORDING[1:], *AMBISONIC)
    assert len(json_lines(text)) == steps


def test_sites_that_the_model_was_not_trained_for_say_why(earshot, tmp_path):
    foa, array = (first_node(DATA / f"{name}.yaml") for name in ("ambisonic", "array"))
    cases = [
        (AMBISONIC, [array], {}, "trained for first-order Ambisonics"),
        (AMBISONIC, [foa | {"file": array["file"]}], {}, "the input has 3 channels"),
        (ARRAY, [foa], {}, "3 microphones, and node 'array' is Ambisonics"),
        (ARRAY, [array | {"mics": array["mics"][:2]}], {}, "3 microphones, and node 'array' has 2"),
        (ARRAY, [array | {"file": foa["file"]}], {}, "the input has 4 channels"),
        (ARRAY, [array | {"mics": [*array["mics"][:2], [-0.05, 0, 0]]}], {}, "at [-0.04, 0, 0]"),
        (ARRAY, [array, array | {"name": "b", "position": [1, 0, 0]}], {}, "has 2 nodes"),
        (ARRAY, [array | {"position": [1, 1, 1]}], {"room": {"size": [4, 4, 3]}}, "not positions"),
    ]
    for model, nodes, more, cause in cases:
        assert_refused(run(earshot, "locate", save_site(tmp_path, nodes, **more), *model), cause)


@pytest.mark.parametrize(("model", "mics"), [(AMBISONIC, 4), (ARRAY, 3)])
def test_bench_runs_the_models_own_array(earshot, model, mics):
    def sites(*more):
        rows = json_lines(output(earshot, "bench", *model, "--seconds", 1, "--json", *more))
        return [(row["mics"], row["rate"]) for row in rows if "mics" in row]

    assert sites() == [(mics, 16000), (mics, 48000)]
    assert sites("--rate", 44100) == [(mics, 44100)]
    assert_refused(run(earshot, "bench", *model, "--mics", 6), "the model was trained for")


@pytest.mark.parametrize(
    ("settings", "negated", "cause"),
    [
        ({"classes": None}, None, "lacks 'classes'"),
        ({"classes": "a,b"}, None, "activity.1.weight"),
        ({"classes": "a,b,A"}, None, "two classes named"),
        ({"sequence": "513"}, None, "sequence"),
        ({"logarithm": "yes"}, None, "logarithm"),
        ({"recurrent": "0"}, None, "blocks.3.conv.weight"),
        ({}, "blocks.1.bn.running_var", "'blocks.1' has a negative variance"),
    ],
)
def test_a_bad_model_says_why(earshot, tmp_path, settings, negated, cause):
    header, data = read_tensors(AMBISONIC[1])
    if negated:
        data[header[negated]["data_offsets"][0] + 3] |= 0x80
    metadata = header["__metadata__"] | settings | {"checksum": f"{zlib.crc32(data):08x}"}
    header["__metadata__"] = {key: value for key, value in metadata.items() if value}
    text = json.dumps(header).encode()
    (tmp_path / "bad").write_bytes(len(text).to_bytes(8, "little") + text + data)
    assert_refused(run(earshot, "locate", *RECORDING, "--model", tmp_path / "bad"), cause)
