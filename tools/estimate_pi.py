#!/usr/bin/python3
"""Estimate the share of a Raspberry Pi Zero 2 W's core that a node takes, without the board.

Runs an arm64 node under qemu on two lengths of one recording, and counts how often each basic block
ran. llvm-mca prices each block on its Cortex-A53 model; the two runs' difference leaves out the
start. Cache misses, wrong branch guesses and the kernel are not in it. Needs qemu-user and llvm.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NATIVE, ARM = ROOT / "build" / "earshot", ROOT / "build-arm64" / "earshot"
CLOCK_HZ = 1e9
LENGTHS = (0.512, 1.536)  # Seconds.
REPEATS = 20  # llvm-mca runs each block as a loop of this many rounds.

Block = tuple[str, tuple[str, ...]]  # Its function or library, and its instructions in hexadecimal.


def trace(command: list[str]) -> Counter[Block]:
    """How often each block of machine code ran."""
    qemu = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", str(ROOT / "build-sysroot" / "root")]
    logging = ["-d", "in_asm,exec,nochain", "-D", "/dev/stderr", "-E", "LD_DEBUG=files"]
    libraries: dict[range, str] = {}
    blocks: dict[int, Block] = {}
    runs: Counter[str] = Counter()
    start, function, library, code = 0, "", "", [""]
    with subprocess.Popen(
        qemu + logging + command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr
        for line in process.stderr:
            if line.startswith("Trace"):
                runs[line.split("/", 2)[1]] += 1
            elif line.startswith("IN:"):
                start, function, code = 0, line[3:].strip(), []
            elif found := re.match(r"0x(\w+):\s+([0-9a-f]{8})\s", line):
                start = start or int(found[1], 16)
                code.append(bytes.fromhex(found[2])[::-1].hex())
                function = function or next((n for at, n in libraries.items() if start in at), "")
                blocks[start] = (function or "(loader)", tuple(code))
            elif found := re.search(r"file=(\S+?)\.so.*generating link map", line):
                library = found[1]
            elif found := re.search(r"base: 0x(\w+) +size: 0x(\w+)", line):
                base, size = (int(number, 16) for number in found.groups())
                libraries[range(base, base + size)] = library
    if process.returncode or not blocks:
        raise SystemExit(f"no trace from {' '.join(qemu + command)}")
    counts: Counter[Block] = Counter()
    for address, count in runs.items():
        counts[blocks[int(address, 16)]] += count
    return counts


def trace_node(site: Path) -> Counter[Block]:
    listen = [str(NATIVE), "aggregator", str(site), "--listen", "tcp://127.0.0.1:*"]
    with subprocess.Popen(
        listen, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as hub:
        assert hub.stderr
        try:
            address = next(line for line in hub.stderr if "listening on" in line).split()[3]
            return trace([str(ARM), "node", str(site), "pi", "--connect", address])
        finally:
            hub.terminate()


def price(blocks: list[Block]) -> list[float]:
    """Cycles for one pass through each block."""

    def tool(name: str, text: str, *options: str) -> str:
        command = [name, "-mcpu=cortex-a53", *options]
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stdout

    words = "\n".join(re.sub("(..)", r"0x\1 ", word) for _, code in blocks for word in code)
    lines = iter(tool("llvm-mc", words, "-triple=aarch64", "--disassemble").splitlines()[1:])
    regions = []
    for _, code in blocks:
        # llvm-mca charges a call 100 cycles for the callee, which has blocks of its own here.
        body = [re.sub(r"^\tbl(r?)\t", r"\tb\1\t", next(lines)) for _ in code]
        regions += ["# LLVM-MCA-BEGIN", *body, "# LLVM-MCA-END"]
    views = ["--instruction-info=0", "--resource-pressure=0", f"--iterations={REPEATS}"]
    report = tool("llvm-mca", "\n".join(regions) + "\n", "-mtriple=aarch64", *views)
    return [int(cycles) / REPEATS for cycles in re.findall(r"Total Cycles:\s+(\d+)", report)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--array", default="respeaker-4mic-hat")
    parser.add_argument("--rate", default="48000")
    options = parser.parse_args()
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        simulate = [NATIVE, "simulate", options.array, folder]
        subprocess.run(simulate, check=True, stdout=subprocess.DEVNULL)
        cut, site = Path(folder) / "cut.wav", Path(folder) / "site.yaml"
        site.write_text(f"nodes: [{{name: pi, array: {options.array}, file: {cut.name}}}]")
        for seconds in LENGTHS:
            sox = ["sox", next(Path(folder).glob("*/00/*.wav")), "-r", options.rate, cut]
            subprocess.run([*map(str, sox), "trim", "1", str(seconds)], check=True)
            runs.append(trace_node(site))
    extra, seconds = runs[1] - runs[0], LENGTHS[1] - LENGTHS[0]
    instructions = sum(len(code) * count for (_, code), count in extra.items()) / seconds
    by_function: Counter[str] = Counter()
    for block, cost in zip(extra, price(list(extra)), strict=True):
        by_function[block[0]] += round(cost * extra[block] / seconds)
    cycles = by_function.total()
    for function, part in by_function.most_common(16):
        print(f"{100 * part / cycles:5.1f}%  {function}")
    print(
        f"{instructions / 1e6:.1f} million instructions, {cycles / 1e6:.1f} million cycles a second"
    )
    print(f"an estimated {100 * cycles / CLOCK_HZ:.1f}% of a 1 GHz Cortex-A53")


if __name__ == "__main__":
    main()
