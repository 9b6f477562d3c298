// Elements, colours and number formats. Text enters the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

// The namespace is a name; nothing is fetched from it.
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const redraws = new Map();
const redraw = () => redraws.forEach((draw) => draw());
addEventListener("resize", redraw);
addEventListener("load", redraw); // a scroll bar may have appeared as the page filled

// Draws now, and again whenever the container's width changes, so that text keeps its size.
function drawAtEveryWidth(container, draw) {
  let width = container.clientWidth;
  draw(width);
  redraws.set(container, () => {
    if (container.clientWidth !== width) draw((width = container.clientWidth));
  });
}

const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const fixed = (number, digits) => (number === null ? "–" : number.toFixed(digits));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const extent = (numbers) => [Math.min(...numbers), Math.max(...numbers)];

const NO_VALUE_COLOR = "#c3c8d0";
const CLUSTER_COLORS = [
  "#3b75c4", "#ee8a2b", "#3f9e5a", "#d6453f", "#8e62c4", "#22b0bd", "#e377b5", "#b5ad22",
  "#8c5a44", "#66717f", "#1f3f8a", "#f2bf3a", "#8ccf6a", "#8f1d4f", "#8fbcf0", "#146b62",
  "#f4a08c", "#c3a5ea", "#5f6b14", "#c9a679",
];

// Past the list, hues a golden angle apart.
const clusterColor = (cluster) =>
  CLUSTER_COLORS[cluster] ?? `hsl(${(cluster * 137.5) % 360} 58% ${36 + 13 * (cluster % 3)}%)`;

const MATCH_RAMP = [[200, 67, 31], [232, 200, 140], [47, 109, 181]];
const DENSITY_RAMP = [[255, 255, 255], [198, 219, 239], [96, 160, 210], [28, 88, 165], [8, 24, 68]];

// The red, green and blue at `position`, from 0 to 1, along a ramp.
function along(ramp, position) {
  const at = position * (ramp.length - 1);
  const stop = Math.min(Math.floor(at), ramp.length - 2);
  return ramp[stop].map((from, i) => Math.round(from + (ramp[stop + 1][i] - from) * (at - stop)));
}

const rgb = (channels) => `rgb(${channels.join(" ")})`;
const swatch = (color) => html("span", { class: "swatch", style: `background: ${color}` });

function rampLegend(ramp, low, high) {
  const style = `background: linear-gradient(to right, ${ramp.map(rgb).join(", ")})`;
  return [low, html("span", { class: "ramp", style }), high];
}
