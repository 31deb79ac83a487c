// The room from above: x to the right, y up.

import {
  begin,
  circle,
  drawMarker,
  drawTrail,
  label,
  line,
  LINES_BELOW,
  paintHeat,
  readHeat,
  shape,
  styledZones,
  theme,
  trackColour,
} from "./paint.js";
import { placeOf } from "./scene.js";

const MARGIN = { left: 34, right: 14, top: 14, bottom: 26 };
const HEAT_PIXELS = 200; // Along the longer wall.
const MOST_NAMED_NODES = 24;

export class RoomView {
  constructor(canvas) {
    this.canvas = canvas;
    this.picture = document.createElement("canvas");
  }

  draw(scene) {
    const { pen, width, height } = begin(this.canvas);
    this.pen = pen;
    this.size = scene.site.room;
    const [sizeX, sizeY] = this.size;
    const free = [width - MARGIN.left - MARGIN.right, height - MARGIN.top - MARGIN.bottom];
    const scale = (this.scale = Math.min(free[0] / sizeX, free[1] / sizeY));
    if (!(scale > 0)) return;
    const left = MARGIN.left + (free[0] - scale * sizeX) / 2;
    const top = MARGIN.top + (free[1] - scale * sizeY) / 2;
    const walls = [left, top, scale * sizeX, scale * sizeY];
    this.project = ([x, y]) => [left + scale * x, top + scale * (sizeY - y)];

    shape(pen, { colour: theme.floor, fill: 1 }, () => pen.rect(...walls));
    this.drawGrid();
    const zones = styledZones(scene).filter(([zone]) => zone.x || zone.y); // Others repeat the walls.
    for (const [zone, , style] of zones)
      shape(pen, { ...style, width: 0 }, () => pen.rect(...this.box(zone)));
    if (scene.heat) pen.drawImage(this.paintHeat(scene.heat), ...walls);
    for (const zone of zones) this.drawZone(...zone);
    shape(pen, { colour: theme.wall, width: 2 }, () => pen.rect(...walls));
    scene.site.nodes.forEach((node, index) => this.drawNode(scene, node, index));
    for (const track of scene.tracks()) this.drawTrack(track);
  }

  drawGrid() {
    const { pen, project, size } = this;
    const step =
      [0.5, 1, 2, 5, 10, 20].find((metres) => metres * this.scale >= (metres < 1 ? 110 : 36)) ?? 50;
    for (let x = 0; x <= size[0]; x += step) {
      const foot = project([x, 0]);
      line(pen, { colour: theme.line }, [foot, project([x, size[1]])]);
      label(pen, x + step > size[0] ? `${x} m` : `${x}`, foot[0], foot[1] + 16);
    }
    for (let y = step; y <= size[1]; y += step) {
      const foot = project([0, y]);
      line(pen, { colour: theme.line }, [foot, project([size[0], y])]);
      label(pen, `${y}`, foot[0] - 10, foot[1], { align: 1 });
    }
  }

  paintHeat(heat) {
    const longer = Math.max(this.size[0], this.size[1]);
    const [width, height] = this.size.map((side) => Math.ceil((HEAT_PIXELS * side) / longer));
    return paintHeat(this.picture, width, height, (x, y) =>
      readHeat(heat, (x + 0.5) / width, 1 - (y + 0.5) / height),
    );
  }

  // Left, top, width and height in pixels.
  box(zone) {
    const [x, y] = [zone.x, zone.y].map((span, axis) =>
      (span ?? [0, Infinity]).map((end) => Math.min(Math.max(end, 0), this.size[axis])),
    );
    return [...this.project([x[0], y[1]]), ...[x, y].map(([from, to]) => (to - from) * this.scale)];
  }

  drawZone(zone, name, style) {
    const [left, top, width, height] = this.box(zone);
    shape(this.pen, { ...style, fill: 0 }, () => this.pen.rect(left, top, width, height));
    label(this.pen, name, left + 7, top + 12, {
      shifts: LINES_BELOW,
      colour: style.colour,
      align: 0,
      room: width - 10,
      halo: false,
    });
  }

  drawNode(scene, node, index) {
    const { pen } = this;
    const colour = { good: theme.ink, warn: theme.warn, bad: theme.bad }[scene.health(index)[0]];
    const mics = node.mics.map(this.project);
    const middle = [0, 1].map(
      (axis) => mics.reduce((sum, mic) => sum + mic[axis], 0) / mics.length,
    );
    const spread = mics.some(
      ([x, y]) => Math.hypot(x - middle[0], y - middle[1]) > 0.25 * this.scale,
    );
    const [x, y] = spread ? mics[0] : middle;
    const named = scene.site.nodes.length <= MOST_NAMED_NODES;
    for (const at of spread ? mics : [middle]) {
      circle(pen, { colour: theme.card, fill: 1, width: 0 }, at, named ? 7 : 4);
      if (named) circle(pen, { colour, width: 1.5 }, at, 7);
      circle(pen, { colour, fill: 1, width: 0 }, at, 3);
    }
    // Beside the node, on the side where the room is.
    const leftwards = x > this.project([0.75 * this.size[0], 0])[0];
    if (named)
      label(pen, node.name, x + (leftwards ? -12 : 12), y, {
        shifts: [],
        colour,
        align: leftwards ? 1 : 0,
        room: Math.max(60, (this.size[0] * this.scale) / 5),
      });
  }

  drawTrack(track) {
    const { source, presence } = track;
    const at = this.project(placeOf(source));
    drawTrail(this.pen, track, this.project);
    if (!presence) return;
    const style = { colour: trackColour(source.id), fill: 0.2, width: 1.5, alpha: 0.8 * presence };
    if (source.uncertainty) circle(this.pen, style, at, source.uncertainty * this.scale);
    drawMarker(this.pen, track, at);
  }
}
