// The directions round the microphones, as a glass globe that can be turned.

import {
  circle,
  drawDot,
  drawTrail,
  label,
  line,
  paintHeat,
  readHeat,
  styledZones,
  theme,
  trackColour,
} from "./paint.js";

const DEGREE = Math.PI / 180;
const HEAT_PIXELS = 160;
const FAR_SIDE = 0.7; // How much of the heat shows through from behind.

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];
const times = (a, factor) => a.map((value) => value * factor);
const sweep = (from, to) => Array.from({ length: 49 }, (_, i) => from + ((to - from) * i) / 48);

function direction(azimuth, elevation) {
  const level = Math.cos(elevation * DEGREE);
  return [
    level * Math.cos(azimuth * DEGREE),
    level * Math.sin(azimuth * DEGREE),
    Math.sin(elevation * DEGREE),
  ];
}

export const anglesOf = ([x, y, z]) => [
  Math.atan2(y, x) / DEGREE,
  Math.atan2(z, Math.hypot(x, y)) / DEGREE,
];

// The directions that are `angle` degrees from `axis`.
export function ring(axis, angle) {
  const aside = cross(axis, Math.abs(axis[2]) < 0.9 ? [0, 0, 1] : [1, 0, 0]);
  const first = times(aside, 1 / Math.hypot(...aside));
  const second = cross(axis, first);
  return sweep(0, 360).map((turn) => {
    const local = direction(turn, 90 - angle);
    return [0, 1, 2].map((i) => dot(local, [first[i], second[i], axis[i]]));
  });
}

export class Globe {
  constructor(canvas, redraw) {
    this.picture = document.createElement("canvas");
    this.look(-65, 35);
    let last;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      last = event;
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.look(this.azimuth - 0.4 * (event.x - last.x), this.elevation + 0.4 * (event.y - last.y));
      last = event;
      redraw();
    };
  }

  // From that direction.
  look(azimuth, elevation) {
    this.azimuth = azimuth;
    this.elevation = Math.min(Math.max(elevation, -90), 90);
    this.towards = direction(azimuth, this.elevation);
    this.right = direction(azimuth + 90, 0);
    this.up = cross(this.towards, this.right);
    this.lookup = null;
  }

  draw(pen, scene, middle, radius) {
    this.pen = pen;
    this.project = (place) => [
      middle[0] + radius * dot(place, this.right),
      middle[1] - radius * dot(place, this.up),
    ];
    circle(pen, { colour: theme.floor, fill: 1 }, middle, radius);
    this.drawGrid();
    if (scene.heat)
      pen.drawImage(
        this.paintHeat(scene.heat),
        middle[0] - radius,
        middle[1] - radius,
        2 * radius,
        2 * radius,
      );
    circle(pen, { colour: theme.wall, width: 1.5 }, middle, radius);
    for (const [zone, , style] of styledZones(scene)) this.drawZone(zone, style);
    this.drawAxes();
    this.drawMicrophones(scene.site.nodes.flatMap((node) => node.mics));
    for (const track of scene.tracks()) this.drawTrack(track);
  }

  // What lies behind is fainter.
  drawCurve(style, places) {
    const behind = (i) => dot(places[i], this.towards) < 0;
    for (let start = 0, end = 1; end < places.length; end++) {
      if (behind(end) === behind(start) && end < places.length - 1) continue;
      const alpha = (style.alpha ?? 1) * (behind(start) ? 0.4 : 1);
      line(this.pen, { ...style, fill: 0, alpha }, places.slice(start, end + 1).map(this.project));
      start = end;
    }
  }

  drawGrid() {
    const style = { colour: theme.wall, alpha: 0.3 };
    for (const angle of [30, 60, 120, 150]) this.drawCurve(style, ring([0, 0, 1], angle));
    for (let azimuth = 0; azimuth < 180; azimuth += 30)
      this.drawCurve(style, ring(direction(azimuth, 0), 90));
    const horizon = ring([0, 0, 1], 90);
    line(this.pen, { colour: theme.wall, fill: 0.07, width: 0 }, horizon.map(this.project));
    this.drawCurve({ colour: theme.wall, width: 1.5 }, horizon);
  }

  drawAxes() {
    for (const [name, axis] of [
      ["+x", [1, 0, 0]],
      ["+y", [0, 1, 0]],
      ["−x", [-1, 0, 0]],
      ["−y", [0, -1, 0]],
      ["+z", [0, 0, 1]],
    ]) {
      line(
        this.pen,
        { colour: theme.wall, alpha: 0.7, dash: [2, 5] },
        [[0, 0, 0], axis].map(this.project),
      );
      label(this.pen, name, ...this.project(times(axis, 1.1)));
    }
  }

  drawMicrophones(mics) {
    const mean = [0, 1, 2].map((i) => mics.reduce((sum, mic) => sum + mic[i], 0) / mics.length);
    const offsets = mics.map((mic) => mic.map((value, i) => value - mean[i]));
    const reach = offsets.reduce((most, offset) => Math.max(most, Math.hypot(...offset)), 1e-6);
    for (const offset of offsets)
      circle(
        this.pen,
        { colour: theme.ink, fill: 1, width: 0 },
        this.project(times(offset, 0.09 / reach)),
        2.5,
      );
  }

  // For each pixel, where its near and its far direction lie in the heat.
  makeLookup() {
    const lookup = new Float32Array(4 * HEAT_PIXELS ** 2).fill(-1);
    for (let pixel = 0; pixel < HEAT_PIXELS ** 2; pixel++) {
      const across = (2 * (pixel % HEAT_PIXELS) + 1) / HEAT_PIXELS - 1;
      const above = 1 - (2 * Math.floor(pixel / HEAT_PIXELS) + 1) / HEAT_PIXELS;
      const depth = Math.sqrt(1 - across ** 2 - above ** 2);
      for (let side = 0; side < 2 && depth >= 0; side++) {
        const along = (i) =>
          across * this.right[i] + above * this.up[i] + (side ? -depth : depth) * this.towards[i];
        const [azimuth, elevation] = anglesOf([along(0), along(1), along(2)]);
        lookup[4 * pixel + 2 * side] = azimuth / 360 + 0.5;
        lookup[4 * pixel + 2 * side + 1] = elevation / 180 + 0.5;
      }
    }
    return lookup;
  }

  paintHeat(heat) {
    const lookup = (this.lookup ??= this.makeLookup());
    const read = (at) => readHeat(heat, lookup[at], lookup[at + 1], true);
    return paintHeat(this.picture, HEAT_PIXELS, HEAT_PIXELS, (x, y) => {
      const at = 4 * (y * HEAT_PIXELS + x);
      return lookup[at] < 0 ? 0 : Math.max(read(at), FAR_SIDE * read(at + 2));
    });
  }

  drawZone(zone, style) {
    if (!zone.azimuth && !zone.elevation) return;
    const { azimuth: [from, to] = [-180, 180], elevation: [low, high] = [-90, 90] } = zone;
    for (const elevation of [low, high])
      this.drawCurve(
        style,
        sweep(from, to).map((azimuth) => direction(azimuth, elevation)),
      );
    for (const azimuth of to - from < 360 ? [from, to] : [])
      this.drawCurve(
        style,
        sweep(low, high).map((elevation) => direction(azimuth, elevation)),
      );
  }

  drawTrack(track) {
    const { source, presence } = track;
    const place = source.direction;
    const style = { colour: trackColour(source.id), width: 1.5, alpha: presence };
    drawTrail(this.pen, track, this.project);
    if (!presence) return;
    if (source.cone_axis)
      this.drawCurve({ ...style, width: 2.5 }, ring(source.cone_axis, source.cone_angle));
    else if (source.uncertainty)
      line(this.pen, { ...style, fill: 0.2 }, ring(place, source.uncertainty).map(this.project));
    line(this.pen, { ...style, width: 2 }, [[0, 0, 0], place].map(this.project));
    line(
      this.pen,
      { ...style, width: 1, dash: [3, 4] },
      [[0, 0, 0], [place[0], place[1], 0], place].map(this.project),
    );
    drawDot(this.pen, track, this.project(place), dot(place, this.towards) < 0);
  }
}
