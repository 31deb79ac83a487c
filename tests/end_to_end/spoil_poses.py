"""Site files whose poses are wrong by known amounts, and the distance between two sites."""

import copy

import numpy as np


def turn_about(axis, degrees):
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    angle = np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def rotation_of(node):
    yaw, pitch, roll = node.get("rotation", [0, 0, 0])
    x, y, z = np.eye(3)
    return turn_about(z, yaw) @ turn_about(y, pitch) @ turn_about(x, roll)


def turn_node(node, axis, degrees):
    """Turn it about an axis of its own."""
    matrix = rotation_of(node) @ turn_about(np.asarray(axis, float), degrees)
    yaw = np.degrees(np.arctan2(matrix[1, 0], matrix[0, 0]))
    rest = turn_about(np.eye(3)[2], -yaw) @ matrix
    pitch, roll = np.degrees(np.arctan2([-rest[2, 0], -rest[1, 2]], [rest[0, 0], rest[1, 1]]))
    node["rotation"] = np.round([yaw, pitch, roll], 2).tolist()


def spoil(site, random, metres=0.3, degrees=30, half_turn=True, utmost=False):
    """A copy with each position anywhere in a ball, and each rotation turned about any axis.

    With `utmost`, every error has its full size. One node gets a half turn on top, about one of
    its own axes.
    """
    site = copy.deepcopy(site)
    for node in site["nodes"]:
        way = random.normal(size=3)
        reach, share = (1, 1) if utmost else (np.cbrt(random.random()), random.random())
        position = node["position"] + way / np.linalg.norm(way) * metres * reach
        inside = np.clip(position, 0, site["room"]["size"])
        node["position"] = inside.round(3).tolist()
        turn_node(node, random.normal(size=3), degrees * share)
    if half_turn:
        node = site["nodes"][random.integers(len(site["nodes"]))]
        # About x, a pair would stay as it is.
        axes = np.eye(3)[1:] if len(node.get("mics", "board")) == 2 else np.eye(3)
        turn_node(node, axes[random.integers(len(axes))], 180)
    return site


def degrees_apart(a, b, line=False):
    """Between two nodes' rotations, or for lines between their x axes."""
    relative = rotation_of(a).T @ rotation_of(b)
    cosine = relative[0, 0] if line else (np.trace(relative) - 1) / 2
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))


def metres_apart(a, b):
    return np.linalg.norm(np.subtract(a["position"], b["position"]))
