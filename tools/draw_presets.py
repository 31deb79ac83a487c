"""Draw each preset's microphones and axes.

python3 tools/draw_presets.py build/earshot > docs/presets.svg
"""

import json
import subprocess
import sys
from typing import Any

COLUMNS, WIDTH, HEIGHT = 4, 230, 270
REACH = 68  # Pixels from a preset's origin to its farthest coordinate.
AXIS = 90
STYLE = """<style>
text{font:12px sans-serif;fill:#222;text-anchor:middle}
.name{font:bold 13px monospace}.note{fill:#666;font-size:11px}.channel{fill:#fff;font-size:11px}
.mic{fill:#1f5fa8}.below{fill:#8a5a00}path{stroke:#999;fill:none}
</style>"""


def text(x: float, y: float, words: object, kind: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{kind}">{words}</text>'


def place_mics(preset: dict[str, Any]) -> tuple[list[list[float]], str]:
    """Where to draw the microphones, in pixels with y up, and a caption."""
    if preset["name"] == "foa":
        return [], "channels 0 to 3: W, Y, Z, X"
    largest = max(abs(value) for mic in preset["mics"] for value in mic[:2])
    if not largest:
        return [[-REACH, 0, 0], [REACH, 0, 0]], "the site file gives the spacing"
    caption = f"ticks at {1000 * largest:g} mm"
    if any(z for _, _, z in preset["mics"]):
        caption += "; brown: z below 0"
    return [[value * REACH / largest for value in mic] for mic in preset["mics"]], caption


def draw(preset: dict[str, Any]) -> list[str]:
    mics, caption = place_mics(preset)
    parts = [
        text(0, -122, preset["name"], "name"),
        f'<path d="M-{AXIS} 0H{AXIS}m-6 -4l6 4l-6 4M0 {AXIS}V-{AXIS}m-4 6l4 -6l4 6'
        f'M{REACH} -13v26M-13 -{REACH}h26"/>',
        text(AXIS + 11, 4, "+x"),
        text(0, -AXIS - 6, "+y"),
        text(0, AXIS + 16, caption, "note"),
    ]
    radius = 7 if any(z for _, _, z in mics) and len(mics) > 8 else 9
    for (x, y, z), channel in zip(mics, preset["channels"], strict=False):
        kind = "below" if z < 0 else "mic"
        parts.append(f'<circle cx="{x:.0f}" cy="{-y:.0f}" r="{radius}" class="{kind}"/>')
        parts.append(text(x, 4 - y, channel, "channel"))
    return parts


def main() -> None:
    presets = json.loads(subprocess.check_output([sys.argv[1], "devices", "--presets", "--json"]))
    width, height = COLUMNS * WIDTH, -(-len(presets) // COLUMNS) * HEIGHT
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">\n{STYLE}')
    print(f'<rect width="{width}" height="{height}" fill="#fff"/>')
    for index, preset in enumerate(presets):
        row, column = divmod(index, COLUMNS)
        origin = f"{column * WIDTH + WIDTH // 2} {row * HEIGHT + 150}"
        print(f'<g transform="translate({origin})">{"".join(draw(preset))}</g>')
    print("</svg>")


if __name__ == "__main__":
    main()
