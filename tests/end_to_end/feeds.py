"""A site with zones, and clients for what its aggregator serves."""

import http.client
import json
import re
import time

from network import PATIENCE, edit_site, write_site

# Names that would do harm as markup, in a topic or as a label.
SOFA = '<img src=x onerror="document.title=1"> a/b+#\\ü'
SOFA_WORD = "-3Cimg_src-3Dx_onerror-3D-22document-2Etitle-3D1-22-3E_a-2Fb-2B-23-5C-C3-BC"
ZONES = [{"name": SOFA, "x": [1, 2.6], "y": [1.6, 3.2]}, {"name": "door", "x": [4, 5], "y": [0, 1]}]


def zoned_site(folder, seconds, **more):
    """Three nodes, with the talker on the sofa."""
    content = {"name": "Living room", "zones": ZONES} | more
    return edit_site(
        write_site(folder, [seconds] * 3), "zoned.yaml", lambda old: old.update(content)
    )


def start_nodes(network, *words):
    return [network.node(f"n{index}", *words) for index in range(3)]


def start_live_nodes(network, *words):
    return start_nodes(network, "--realtime", "--start-at", time.time() + 0.5, *words)


class Server:
    """The HTTP server of an aggregator that we have started."""

    def __init__(self, aggregator):
        aggregator.expect("listening on")
        self.port = int(re.search(r"live page is at http://\S+:(\d+)/", aggregator.log)[1])
        self.url = f"http://127.0.0.1:{self.port}/"

    def open(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        names = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, headers=names | {"Connection": "close"})
        return connection.getresponse()

    def code(self, path, method="GET", **headers):
        with self.open(path, method, **headers) as response:
            return response.status

    def text(self, path):
        with self.open(path) as response:
            assert response.status == 200
            return response.read().decode()

    def json(self, path):
        return json.loads(self.text(path))


def events(response):
    """Each event as (kind, data)."""
    assert response.getheader("Content-Type") == "text/event-stream"
    kind = "message"
    for line in map(bytes.decode, response):
        if line.startswith("event: "):
            kind = line[7:-1]
        elif line.startswith("data: "):
            yield kind, line[6:]
            kind = "message"
