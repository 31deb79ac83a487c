"""Recorded speech and music for training: Debian's packages, or any folder."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .bridge import RATE, Array, load_clip

PROMPTS = Path("/usr/share/asterisk/sounds")
DIALOGUE = Path("/usr/share/games/fillets-ng/sound")
MUSIC = Path("/usr/share/asterisk/moh")
PACKAGES = (
    "asterisk-core-sounds-{en,es,fr,it,ru}-g722 asterisk-moh-opsound-g722 "
    "fillets-ng-data-cs fillets-ng-data-nl ffmpeg"
)
ENDINGS = {".wav", ".flac", ".ogg", ".opus", ".aif", ".aiff", ".mp3"}
MOST_CLIPS = 4000  # Of one folder; a few hours are plenty.


@dataclass
class Corpus:
    voices: list[list[Array]]  # Each voice, or folder of voices, is drawn equally often.
    music: list[Array]


def _decode_g722(paths: list[Path]) -> list[Array]:
    """Decode headerless files in one run of ffmpeg; a byte is two samples."""
    coded = [path.read_bytes() for path in paths]
    command = ["ffmpeg", "-v", "error", "-f", "g722", "-i", "-", "-f", "f32le", "-"]
    decoded = subprocess.run(command, input=b"".join(coded), check=True, stdout=subprocess.PIPE)
    ends = np.cumsum([2 * len(part) for part in coded])
    return np.split(np.frombuffer(decoded.stdout, np.float32), ends[:-1])


def _usable(clips: list[Array]) -> list[Array]:
    return [clip for clip in clips if len(clip) > 0.8 * RATE and clip.std() > 1e-3]


def _load_files(paths: list[Path], most: int) -> list[Array]:
    return _usable([load_clip(path) for path in sorted(paths)[:: len(paths) // most + 1]])


def load_corpus(speech: Path | None) -> Corpus:
    """Load the speech under a folder, or else Debian's; and Debian's music where installed."""
    pieces = sorted(MUSIC.glob("*.g722"))
    music = _decode_g722(pieces) if pieces else []
    if speech:
        paths = [path for path in speech.rglob("*") if path.suffix.lower() in ENDINGS]
        clips = _load_files(paths, MOST_CLIPS)
        if not clips:
            raise ValueError(f"{speech}: no audio file with a second of sound or more")
        return Corpus([clips], music)
    prompts = [sorted(folder.glob("*.g722")) for folder in sorted(PROMPTS.glob("*_*"))]
    dialogue = [list(DIALOGUE.glob(f"*/{language}/*.ogg")) for language in ("cs", "nl")]
    if not (prompts and all(prompts) and all(dialogue)):
        raise ValueError(f"no speech: give --speech FOLDER, or run: apt install {PACKAGES}")
    voices = [_usable(_decode_g722(paths)) for paths in prompts]
    # Each language of the dialogue has many speakers, so it counts three times.
    return Corpus(voices + 3 * [_load_files(paths, 1000) for paths in dialogue], music)
