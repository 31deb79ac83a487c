// The last minute: a few lanes that the tracks share, and a lane for each zone.

import { begin, label, line, shape, theme, trackColour } from "./paint.js";
import { HISTORY_SECONDS, titleOf } from "./scene.js";

const LANE = 18;
const TRACK_LANES = 3;
const MOST_ZONES = 6;
const PAUSE_SECONDS = 0.3; // A shorter one is not shown.

function extend(spans, time) {
  const last = spans.at(-1);
  if (last && time - last[1] < PAUSE_SECONDS) last[1] = time;
  else spans.push([time, time]);
}

function gather(scene) {
  const tracks = new Map();
  const zones = new Map(scene.site.zones.map(({ name }) => [name, []]));
  for (const [time, source] of scene.heard(HISTORY_SECONDS)) {
    const spans = tracks.get(source.id)?.spans ?? [];
    tracks.set(source.id, { source, spans });
    extend(spans, time);
    for (const name of source.zones ?? []) extend(zones.get(name), time);
  }
  // Of too many zones, those that have had a sound.
  const rows = [...zones];
  if (rows.length > MOST_ZONES) rows.sort((a, b) => !a[1].length - !b[1].length);
  return [tracks, rows.slice(0, MOST_ZONES)];
}

export class Timeline {
  constructor(canvas) {
    this.canvas = canvas;
    this.lanes = new Map(); // By id. A track keeps its lane for as long as it is in view.
  }

  // A new track takes the lane that has been free the longest.
  assignLanes(tracks) {
    const lanes = new Map();
    const ends = Array(TRACK_LANES).fill(-Infinity);
    for (const [id, { spans }] of tracks) {
      const lane = this.lanes.get(id) ?? ends.indexOf(Math.min(...ends));
      ends[lane] = Math.max(ends[lane], spans.at(-1)[1]);
      lanes.set(id, lane);
    }
    this.lanes = lanes;
  }

  draw(scene) {
    const [tracks, zones] = gather(scene);
    this.assignLanes(tracks);
    const bottom = (TRACK_LANES + zones.length) * LANE + 6;
    this.canvas.style.height = `${bottom + 20}px`;
    const { pen, width } = begin(this.canvas);
    const left = Math.min(96, width / 5);
    const toX = (time) => width - 2 - ((scene.now - time) / HISTORY_SECONDS) * (width - 2 - left);
    const toY = (lane) => (lane + 0.5) * LANE + (lane < TRACK_LANES ? 0 : 6);
    const bar = (colour, lane, [from, to]) =>
      shape(pen, { colour, fill: 1 }, () =>
        pen.rect(toX(from), toY(lane) - 6, toX(to) - toX(from), 12),
      );
    const name = (text, lane) => label(pen, text, 0, toY(lane), { align: 0, room: left - 8 });

    for (let lane = 0; lane < TRACK_LANES + zones.length; lane++)
      bar(theme.floor, lane, [scene.now - HISTORY_SECONDS, scene.now]);
    for (let ago = 0; ago <= HISTORY_SECONDS; ago += width < 500 ? 20 : 10) {
      const x = toX(scene.now - ago);
      line(pen, { colour: theme.line }, [
        [x, 0],
        [x, bottom],
      ]);
      label(pen, ago ? `−${ago} s` : "now", x, bottom + 12);
    }
    name("Sounds", 0);
    for (const [id, { source, spans }] of tracks) {
      const lane = this.lanes.get(id);
      for (const span of spans) bar(trackColour(id), lane, span);
      const [from, to] = spans.reduce((a, b) => (b[1] - b[0] > a[1] - a[0] ? b : a)).map(toX);
      if (to - from > 32)
        label(
          pen,
          to - from > 8 * titleOf(source).length ? titleOf(source) : `#${id}`,
          from + 4,
          toY(lane) + 0.5,
          {
            colour: theme.card,
            align: 0,
            room: to - from - 6,
            halo: false,
          },
        );
    }
    zones.forEach(([zone, spans], i) => {
      name(zone, TRACK_LANES + i);
      for (const span of spans) bar(theme.zone, TRACK_LANES + i, span);
    });
  }
}
