"""SELDnet's recipe, where PyTorch is installed. It builds the bridge in build/."""

import sys
from pathlib import Path

import pytest
from plane_waves import assert_refused, json_lines, output, run

torch = pytest.importorskip("torch")
ROOT = Path(__file__).resolve().parents[2]
RECIPE = (sys.executable, "-m", "tools.training.seld")


@pytest.mark.parametrize(("mics", "recurrent"), [(4, True), (3, False)])
def test_the_kernels_give_pytorchs_gradients(monkeypatch, mics, recurrent):
    monkeypatch.syspath_prepend(ROOT)
    from tools.training.seld import fast
    from tools.training.seld.network import BINS, Seldnet, Settings

    torch.manual_seed(1)
    network = Seldnet(Settings(["a", "b"], torch.zeros(mics, 3), recurrent, channels=16, width=48))
    for block in network.eval().blocks:
        block.conv.bias.requires_grad_(False).zero_()
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    features = torch.randn(2, BINS, 70, 2 * mics)
    ours, theirs = (
        torch.autograd.grad(logits.sin().sum() + ways.sin().sum(), parameters)
        for logits, ways in (fast.forward(network, features), network(features.permute(0, 3, 2, 1)))
    )
    for gradient, wanted in zip(ours, theirs, strict=True):
        assert (gradient - wanted).abs().max() < 1e-3 * wanted.abs().max()


def test_it_learns_a_fixed_array(earshot, shared, tmp_path):
    events = ("--events", shared / "events" / "dcase2016", "--rt60", 0, "--snr", 40)
    for split, count in (("train", 100), ("test", 8)):
        scenes = (tmp_path / split, "--split", split, "--count", count)
        output(earshot, "simulate", "respeaker-4mic-hat", *scenes, *events)
    model = tmp_path / "array.safetensors"
    output(*RECIPE, model, tmp_path / "train", "--steps", 200, "--sequence", 64, cwd=ROOT)
    (scores,) = json_lines(output(earshot, "eval", tmp_path / "test", "--model", model, "--json"))
    assert scores["segment_f_score"] > 0.7
    assert scores["hungarian_error"] < 20


def test_a_folder_without_scenes_is_named(tmp_path):
    result = run(*RECIPE, tmp_path / "a.safetensors", tmp_path, cwd=ROOT)
    assert_refused(result, f"{tmp_path} holds no scene")
