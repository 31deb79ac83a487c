// Joins the feed to the scene, and the scene to what is on the screen.

import { DirectionsView } from "./directions.js";
import { Feed } from "./feed.js";
import { paintHeat, readTheme } from "./paint.js";
import { count, element, setText, showNodes, showSounds } from "./panels.js";
import { RoomView } from "./room.js";
import { Scene } from "./scene.js";
import { Timeline } from "./timeline.js";

const main = document.querySelector("main");
const timeline = new Timeline(element("timeline"));
let scene, view, drawing;

function redraw() {
  drawing ||= requestAnimationFrame(() => {
    drawing = 0;
    if (!scene) return;
    timeline.draw(scene);
    view.draw(scene);
    showSounds(scene);
    element("scale").hidden = !scene.heat;
  });
}

function applyTheme() {
  readTheme();
  paintHeat(element("scale").firstElementChild, 64, 1, (x) => x / 63);
  redraw();
}

function showState(tone, text) {
  element("state").dataset.tone = tone;
  setText(element("state"), text);
}

function showSite(site) {
  const { name, room, nodes, classes } = site;
  const map = element("map");
  scene = new Scene(site);
  view = room ? new RoomView(map) : new DirectionsView(map, redraw);
  map.className = room ? "" : "sphere";
  map.style.setProperty("--shape", room ? Math.min(room[0] / room[1], 2) : 0.72);
  document.title = name ? `${name} · Earshot` : "Earshot";
  setText(element("name"), name || "Earshot");
  setText(
    element("about"),
    `${room ? `${room.join(" × ")} m` : "Directions"} · ${count(nodes.length, "node")}`,
  );
  setText(element("view-title"), room ? "From above" : "All round");
  element("zones-card").hidden = !site.zones.length;
  element("only").hidden = !classes.length;
  element("only").replaceChildren(
    new Option("All classes", ""),
    ...classes.map((word) => new Option(`Only ${word.replaceAll("_", " ")}`, word)),
  );
}

function showLogin(shown) {
  element("login").hidden = !shown;
  main.hidden = shown;
}

const feed = new Feed({
  site(site) {
    if (JSON.stringify(site) !== JSON.stringify(scene?.site)) showSite(site);
    showLogin(false);
    redraw();
  },
  frame(frame) {
    scene.addFrame(frame);
    redraw();
  },
  heat: (heat) => scene.addHeat(heat),
  status(status) {
    scene.addStatus(status);
    main.classList.remove("stale");
    if (!status.nodes.some((node) => node.connected)) showState("warn", "Waiting for nodes");
    else showState("good", status.mode === "files" ? "Reading files" : "Live");
    setText(element("clock"), new Date(1000 * status.time).toLocaleTimeString());
    showNodes(scene);
    redraw();
  },
  lost(httpStatus) {
    if (scene) Object.assign(scene, { heat: null, connected: false });
    main.classList.add("stale");
    showState("bad", httpStatus === 503 ? "Too many viewers" : "Reconnecting");
    redraw();
  },
  locked(hadToken) {
    showState("warn", "Locked");
    showLogin(true);
    setText(element("refusal"), hadToken ? "The aggregator does not accept that token." : "");
    element("token").focus();
  },
});

element("login").onsubmit = (event) => {
  event.preventDefault();
  feed.unlock(element("token").value);
  element("token").value = "";
};
element("only").onchange = (event) => {
  scene.only = event.target.value;
  redraw();
};
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);
window.addEventListener("resize", redraw);
applyTheme();
