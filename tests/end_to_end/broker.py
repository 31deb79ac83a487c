"""A mosquitto of the test's own, and a client that remembers what it was sent."""

import getpass
import json
import os
import shutil
import subprocess

from network import Process, free_port, wait_until

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")


class Broker:
    """Anyone may use `port`. `guarded_port` has the settings that `start` is given."""

    def __init__(self, folder):
        self.folder, self.port, self.guarded_port = folder, free_port(), free_port()
        self.address = f"mqtt://127.0.0.1:{self.port}"
        self.processes = []

    def start(self, *guard):
        settings = [
            f"user {getpass.getuser()}",
            "per_listener_settings true",
            f"listener {self.port} 127.0.0.1",
            "allow_anonymous true",
            *([f"listener {self.guarded_port} 127.0.0.1", *guard] if guard else []),
        ]
        path = self.folder / "mosquitto.conf"
        path.write_text("\n".join(settings) + "\n")
        self.server = Process([MOSQUITTO, "-c", path])
        self.processes.append(self.server)
        self.server.expect("running")
        self.watcher = Process([*self.client("sub"), "-t", "#", "-F", "%t %p"])
        self.processes.append(self.watcher)
        self.publish("ready", "yes", "-r")
        self.expect("ready", "yes")

    def stop(self):
        while self.processes:
            self.processes.pop().kill()

    def client(self, kind):
        return [f"mosquitto_{kind}", "-h", "127.0.0.1", "-p", str(self.port)]

    def publish(self, topic, value, *words):
        subprocess.run([*self.client("pub"), "-t", topic, "-m", value, *words], check=True)

    def messages(self):
        return [line[:-1].split(" ", 1) for line in list(self.watcher.lines)]

    def history(self, topic):
        return [value for name, value in self.messages() if name == topic]

    def expect(self, topic, value):
        wait_until(lambda: self.history(topic)[-1:] == [value], self.messages)

    def retained(self):
        """What a client that came now would be told."""
        late = Process([*self.client("sub"), "-t", "#", "-F", "%r %t %p"])
        self.processes.append(late)

        def caught_up():
            self.publish("ping", "now")
            return "0 ping now\n" in late.lines

        wait_until(caught_up)
        late.kill()
        return dict(line[2:-1].split(" ", 1) for line in late.lines if line.startswith("1"))

    def sensors(self):
        """Home Assistant's view: each sensor's settings, by its device's name and its own."""
        found = [json.loads(text) for topic, text in self.retained().items() if "/config" in topic]
        return {(sensor["device"]["name"], sensor["name"]): sensor for sensor in found}
