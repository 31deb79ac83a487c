"""A real PortAudio input without a sound card: a private PulseAudio server and its null sink."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from network import wait_until

CHANNEL_NAMES = ["front-left", "front-right", "rear-left", "rear-right", "front-center", "lfe"]


class VirtualMicrophone:
    """The device `vmic`, for programs that run with `environment`."""

    def __init__(self, folder, channels, rate):
        self.folder, self.socket, self.processes = folder, folder / "socket", []
        self.format = {
            "format": "float32le",
            "rate": rate,
            "channels": channels,
            "channel_map": ",".join(CHANNEL_NAMES[:channels]),
        }
        # Only this file's devices exist, so no real sound card is ever opened.
        (folder / "alsa.conf").write_text(
            'pcm.vmic { type pulse; device "vmic.monitor" }\n'
            'pcm.vmic_twin { type pulse; device "vmic.monitor" }\n'
            "pcm.default { type null }\n"
        )
        (folder / "client.conf").write_text("autospawn = no\n")
        self.environment = os.environ | {
            "HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder),
            "PULSE_SERVER": f"unix:{self.socket}",
            "PULSE_RUNTIME_PATH": str(folder),
            "PULSE_CLIENTCONFIG": str(folder / "client.conf"),
            "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
            "JACK_NO_START_SERVER": "1",
            "JACK_DEFAULT_SERVER": folder.name,
        }

    def add_card(self, name, channels):
        """An input without sound that has, like a card, a fixed number of channels."""
        bindings = " ".join(f"{i} {{ slave a channel {i} }}" for i in range(channels))
        with open(self.folder / "alsa.conf", "a") as settings:
            settings.write(
                f"pcm.{name} {{ type multi slaves.a {{ pcm default channels {channels} }} "
                f"bindings {{ {bindings} }} }}\n"
            )

    def _start(self, *command):
        process = subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL)
        self.processes.append(process)

    def plug_in(self):
        plugin = list(Path("/usr/lib").glob("*/alsa-lib/libasound_module_pcm_pulse.so"))
        if not (plugin and shutil.which("pulseaudio") and shutil.which("pacat")):
            pytest.skip("needs pulseaudio, pulseaudio-utils and libasound2-plugins")
        self.socket.unlink(missing_ok=True)
        sink = " ".join(f"{key}={value}" for key, value in self.format.items())
        self._start(
            *("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"),
            *("--realtime=no", "--high-priority=no"),
            *("-L", f"module-null-sink sink_name=vmic norewinds=1 {sink}"),
            *("-L", f"module-native-protocol-unix auth-anonymous=1 socket={self.socket}"),
        )
        wait_until(self.socket.exists, lambda: "PulseAudio did not start")

    def play(self, audio):
        audio.astype("<f4").tofile(self.folder / "audio.raw")
        options = [f"--{key.replace('_', '-')}={value}" for key, value in self.format.items()]
        self._start(
            *("pacat", "--raw", "-d", "vmic", "--no-remix", "--no-remap", "--latency-msec=200"),
            *(*options, self.folder / "audio.raw"),
        )

    def signal(self, number):
        self.processes[0].send_signal(number)

    def unplug(self):
        while self.processes:
            process = self.processes.pop()
            process.kill()
            process.wait()
