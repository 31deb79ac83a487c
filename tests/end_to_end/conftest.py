"""Fixtures for every end-to-end test."""

import os
from pathlib import Path

import pytest
from feeds import zoned_site
from network import PATIENCE, Network, edit_site, write_site

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def earshot():
    """The program's absolute path, as a string: $EARSHOT, or else build/earshot."""
    program = Path(os.environ.get("EARSHOT", ROOT / "build" / "earshot")).resolve()
    if not program.is_file():
        pytest.fail(f"{program} is missing: build it, or point EARSHOT at it")
    return str(program)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data beside the checkout. A test that asks is skipped without it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture
def brief(earshot, tmp_path):
    """The network of a site with zones and short files."""
    with Network(earshot, zoned_site(tmp_path, 2)) as network:
        yield network


@pytest.fixture
def live(earshot, tmp_path):
    """The same with files that outlast any test that passes."""
    with Network(earshot, zoned_site(tmp_path, PATIENCE)) as network:
        yield network


@pytest.fixture
def talking(earshot, tmp_path):
    """A simulated voice, in zones that listen for speech and for dogs."""
    with Network(earshot, write_site(tmp_path, [1] * 3)) as network:
        easy = ["--seconds", 12, "--rt60", 0.2, "--snr", 30, "--moving", 0]
        network.run("simulate", network.site, tmp_path, "--name", "voice", *easy).ends(0)
        zones = [{"name": "talk", "classes": ["speech"]}, {"name": "pet", "classes": ["dog_bark"]}]
        scene = tmp_path / "voice" / "00" / "site.yaml"
        network.site = edit_site(scene, "zoned.yaml", lambda s: s.update(name="Den", zones=zones))
        yield network
