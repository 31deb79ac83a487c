// The lists beside the map. Names come from users, so they only ever become text.

import { trackColour } from "./paint.js";
import { titleOf } from "./scene.js";

const MOST_NODES = 64;
const QUIETEST = -80; // dBFS, at the foot of a bar.
const UNOBSERVED = {
  side: "or its mirror image",
  height: "height is a guess",
  range: "distance is a guess",
};

export const element = (id) => document.getElementById(id);
export const count = (number, word) => `${number} ${word}${number === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;

// Only a change is written, so that a selection stays and a screen reader is not told again.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

function fillList(list, template, items, fill) {
  while (list.children.length > items.length) list.lastElementChild.remove();
  while (list.children.length < items.length)
    list.append(element(template).content.firstElementChild.cloneNode(true));
  items.forEach((item, i) => fill(list.children[i], item, i));
}

function describePlace({ position, cone_axis, cone_angle, azimuth, elevation, uncertainty }) {
  if (position) {
    const error = uncertainty ? ` ± ${uncertainty.toFixed(2)}` : "";
    return `${position.map((metres) => metres.toFixed(1)).join(", ")}${error} m`;
  }
  const error = uncertainty ? ` ± ${Math.ceil(uncertainty)}°` : "";
  if (cone_axis) return `${Math.round(cone_angle)}°${error} from the array’s line`;
  return `azimuth ${Math.round(azimuth)}°, elevation ${Math.round(elevation)}°${error}`;
}

function fillSound(row, { source }) {
  const { zones = [], unobserved = [] } = source;
  const notes = unobserved.flatMap((word) => UNOBSERVED[word] ?? []);
  if (source.class) notes.push(`class ${percent(source.class_confidence)} sure`);
  row.style.setProperty("--tone", trackColour(source.id));
  setText(row.querySelector("b"), [titleOf(source), ...zones].join(" · "));
  setText(row.querySelector("small"), [describePlace(source), ...notes].join(" · "));
  setText(row.querySelector(".figure"), `${percent(source.confidence)} sure`);
}

export function showSounds(scene) {
  const active = scene.activeZones();
  fillList(
    element("sounds"),
    "sound-row",
    scene.tracks().filter((track) => track.presence),
    fillSound,
  );
  fillList(element("zones"), "zone-row", scene.site.zones, (row, { name, classes }) => {
    setText(row, name);
    row.title = classes.length ? `Only ${classes.join(", ")}` : "";
    row.classList.toggle("on", active.has(name));
  });
}

function fillMic(bar, { level, health }, index) {
  bar.dataset.tone = health === "good" ? "good" : "bad";
  bar.title = `Microphone ${index}: ${level} dBFS, ${health}`;
  bar.firstElementChild.style.height = `${Math.max(10, 100 * (1 - level / QUIETEST))}%`;
}

export function showNodes(scene) {
  let nodes = scene.status.nodes.map((node, index) => [node, ...scene.health(index)]);
  const connected = nodes.filter(([node]) => node.connected).length;
  let summary = `${connected} of ${nodes.length} connected`;
  if (nodes.length > MOST_NODES) {
    nodes = nodes.sort((a, b) => (a[1] === "good") - (b[1] === "good")).slice(0, MOST_NODES);
    summary += `, ${MOST_NODES} shown`;
  }
  setText(element("node-count"), summary);
  fillList(element("nodes"), "node-row", nodes, (row, [node, tone, reason]) => {
    row.dataset.tone = tone;
    setText(row.querySelector("b"), node.name);
    setText(row.querySelector("small"), reason);
    fillList(row.querySelector(".mics"), "mic-bar", node.mics, fillMic);
  });
}
