"""`earshot eval` on files and folders. tests/tools/test_score.c checks each metric's arithmetic."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from plane_waves import TETRAHEDRON, assert_refused, json_lines, output, run, unit, write_wave

CLOCK = ["year", "month", "day", "hour", "minute", "second"]
QUARTER_TURN = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
ARRAY_AT, LOCAL = np.array([1.0, 2.0, 1.2]), np.array([0.6, 0.0, 0.8])


def write_scene(folder, error_degrees):
    """One second of a source at azimuth 0, and tracks that are off by so much."""
    folder.mkdir(parents=True)
    rows = "".join(f"{0.01 + 0.02 * k:.2f},0,1,1,0,0\n" for k in range(50))
    (folder / "truth.csv").write_text("time,source,active,x,y,z\n" + rows)
    angle = np.radians(error_degrees)
    sources = [{"id": 4, "direction": [np.cos(angle), np.sin(angle), 0]}]
    lines = (json.dumps({"time": 0.032 + 0.064 * k, "sources": sources}) for k in range(16))
    (folder / "tracks.jsonl").write_text("\n".join(lines))
    return folder / "truth.csv", folder / "tracks.jsonl"


def write_table(path, names, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in [names, *rows]))


def write_locata(folder, mics, array="benchmark2"):
    """Two seconds across midnight, from a turned array. The talker counts as active until 1.5 s."""
    folder.mkdir(parents=True)
    write_wave(folder / f"audio_array_{array}.wav", mics, LOCAL, rate=48000)
    clock = [
        [2017, 1, 31, 23, 59, 59 + t] if t < 1 else [2017, 2, 1, 0, 0, t - 1]
        for t in np.arange(240) / 120
    ]
    # The first row is marked invalid, and holds no pose.
    write_table(
        folder / "required_time.txt",
        [*CLOCK, "valid_flag"],
        [[*row, int(k > 0)] for k, row in enumerate(clock)],
    )
    pose = [*"xyz", *(f"rotation_{i}{j}" for i in "123" for j in "123")]
    names = pose + [f"mic{k + 1}_{axis}" for k in range(len(mics)) for axis in "xyz"]
    values = [*ARRAY_AT, *QUARTER_TURN.flat, *(ARRAY_AT + mics @ QUARTER_TURN.T).flat]
    rows = [row + (values if k else ["NaN"] * len(values)) for k, row in enumerate(clock)]
    write_table(folder / f"position_array_{array}.txt", CLOCK + names, rows)
    talker = ARRAY_AT + 2 * QUARTER_TURN @ LOCAL
    write_table(
        folder / "position_source_talker1.txt", [*CLOCK, *"xyz"], [[*row, *talker] for row in clock]
    )
    (folder / f"VAD_{array}_talker1.txt").write_text("VAD\n" + "1\n" * 71900 + "0\n" * 24100)
    return folder


def scores(earshot, *arguments, **options):
    return json_lines(output(earshot, "eval", "--json", *arguments, **options))


def test_one_scene_from_files_or_a_pipe(earshot, tmp_path):
    truth, tracks = write_scene(tmp_path / "a", 3)
    (score,) = scores(earshot, truth, tracks)
    assert score["rms_error"] == pytest.approx(3) and score["unit"] == "degrees"
    assert score["f1"] == 1 and score["segment_f_score"] is None
    assert scores(earshot, truth, "-", input=tracks.read_text()) == [score]
    assert scores(earshot, truth, tracks, "--gate", 2)[0]["located_f1"] == 0
    table = output(earshot, "eval", truth.parent, tracks)
    assert "RMS error 3.00°" in " ".join(table.split())


def test_folders_of_scenes_pool_by_suite(earshot, tmp_path):
    for name, error in [("near/2", 1), ("near/10", 7), ("far/1", 30)]:
        write_scene(tmp_path / name, error)
    rows = scores(earshot, ".", "--tracks", "tracks.jsonl", cwd=tmp_path)
    assert [(row["name"], row["scenes"], row["rms_error"]) for row in rows] == [
        ("./far", 1, 30),
        ("./near", 2, 5),
    ]
    table = output(earshot, "eval", "near", "--tracks", "tracks.jsonl", "--each", cwd=tmp_path)
    cells = [line.split() for line in table.splitlines()[1:]]
    assert [(row[1], row[-1]) for row in cells] == [("1.00°", "near/2"), ("7.00°", "near/10")]


def test_folders_of_dcase_files(earshot, tmp_path):
    files = {
        "truth/a.csv": "0,1,0,10,0\n",
        "truth/b.csv": "25,2,0,0,0\n",
        "found/a.csv": "0,1,0,14,0\n",
        "found/b.csv": "25,3,0,0,8\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (score,) = scores(earshot, tmp_path / "truth", "--tracks", tmp_path / "found")
    assert (score["hungarian_error"], score["segment_f_score"]) == (6, 0.5)
    assert score["seconds"] == pytest.approx(0.1 + 2.6)


def test_names_stay_text_in_the_picture(earshot, tmp_path):
    name = "<script>&'küche"
    write_scene(tmp_path / name, 90)
    output(earshot, "eval", name, "--tracks", "tracks.jsonl", "--svg", "a.svg", cwd=tmp_path)
    picture = ElementTree.parse(tmp_path / "a.svg")
    assert name in [text.text for text in picture.findall("{*}text")]

    def height(kind):
        path = picture.find(f"{{*}}path[@class='{kind}']").get("d")
        return float(path.split()[1].split("h")[0])

    # The azimuth's panel is 190 pixels for 360 degrees, and pixels count downwards.
    assert height("truth") - height("track") == pytest.approx(190 / 4, abs=0.1)


def test_locata_truth(earshot, tmp_path):
    folder = write_locata(tmp_path / "task1/recording1/benchmark2", TETRAHEDRON)
    sources = [{"id": 1, "direction": LOCAL.tolist()}]
    tracks = "\n".join(json.dumps({"time": k / 10, "sources": sources}) for k in range(21))
    (score,) = scores(earshot, folder, "-", input=tracks)
    assert score["rms_error"] < 1e-6
    assert score["precision"] == pytest.approx(179 / 239)

    # The audio's own time stamps, where there are some, say when it began: 30 rows earlier.
    # The last five rows are then too far past the tracks to have an estimate.
    write_table(
        folder / "audio_array_timestamps_benchmark2.txt", CLOCK, [[2017, 1, 31, 23, 59, 58.75]]
    )
    assert scores(earshot, folder, "-", input=tracks)[0]["precision"] == pytest.approx(
        149 / 234, abs=0.003
    )

    (folder / "VAD_benchmark2_talker1.txt").write_text("VAD\n1\n")
    assert_refused(run(earshot, "eval", folder, "-", input=tracks), "VAD_benchmark2", "each sample")


@pytest.mark.threads
def test_locata_is_located_as_it_comes(earshot, tmp_path):
    folder = write_locata(tmp_path / "task1/recording1/benchmark2", TETRAHEDRON)
    write_locata(tmp_path / "task1/recording2/benchmark2", TETRAHEDRON)
    (stored,) = scores(earshot, folder, "-", input=output(earshot, "locate", folder))
    (direct,) = scores(earshot, "task1", cwd=tmp_path)
    assert (direct["name"], direct["scenes"]) == ("task1/*/benchmark2", 2)
    assert direct["median_error"] == pytest.approx(stored["median_error"], abs=0.01)
    assert direct["median_error"] < 5
    (tmp_path / "found.csv").write_text(output(earshot, "locate", folder, "--format", "dcase"))
    assert scores(earshot, folder, tmp_path / "found.csv")[0]["median_error"] < 5


def test_a_long_locata_array_is_cut_to_its_middle(earshot, tmp_path):
    mics = np.outer([0.96, 0.08, 0, -0.08, -0.96], unit([1, 0, 0]))
    result = run(earshot, "locate", write_locata(tmp_path / "dicit", mics, "dicit"))
    assert result.returncode == 0 and "3 of 5 microphones" in result.stderr
    angles = [s["cone_angle"] for line in json_lines(result.stdout) for s in line["sources"]]
    assert abs(abs(np.median(angles) - 90) - 36.9) < 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent", "absent: No such file"),
        ("empty", "holds no scene"),
        ("a absent.jsonl", "absent.jsonl: No such file"),
        ("a/tracks.jsonl a/truth.csv", "name the truth first"),
        ("a/truth.csv", "name the tracks"),
        (". a/tracks.jsonl", "goes with one scene, but there are 2"),
        (". --tracks tracks.jsonl --svg a.svg", "--svg goes with one scene"),
        ("a a/tracks.jsonl --svg /dev/full", "No space left"),
        ("a a/tracks.jsonl --method srp", "either stored tracks or the model"),
        ("a a/tracks.jsonl --dcase 2021", "polar or cartesian"),
        ("a a/tracks.jsonl --gate -1", "--gate must be a number from"),
    ],
)
def test_bad_arguments(earshot, tmp_path, arguments, words):
    write_scene(tmp_path / "a", 0)
    write_scene(tmp_path / "b", 0)
    (tmp_path / "empty").mkdir()
    assert_refused(run(earshot, "eval", *arguments.split(), cwd=tmp_path), words)


@pytest.mark.parametrize(
    ("tracks", "f1"),
    [
        ([(1, 0, 1, 1, "DOG"), (2, 4, 5, 3, "dog"), (3, 0, 5, 5, "cat")], 1),
        ([(1, 0, 1, 1, "dog"), (2, 4, 5, 3.6, "dog"), (3, 0, 5, 5, "cat")], (0.5 + 1) / 2),  # Far.
        ([(1, 0, 1, 1, "cat"), (2, 4, 5, 3, "dog"), (3, 0, 5, 5, "cat")], 2 / 3),  # Misnamed.
        ([(1, 0, 1, 1, "dog"), (1, 4, 5, 3, "dog")], 0.5),  # A long pause parts an id's events.
        ([(1, 0, 2, 5, "cat"), (2, 2, 5, 5, "cat")], 2 / 3 / 2),  # One event is found only once.
        ([(1, 0, 2, 5, "dog"), (1, 2, 5, 5, "cat"), (2, 0, 1, 2, "other")], 0.5),  # By majority.
    ],
)
def test_an_event_needs_its_class_and_its_place(earshot, tmp_path, tracks, f1):
    truth = [(1, 0, 1, 1, "dog"), (2, 4, 5, 3, "dog"), (3, 0, 5, 5, "cat")]
    for name, events in (("truth.csv", truth), ("tracks.csv", tracks)):
        rows = [
            f"{tick / 10},{source},1,{x},1,1,{label}\n"
            for source, start, end, x, label in events
            for tick in range(10 * start, 10 * end)
        ]
        (tmp_path / name).write_text("time,source,active,x,y,z,class\n" + "".join(rows))
    score = scores(earshot, tmp_path / "truth.csv", tmp_path / "tracks.csv")[0]
    assert score["event_f1"] == pytest.approx(f1)
