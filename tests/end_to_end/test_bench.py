"""What `earshot bench` reports. Times are only checked against each other's sums."""

import pytest
from plane_waves import assert_refused, json_lines, output, run


def test_a_row_adds_up_and_gives_the_vector_rate(earshot):
    (row,) = json_lines(output(earshot, "bench", "--nodes", 3, "--seconds", 2, "--json"))
    stages = row["stage_ms_per_second"]
    assert (row["nodes"], row["mics"], row["room"]) == (3, 4, [10, 8, 3])
    assert [name for name, time in stages.items() if time <= 0] == ["classes"]
    total = row["node_percent_of_core"] + row["aggregator_percent_of_core"]
    assert sum(stages.values()) == pytest.approx(10 * total, rel=0.01)
    assert row["vector_bytes_per_second"] == int(260 / 0.064)


def test_the_standard_set_is_a_table_with_the_kernels(earshot):
    table = output(earshot, "bench", "--seconds", 1, "--method", "srp")
    for words in ("12 mics, 16 kHz", "4 mics, 48 kHz", "10x8x3 m", "of peak"):
        assert words in table


@pytest.mark.parametrize(("option", "value"), [("--mics", "1"), ("--room", "6x5"), ("--rate", "9")])
def test_bad_options_are_refused(earshot, option, value):
    assert_refused(run(earshot, "bench", option, value), option, value)


def test_a_site_that_cannot_be_run_prints_no_table(earshot):
    assert_refused(run(earshot, "bench", "--nodes", 2, "--method", "music"), "MUSIC")
    assert_refused(run(earshot, "bench", "--nodes", 1024), "at most 8 s")
