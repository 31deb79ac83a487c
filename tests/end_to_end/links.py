"""Test hosts in network namespaces, joined by links with seeded loss, delay and partitions.

Each host has loopback and one TUN device, and a thread carries the packets between them. The
kernels' own TCP therefore meets the faults, and no packet can leave the test.
"""

import contextlib
import fcntl
import heapq
import itertools
import os
import random
import select
import shutil
import struct
import subprocess
import threading
import time
from collections import Counter

TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x1, 0x1000


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


def can_make_hosts():
    if not shutil.which("ip"):
        return False
    try:
        with Hosts(1) as hosts:
            return subprocess.run([*hosts.prefix(0, clock=1), "true"]).returncode == 0
    except (OSError, subprocess.CalledProcessError):
        return False


class Hosts(contextlib.AbstractContextManager):
    """Each packet is lost with probability `loss`, or takes `delay` plus or minus `jitter`."""

    def __init__(self, count, loss=0.0, delay=0.0, jitter=0.0, seed=1):
        self.loss, self.delay, self.jitter = loss, delay, jitter
        self.cut = set()  # Hosts that are partitioned from the others.
        self.packet_bytes, self.payload_bytes = Counter(), Counter()  # By sending host.
        self.names = [f"earshot{os.getpid()}-{host}" for host in range(count)]
        self.random = random.Random(seed)
        self.devices, self.running = [], True
        with contextlib.ExitStack() as undo:
            for host in range(count):
                self._make_host(host, undo)
            carrier = threading.Thread(target=self._carry)
            carrier.start()
            undo.callback(carrier.join)
            self.undo = undo.pop_all()

    def __exit__(self, *_):
        self.running = False
        self.undo.close()

    def _make_host(self, host, undo):
        name = self.names[host]
        ip("netns", "add", name)
        undo.callback(ip, "netns", "delete", name)
        device = os.open("/dev/net/tun", os.O_RDWR)
        undo.callback(os.close, device)
        made = fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", b"es%d", IFF_TUN | IFF_NO_PI))
        link = made[:16].rstrip(b"\0").decode()
        ip("link", "set", link, "netns", name)
        ip("-n", name, "address", "add", f"{self.address(host)}/24", "dev", link)
        ip("-n", name, "link", "set", link, "up")
        ip("-n", name, "link", "set", "lo", "up")
        self.devices.append(device)

    @staticmethod
    def address(host):
        return f"10.0.0.{host + 1}"

    def prefix(self, host, clock=0):
        """Runs a command on `host`, with a monotonic clock that is `clock` seconds ahead."""
        shifted = ["unshare", "--time", f"--monotonic={clock}"] if clock else []
        return ["ip", "netns", "exec", self.names[host], *shifted]

    def _route(self, source, packet):
        """The host that a packet is for, or None where it does not get there."""
        if packet[0] != 0x45 or packet[9] != 6:  # Only TCP over IPv4 without options.
            return None
        self.packet_bytes[source] += len(packet)
        self.payload_bytes[source] += len(packet) - 20 - (packet[32] >> 4) * 4
        target = packet[19] - 1
        lost = self.cut & {source, target} or self.random.random() < self.loss
        return None if lost or target not in range(len(self.devices)) else target

    def _carry(self):
        flying, order = [], itertools.count()
        while self.running:
            wait = max(flying[0][0] - time.monotonic(), 0) if flying else 0.05
            for device in select.select(self.devices, [], [], wait)[0]:
                packet = os.read(device, 65536)
                target = self._route(self.devices.index(device), packet)
                delay = self.delay + self.random.uniform(-self.jitter, self.jitter)
                if target is not None:
                    heapq.heappush(flying, (time.monotonic() + delay, next(order), target, packet))
            while flying and flying[0][0] <= time.monotonic():
                _, _, target, packet = heapq.heappop(flying)
                os.write(self.devices[target], packet)
