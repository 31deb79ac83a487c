"""What `cmake --install` gives: manual pages, completion and services."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from network import PATIENCE, Network, write_site
from plane_waves import output

UNITS = ["earshot-aggregator.service", "earshot-node@.service"]


def require(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    return program


@pytest.fixture(scope="module")
def prefix(earshot, tmp_path_factory):
    build, folder = Path(earshot).parent, tmp_path_factory.mktemp("prefix")
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("needs the program in its build folder")
    output("cmake", "--install", build, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def helps(earshot):
    overview = output(earshot, "--help").split("Commands:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in overview.splitlines()]
    return {name: output(earshot, name, "--help") for name in names}


def options_in(text):
    return re.findall(r"^  (--[\w-]+)", text, re.M)


def test_every_example_is_a_command_line_that_parses(earshot, helps):
    for name, text in helps.items():
        examples = re.findall(
            r"\bearshot ([^|>&#\n]*)", text.split("Example:")[1].replace("\\\n", "")
        )
        assert any(example.split()[0] == name for example in examples)
        for example in examples:
            output(earshot, *shlex.split(example), "--help")


def test_each_manual_page_says_all_that_help_says(prefix, helps):
    def render(page):
        command = [require("groff"), "-k", "-man", "-Tutf8", "-P-cbou", "-ww", "-rLL=200n"]
        result = subprocess.run(
            [*command, prefix / "share/man/man1" / page], capture_output=True, text=True
        )
        assert not result.stderr
        return " ".join(result.stdout.split())

    overview = render("earshot.1")
    for name, text in helps.items():
        assert f"earshot-{name}(1)" in overview
        page = render(f"earshot-{name}.1")
        for line in text.splitlines():
            if line not in ("Options:", "Example:"):
                assert " ".join(line.removeprefix("Usage:").split()) in page


def test_bash_completes_commands_options_presets_and_nodes(prefix, helps, tmp_path):
    def complete(*words):
        script = (
            'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
            '$(complete -p earshot | grep -o "_[a-z]*") "$1"; echo "${COMPREPLY[@]}"'
        )
        completion = prefix / "share/bash-completion/completions/earshot"
        return output("bash", "-c", script, completion, prefix / "bin/earshot", *words).split()

    assert complete("") == list(helps)
    assert complete("help", "doc") == ["doctor"]
    for name, text in helps.items():
        assert complete(name, "--") == [*options_in(text), "--help"]
    assert complete("init", "x", "--array", "mat") == ["matrix-creator", "matrix-voice"]
    assert complete("init", "--array", "=", "ps") == ["ps3-eye"]
    assert complete("node", "--key", "k", write_site(tmp_path, [1, 1]), "") == ["n0", "n1"]
    assert complete("node", "") == complete("node", "absent.yaml", "") == complete("x", "") == []


def test_systemd_accepts_the_units_and_finds_them_hardened(prefix, tmp_path):
    analyse = require("systemd-analyze")
    for name in UNITS:
        unit = shutil.copy(prefix / "lib/systemd/system" / name, tmp_path / name.replace("@", "@a"))
        assert f"ExecStart={prefix}/bin/earshot " in unit.read_text()
        result = subprocess.run(
            [analyse, "verify", "--man=no", unit], capture_output=True, text=True
        )
        assert result.returncode == 0 and "earshot" not in result.stderr, result.stderr
        output(analyse, "security", "--offline=yes", "--threshold=20", unit)


@pytest.mark.parametrize("abstract", [False, True])
def test_the_units_commands_report_readiness_and_feed_the_watchdog(prefix, tmp_path, abstract):
    earshot, site = str(prefix / "bin/earshot"), write_site(tmp_path, [60])
    output(earshot, "keygen", site)
    (tmp_path / "earshot").mkdir()

    def command(name, options):
        """The unit's ExecStart, with this folder in place of the system's."""
        text = (prefix / "lib/systemd/system" / name).read_text().replace("%i", "n0")
        text = text.replace("/etc/earshot", str(tmp_path)).replace("%t", str(tmp_path))
        line = re.search("^ExecStart=(.*)", text, re.M)[1].replace("$OPTIONS", options)
        return line.replace("%d/key", re.search("^LoadCredential=key:(.*)", text, re.M)[1]).split()

    with Network(earshot, site) as network, tempfile.TemporaryDirectory() as short:
        options = [f"--listen {network.address}", f"--connect {network.address} --realtime"]
        for name, words in zip(UNITS, options, strict=True):
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
                path = f"{short}/{name}"
                manager.bind("\0" * abstract + path)
                manager.settimeout(PATIENCE)
                variables = {"NOTIFY_SOCKET": "@" * abstract + path, "WATCHDOG_USEC": "200000"}
                process = network.start(*command(name, words)[1:], env=os.environ | variables)
                assert [manager.recv(64) for _ in range(4)] == [b"READY=1"] + [b"WATCHDOG=1"] * 3
        process.expect("joined")  # It outlives its manager's socket.
        process.signal(signal.SIGTERM)
        process.ends(0)
