// The map of the embedding, on a canvas, with a tip for the point under the pointer.
"use strict";

const MOST_NUMBERED_CLUSTERS = 40;
const HOVER_REACH = 14;

const MAP_COLORINGS = {
  "Cluster": (point) => clusterColor(point.cluster),
  "Match probability": (point) =>
    point.match === null ? NO_VALUE_COLOR : rgb(along(MATCH_RAMP, point.match)),
};

// Gives each point its place on the canvas, as `left` and `top`.
function placePoints(points, width, height) {
  const x = scale(padded(extent(points.map((point) => point.x)), 0.04), 0, width);
  const y = scale(padded(extent(points.map((point) => point.y)), 0.05), height, 0);
  for (const point of points) Object.assign(point, { left: x(point.x), top: y(point.y) });
}

const distance = (a, b) => Math.hypot(a.left - b.left, a.top - b.top);
const best = (items, score) =>
  items.map((item) => [score(item), item]).reduce((a, b) => (b[0] > a[0] ? b : a))[1];

function disc(pen, { left, top }, radius, color) {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(left, top, radius, 0, 2 * Math.PI);
  pen.fill();
}

// A cluster may lie in pieces, so its number goes where its points are densest.
function numberClusters(pen, points, clusters) {
  Object.assign(pen, {
    font: `600 11px ${getComputedStyle(document.body).fontFamily}`,
    textAlign: "center", textBaseline: "middle", lineWidth: 1.5, globalAlpha: 1,
  });
  for (let cluster = 0; cluster < clusters; cluster++) {
    const members = points.filter((point) => point.cluster === cluster);
    if (members.length === 0) continue;
    const some = members.filter((_, i) => i % Math.ceil(members.length / 200) === 0);
    const spot = best(some, (a) => sum(some.map((b) => Math.exp(-distance(a, b) / 30))));
    pen.strokeStyle = clusterColor(cluster);
    disc(pen, spot, 9, "#fff");
    pen.stroke();
    pen.fillStyle = "#1c2330";
    pen.fillText(cluster, spot.left, spot.top + 0.5);
  }
}

function paintMap(canvas, points, clusters, coloring) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const density = Math.max(devicePixelRatio, 2);
  Object.assign(canvas, { width: width * density, height: height * density });
  placePoints(points, width, height);
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  pen.globalAlpha = 0.8;
  const radius = Math.min(4, Math.max(1.3, width / 5 / Math.sqrt(points.length)));
  for (const point of points) disc(pen, point, radius, MAP_COLORINGS[coloring](point));
  if (clusters <= MOST_NUMBERED_CLUSTERS) numberClusters(pen, points, clusters);
}

function showTip(canvas, point) {
  const [tip, ring] = [byId("map-tip"), byId("map-ring")];
  tip.hidden = ring.hidden = !point;
  if (!point) return;
  const match = point.match === null ? "no pair" : `match probability ${point.match.toFixed(2)}`;
  tip.replaceChildren(html("strong", {}, point.id), `cluster ${point.cluster}, ${match}`);
  const left = Math.min(point.left - tip.offsetWidth / 2, canvas.clientWidth - tip.offsetWidth);
  const above = point.top - tip.offsetHeight - 10;
  tip.style.left = `${Math.max(left, 0)}px`;
  tip.style.top = `${above < 0 ? point.top + 10 : above}px`;
  Object.assign(ring.style, { left: `${point.left}px`, top: `${point.top}px` });
}

function followPointer(canvas, points) {
  const follow = (event) => {
    const pointer = { left: event.offsetX, top: event.offsetY };
    const nearest = best(points, (point) => -distance(point, pointer));
    showTip(canvas, distance(nearest, pointer) <= HOVER_REACH ? nearest : null);
  };
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("pointerdown", follow);
  canvas.addEventListener("mouseleave", () => showTip(canvas, null));
}

function drawMap(points, clusters) {
  const canvas = byId("map").querySelector("canvas");
  const legend = byId("map-legend");
  legend.append(...rampLegend(MATCH_RAMP, "0, wrong", "1, right"));
  if (points.some((point) => point.match === null)) legend.append(swatch(NO_VALUE_COLOR), "no pair");

  let coloring = "Cluster";
  const buttons = Object.keys(MAP_COLORINGS).map((name) => html("button", { type: "button" }, name));
  const paint = () => {
    for (const button of buttons) button.setAttribute("aria-pressed", button.textContent === coloring);
    legend.hidden = coloring === "Cluster";
    paintMap(canvas, points, clusters, coloring);
  };
  for (const button of buttons)
    button.addEventListener("click", () => {
      coloring = button.textContent;
      paint();
    });
  byId("map-switch").append(...buttons);
  drawAtEveryWidth(canvas, paint);
  followPointer(canvas, points);
}
