// Colours that read on a light page and on a dark one.
"use strict";

const NO_VALUE_COLOR = "#9aa3b0";
const GROUP_COLORS = [
  "#3f7fd6", "#ee8a2b", "#3fa35c", "#dc4a44", "#9568d0", "#22b4c2", "#e87dbb", "#b5ad22",
  "#a0684e", "#5a5fc0", "#f2bf3a", "#8ccf6a", "#b8326e", "#8fbcf0", "#1f8577", "#f4a08c",
  "#c3a5ea", "#778424", "#c9a679", "#62d6b0",
];

// Past the list, hues a golden angle apart at changing lightness, so that none comes twice.
function groupColor(group) {
  if (group < 0) return NO_VALUE_COLOR;
  GROUP_COLORS[group] ??= d3.hsl((group * 137.508) % 360, 0.62, 0.4 + 0.3 * ((group * 0.7549) % 1)).hex();
  return GROUP_COLORS[group];
}

const FINDING_COLORS = {
  moved: "#e8891c", duplicate: "#b04fc9", wrong: "#d93636", unfamiliar: "#1fa58a",
  unsure: "#c9b75a", unjudged: NO_VALUE_COLOR, absent: "#737c8a", right: "#7fa9dd",
};

const matchColor = d3.interpolateRgbBasis([FINDING_COLORS.wrong, "#e8c88c", "#3f7fd6"]);
const levelColor = (level) => d3.interpolateViridis(0.15 + 0.82 * level);

// A density is an opacity, so that none is the colour of the page.
const DENSITY_COLOR = "#2f71cd";
const densityColor = (opacity) => String(Object.assign(d3.rgb(DENSITY_COLOR), { opacity }));

const swatch = (color) => html("span", { class: "swatch", style: `background: ${color}` });
const legendEntry = (color, text) => html("span", { class: "entry" }, swatch(color), text);

function rampLegend(color, low, high) {
  const style = `background: linear-gradient(to right, ${d3.quantize(color, 9)})`;
  return html("span", { class: "entry" }, low, html("span", { class: "ramp", style }), high);
}
