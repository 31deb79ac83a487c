"""Gathers the clips that `earshot teach` makes the built-in classes from."""

import argparse
import re
import struct
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .bridge import RATE, Array
from .corpus import load_corpus

PACKAGES = (
    "fluid-soundfont-gm minetest-data fillets-ng-data sound-theme-freedesktop scratch "
    "tuxpaint-stamps-default bucklespring-data sonic-pi-samples"
)
SOUND_FONT = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
MUTE = "giraffe|iguana|nandou|wombat"  # Their recordings are silence.
# Folders of sound effects, and the names in them that are neither speech nor one of the classes.
EFFECTS = {
    "/usr/share/games/minetest": r"(carts|doors|xpanes|default(?!_(furnace|cool|item|water)))_",
    "/usr/share/sounds/freedesktop": r"(?!audio-(channel|test))",
    "/usr/share/games/fillets-ng/sound": r"key|space|enter|unlocking|bat-t|sp-|.*(smich|redalert)",
    "/usr/share/scratch/Media/Sounds/Animal": r"(?!Dog|Rooster|SeaLion|Wolf)",
    "/usr/share/scratch/Media/Sounds/Effects": r"(?!Motorcycle|Water|Ripples)",
    "/usr/share/scratch/Media/Sounds/Human": r"Cough|Finger|Foot|Laugh|Scream|Slurp",
    "/usr/share/tuxpaint/stamps/animals": rf"(?!.*_desc|dog|fox|rooster|sea_lion|{MUTE})",
    "/usr/share/tuxpaint/stamps/household": r"(?!.*_desc|saw)",
    "/usr/share/buckle/wav": r".0-",
    "/usr/share/sonic-pi/samples": r"ambi|drum|elec_(?!tick)|glitch|mehackit|misc|perc|loop_3d",
}
SUFFIXES = {".flac", ".mp3", ".oga", ".ogg", ".wav"}
# The sound font has effects that are among the classes.
NOT_OTHER = re.compile(r"heli|sea|wave|ocean|surf|rain|dog|saw|voice|vox|ooh|aah|ahh|doo", re.I)
CLIPS_PER_VOICE, NOTES, MUSIC_CLIPS, MUSIC_SECONDS, HELD_OUT_EVERY = 120, 250, 150, 4, 25


def _sound_font_notes() -> Iterator[tuple[Array, int]]:
    """Each sample of a SoundFont 2 file, with its rate."""
    content = SOUND_FONT.read_bytes()
    samples = content.index(b"smpl") + 8
    table = content.rindex(b"shdr") + 8
    size = struct.unpack_from("<I", content, table - 4)[0]
    for name, start, end, rate in struct.iter_unpack("<20sII8xI6x", content[table : table + size]):
        if end - start > 0.2 * rate > 0 and not NOT_OTHER.search(name.decode("latin-1")):
            note = np.frombuffer(content, "<i2", end - start, samples + 2 * start)
            yield note.astype(np.float32), rate


def _write(path: Path, samples: Array, rate: int) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((samples * (30000 / np.abs(samples).max())).astype("<i2").tobytes())


def _store(out: Path, label: str, clips: list[Path | tuple[Array, int]]) -> None:
    for index, clip in enumerate(clips):
        folder = out / ("train" if index % HELD_OUT_EVERY else "test") / label
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(clip, Path):
            (folder / f"{index:04}-{clip.name}").symlink_to(clip)
        else:
            _write(folder / f"{index:04}.wav", *clip)


def _other_sounds(music: list[Array]) -> list[Path | tuple[Array, int]]:
    clips: list[Path | tuple[Array, int]] = []
    for folder, pattern in EFFECTS.items():
        files = sorted(Path(folder).rglob("*"))
        clips += [p for p in files if p.suffix in SUFFIXES and re.match(pattern, p.name)]
    notes = list(_sound_font_notes())
    clips += notes[:: len(notes) // NOTES]
    tunes = np.concatenate(music)
    for start in np.linspace(0, len(tunes), MUSIC_CLIPS + 2, dtype=int)[1:-1]:
        clips.append((tunes[start : start + MUSIC_SECONDS * RATE], RATE))
    return clips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("esc10", type=Path, help="ESC-10, with a subfolder for each class")
    parser.add_argument("out", type=Path, help="a new folder, for train/ and test/")
    parser.add_argument("--hold-out", default="", metavar="FOLDS", help="for test/, such as 4")
    arguments = parser.parse_args()
    events = sorted(arguments.esc10.resolve().glob("*/*.ogg"))
    if not events:
        parser.error(f"{arguments.esc10} has no subfolders of Ogg files")
    if arguments.out.exists():
        parser.error(f"{arguments.out} is already there")
    if not (SOUND_FONT.exists() and all(Path(folder).exists() for folder in EFFECTS)):
        parser.error(f"sounds are missing; run: apt install {PACKAGES}")
    corpus = load_corpus(None)
    for clip in events:
        part = "test" if clip.name[0] in arguments.hold_out else "train"
        folder = arguments.out / part / clip.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / clip.name).symlink_to(clip)
    random = np.random.default_rng(1)
    speech = [
        voice[i] for voice in corpus.voices for i in random.choice(len(voice), CLIPS_PER_VOICE)
    ]
    _store(arguments.out, "speech", [(clip[: 6 * RATE], RATE) for clip in speech])
    _store(arguments.out, "other", _other_sounds(corpus.music))


if __name__ == "__main__":
    main()
