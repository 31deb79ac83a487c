// What the pictures share: the style sheet's colours, labels, trails and markers.

import { titleOf } from "./scene.js";

export const theme = {};

const LINE = 14; // Of a label, in pixels.
export const LINES_BELOW = [LINE, 2 * LINE];
let labels = []; // Of the picture that is being drawn: those that others keep clear of.

function readRamp(stops) {
  const pen = document.createElement("canvas").getContext("2d");
  const gradient = pen.createLinearGradient(0, 0, 256, 0);
  stops.forEach((stop, i) => gradient.addColorStop(i / (stops.length - 1), stop));
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 256, 1);
  return new Uint32Array(pen.getImageData(0, 0, 256, 1).data.buffer).fill(0, 0, 1);
}

export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  for (const name of [
    "card",
    "floor",
    "line",
    "wall",
    "ink",
    "faint",
    "zone",
    "good",
    "warn",
    "bad",
  ])
    theme[name] = read(name);
  theme.tracks = read("tracks").split(/\s+/);
  theme.ramp = readRamp(read("heat").split(/\s+/));
}

export const trackColour = (id) =>
  theme.tracks[(id + theme.tracks.length - 1) % theme.tracks.length];

// Clears the canvas, and returns its context in CSS pixels with its size.
export function begin(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.lineCap = pen.lineJoin = "round";
  labels = [];
  return { pen, width, height };
}

// Fills the canvas with the heat's colour for each `valueAt(x, y)`, from 0 to 1.
export function paintHeat(canvas, width, height, valueAt) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++)
      pixels[y * width + x] = theme.ramp[Math.round(255 * valueAt(x, y))];
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// The heat at `u` of its width and `v` of its height, between the middles of its cells.
export function readHeat({ columns, rows, values }, u, v, wraps) {
  const x = wraps ? u * columns - 0.5 + columns : Math.max(u * columns - 0.5, 0);
  const y = Math.max(v * rows - 0.5, 0);
  const left = Math.floor(x);
  const low = Math.floor(y);
  const right = wraps ? (left + 1) % columns : Math.min(left + 1, columns - 1);
  const along = (row) =>
    values[row * columns + (left % columns)] * (1 + left - x) +
    values[row * columns + right] * (x - left);
  return along(low) * (1 + low - y) + along(Math.min(low + 1, rows - 1)) * (y - low);
}

// Strokes and fills what `trace` draws. `fill` and `alpha` are opacities.
export function shape(pen, { colour, fill = 0, width = 1, alpha = 1, dash = [] }, trace) {
  pen.beginPath();
  trace();
  pen.fillStyle = pen.strokeStyle = colour;
  pen.globalAlpha = fill * alpha;
  if (fill) pen.fill();
  pen.globalAlpha = alpha;
  pen.lineWidth = width;
  pen.setLineDash(dash);
  if (width) pen.stroke();
  pen.globalAlpha = 1;
  pen.setLineDash([]);
}

export const line = (pen, style, points) =>
  shape(pen, style, () => points.forEach(([x, y]) => pen.lineTo(x, y)));
export const circle = (pen, style, [x, y], radius) =>
  shape(pen, style, () => pen.arc(x, y, radius, 0, 2 * Math.PI));

// The first of these heights at which a label covers no other, if there is one.
function claimHeight(left, right, heights) {
  const free = (y) =>
    !labels.some((old) => old.right > left && old.left < right && Math.abs(old.y - y) < LINE);
  const y = heights.find((y) => y >= LINE / 2 && free(y)) ?? heights[0];
  labels.push({ left, right, y });
  return y;
}

// Cut to `room` pixels, and kept on the canvas. `align` is the share of it to the left of x.
// Labels with `shifts` move down by one of those to keep clear of each other.
export function label(pen, text, x, y, options = {}) {
  const { colour = theme.faint, align = 0.5, room = 150, bold, alpha = 1, halo = true } = options;
  pen.font = `${bold ? 600 : 400} 12px system-ui, sans-serif`;
  for (
    const letters = [...text];
    pen.measureText(text).width > room;
    text = `${letters.join("")}…`
  ) {
    letters.pop();
    if (!letters.length) return;
  }
  const { width } = pen.measureText(text);
  const left = Math.max(1, Math.min(x - align * width, pen.canvas.clientWidth - width - 1));
  if (options.shifts)
    y = claimHeight(left, left + width, [y, ...options.shifts.map((shift) => y + shift)]);
  Object.assign(pen, {
    textBaseline: "middle",
    lineWidth: 3,
    strokeStyle: theme.card,
    fillStyle: colour,
  });
  pen.globalAlpha = 0.75 * alpha;
  if (halo) pen.strokeText(text, left, y);
  pen.globalAlpha = alpha;
  pen.fillText(text, left, y);
  pen.globalAlpha = 1;
}

// Zones and zones to ignore, each with the style of its outline.
export function styledZones(scene) {
  const active = scene.activeZones();
  const heard = (zone) => {
    const on = active.has(zone.name);
    return [
      zone,
      zone.name,
      { colour: theme.zone, fill: on ? 0.13 : 0.03, width: on ? 2 : 1, dash: on ? [] : [5, 4] },
    ];
  };
  const ignored = (zone) => [
    zone,
    `${zone.name} (ignored)`,
    { colour: theme.faint, fill: 0.14, dash: [1, 4] },
  ];
  return [...scene.site.ignore.map(ignored), ...scene.site.zones.map(heard)];
}

// `project` turns a place into pixels.
export function drawTrail(pen, { source, trail }, project) {
  pen.lineCap = "butt"; // Round ends would overlap, and show as beads.
  trail.forEach(({ place, strength, joined }, i) => {
    const style = {
      colour: trackColour(source.id),
      width: 1 + 2 * strength,
      alpha: 0.85 * strength,
    };
    if (joined) line(pen, style, [project(trail[i - 1].place), project(place)]);
  });
  pen.lineCap = "round";
}

export function drawDot(pen, { source, presence }, at, hollow) {
  const colour = trackColour(source.id);
  circle(pen, { colour: theme.card, fill: 1, width: 0, alpha: presence }, at, 8);
  circle(pen, { colour, fill: hollow ? 0 : 1, width: 2, alpha: presence }, at, 5);
}

export function drawMarker(pen, track, at) {
  const aside = at[1] < 30 ? 20 : -20;
  drawDot(pen, track, at);
  label(pen, titleOf(track.source), at[0], at[1] + aside, {
    shifts: [-2 * aside, Math.sign(aside) * LINE],
    colour: theme.ink,
    bold: true,
    alpha: track.presence,
  });
}
