// A site without a room: the globe, and beside it the same directions unrolled, as they look from
// the microphones. What the globe has on its rim or its back is easy to read there.

import {
  begin,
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
import { Globe, anglesOf, ring } from "./sphere.js";

const MARGIN = { left: 38, right: 16, top: 8, bottom: 24 };
const HEAT_PIXELS = [216, 108];

export class DirectionsView {
  constructor(canvas, redraw) {
    this.canvas = canvas;
    this.globe = new Globe(canvas, redraw);
    this.picture = document.createElement("canvas");
  }

  draw(scene) {
    const { pen, width, height } = begin(this.canvas);
    const wide = width > 1.2 * height;
    const side = wide ? Math.min(0.42 * width, height) : Math.min(width, 0.62 * height);
    if (side < 100) return;
    this.pen = pen;
    this.globe.draw(
      pen,
      scene,
      wide ? [side / 2, height / 2] : [width / 2, side / 2],
      side / 2 - 28,
    );
    const [x, y] = wide ? [side, 0] : [0, side];
    const free = [width - x - MARGIN.left - MARGIN.right, height - y - MARGIN.top - MARGIN.bottom];
    const tall = Math.min(free[1], 0.62 * free[0]);
    this.drawUnrolled(scene, [
      x + MARGIN.left,
      y + MARGIN.top + (free[1] - tall) / 2,
      free[0],
      tall,
    ]);
  }

  drawUnrolled(scene, box) {
    const { pen } = this;
    const [left, top, width, height] = box;
    this.width = width;
    this.at = (azimuth, elevation) => [
      left + width * (0.5 - azimuth / 360),
      top + height * (0.5 - elevation / 180),
    ];
    this.project = (place) => this.at(...anglesOf(place));
    shape(pen, { colour: theme.floor, fill: 1 }, () => pen.rect(...box));
    this.drawGrid();
    if (scene.heat) pen.drawImage(this.paintHeat(scene.heat), ...box);
    pen.save();
    pen.beginPath();
    pen.rect(...box);
    pen.clip();
    for (const zone of styledZones(scene)) this.drawZone(...zone);
    pen.restore();
    shape(pen, { colour: theme.wall, width: 1.5 }, () => pen.rect(...box));
    for (const track of scene.tracks()) this.drawTrack(track);
  }

  drawGrid() {
    const { pen, at } = this;
    const degrees = (angle) => `${angle}°`.replace("-", "−");
    for (let azimuth = -180; azimuth <= 180; azimuth += 45) {
      const [x, y] = at(azimuth, -90);
      line(pen, { colour: theme.line }, [[x, y], at(azimuth, 90)]);
      if (azimuth % 90 === 0) label(pen, degrees(azimuth), x, y + 15);
    }
    for (const elevation of [-45, 0, 45]) {
      const [x, y] = at(180, elevation);
      line(pen, { colour: elevation ? theme.line : theme.wall }, [[x, y], at(-180, elevation)]);
      label(pen, degrees(elevation), x - 6, y, { align: 1 });
    }
  }

  paintHeat(heat) {
    const [width, height] = HEAT_PIXELS;
    return paintHeat(this.picture, width, height, (x, y) =>
      readHeat(heat, 1 - (x + 0.5) / width, 1 - (y + 0.5) / height, true),
    );
  }

  // One that goes round the back shows at both ends.
  drawZone(zone, name, style) {
    if (!zone.azimuth && !zone.elevation) return;
    const { azimuth: [from, to] = [-180, 180], elevation: [low, high] = [-90, 90] } = zone;
    for (const turn of [-360, 0, 360]) {
      const [left, top] = this.at(Math.min(to + turn, 180), high);
      const [right, bottom] = this.at(Math.max(from + turn, -180), low);
      if (right <= left) continue;
      shape(this.pen, style, () => this.pen.rect(left, top, right - left, bottom - top));
      label(this.pen, name, left + 5, top + 11, {
        shifts: LINES_BELOW,
        colour: style.colour,
        align: 0,
        room: right - left - 7,
        halo: false,
      });
    }
  }

  drawTrack(track) {
    const { source, presence } = track;
    const near = (a, b) => Math.abs(this.project(a)[0] - this.project(b)[0]) < this.width / 2;
    const trail = track.trail.map((step, i, all) => ({
      ...step,
      joined: step.joined && near(step.place, all[i - 1].place),
    }));
    drawTrail(this.pen, { source, trail }, this.project);
    if (!presence) return;
    const outline = source.cone_axis
      ? ring(source.cone_axis, source.cone_angle)
      : ring(source.direction, source.uncertainty ?? 0);
    shape(this.pen, { colour: trackColour(source.id), width: 1.5, alpha: presence }, () =>
      outline.forEach((place, i) =>
        this.pen[i && near(place, outline[i - 1]) ? "lineTo" : "moveTo"](...this.project(place)),
      ),
    );
    drawMarker(this.pen, track, this.project(source.direction));
  }
}
