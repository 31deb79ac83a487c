// What the page knows: the site, the last minute of frames, the heat and the status.

export const HISTORY_SECONDS = 60;
const TRAIL_SECONDS = 8;
const GAP_SECONDS = 0.6; // A longer silence breaks a trail.
const LINGER_SECONDS = 1.5; // A source stays in view this long, so that it does not blink.
const ZONE_SECONDS = 3; // As the sensors in MQTT.
const MISSED_STATUSES = 10; // They come once a second.
const FEW_MISSED = 30; // In that time; a restart of the node costs fewer.
const MOST_FRAMES = 8000;

export const placeOf = (source) => source.position ?? source.direction;
export const titleOf = (source) =>
  source.class ? `${source.class.replaceAll("_", " ")} #${source.id}` : `Sound #${source.id}`;

export class Scene {
  constructor(site) {
    this.site = site;
    this.frames = [];
    this.only = ""; // The class to show, or all.
    this.heat = null;
    this.status = null;
    this.missed = []; // For each status of late, each node's count of steps that did not count.
    this.connected = false;
  }

  get now() {
    return this.frames.at(-1)?.time ?? 0;
  }

  addFrame(frame) {
    if (frame.time < this.now) this.frames = [];
    this.frames.push(frame);
    while (this.frames[0].time < frame.time - HISTORY_SECONDS || this.frames.length > MOST_FRAMES)
      this.frames.shift();
  }

  addStatus(status) {
    if (!this.connected) this.missed = [];
    this.missed = [
      ...this.missed.slice(-MISSED_STATUSES),
      status.nodes.map((node) => node.lost + node.late),
    ];
    this.status = status;
    this.connected = true;
  }

  // Each picture comes scaled to its own peak. It is shown against the strongest of late, and more
  // faintly while no source is found, so that the noise of a quiet room does not light up.
  addHeat({ columns, rows, contrast, cells }) {
    this.heat ??= { columns, rows, values: new Float32Array(cells.length), strongest: 0 };
    const { heat } = this;
    heat.strongest = Math.max(contrast, heat.strongest * 0.995);
    const strength =
      Math.min(1, (1.4 * contrast) / heat.strongest || 0) *
      (this.frames.at(-1)?.sources.length ? 1 : 0.35);
    for (let i = 0; i < cells.length; i++) {
      const value = strength * ((cells.charCodeAt(i) - 35) / 55) ** 2;
      heat.values[i] += (value - heat.values[i]) * (value > heat.values[i] ? 0.6 : 0.25);
    }
  }

  // Each source of the last `seconds` as [time, source], oldest first.
  *heard(seconds) {
    for (const { time, sources } of this.frames)
      if (time >= this.now - seconds)
        for (const source of sources)
          if (!this.only || source.class === this.only) yield [time, source];
  }

  // By id. A step of a trail has `joined` where it goes on from the one before.
  tracks() {
    const tracks = new Map();
    for (const [time, source] of this.connected ? this.heard(TRAIL_SECONDS) : []) {
      const { trail = [], time: before = -Infinity } = tracks.get(source.id) ?? {};
      const age = this.now - time;
      trail.push({
        place: placeOf(source),
        strength: 1 - age / TRAIL_SECONDS,
        joined: time - before < GAP_SECONDS,
      });
      tracks.set(source.id, {
        source,
        time,
        trail,
        presence: Math.max(0, 1 - age / LINGER_SECONDS),
      });
    }
    return [...tracks.values()].sort((a, b) => a.source.id - b.source.id);
  }

  activeZones() {
    const heard = this.connected ? [...this.heard(ZONE_SECONDS)] : [];
    return new Set(heard.flatMap(([, source]) => source.zones ?? []));
  }

  // [good, warn or bad; the reason].
  health(index) {
    const node = this.status?.nodes[index];
    if (!node?.connected) return ["bad", node?.joins ? "Connection lost" : "Not connected"];
    if (this.status.mode === "files") return ["good", "Reading its file"];
    if (!node.mics.length) return ["warn", "No audio"];
    const faults = node.mics.flatMap(({ health }, i) =>
      health === "good" ? [] : `${i} ${health}`,
    );
    if (faults.length) return ["warn", `Microphone ${faults.join(", ")}`];
    if (node.doubted) return ["warn", "Disagrees with the others: check its pose"];
    const missed = this.missed.at(-1)[index] - this.missed[0][index];
    if (missed > FEW_MISSED) return ["warn", `Steps missed just now: ${missed}`];
    return [
      "good",
      `Ping ${(1000 * node.round_trip).toFixed(1)} ms · CPU ${(100 * node.cpu).toFixed(1)}%`,
    ];
  }
}
