// The level of the tree, the reader's names for its clusters, and the export of their members.
/* global button, byId, choice, choose, clusterOf, clusterSizes, counted, d3, downloadTable, fill, html, ids, levels,
   option, recall, remember, summary */
/* exported clusterLabel, clusterNamer, clusterTitle, showTreeControls */
"use strict";

const nameKey = (cluster) => `${clusterSizes().length} ${cluster}`;
const givenName = (cluster) => choice.clusterNames[nameKey(cluster)] || "";
const clusterLabel = (cluster) => (cluster < 0 ? "none" : givenName(cluster) || String(cluster));
const clusterTitle = (cluster) => `Cluster ${cluster}${givenName(cluster) && `: ${givenName(cluster)}`}`;
choice.clusterNames = recall("names");

// `cluster` is null for all.
function downloadMembers(cluster) {
  const members = d3.range(ids.length).filter((sample) => cluster === null || clusterOf(sample) === cluster);
  const part = ids.length < summary.rows ? "some_" : "";
  downloadTable(`${part}members${cluster === null ? "" : `_${cluster}`}.csv`, [
    ["id", "cluster", "name"], ...members.map((sample) => [ids[sample], clusterOf(sample), givenName(clusterOf(sample))])]);
}

function clusterNamer(cluster) {
  const rename = ({ target }) => {
    choose({ clusterNames: { ...choice.clusterNames, [nameKey(cluster)]: target.value.trim() } });
    remember("names", choice.clusterNames);
  };
  return html(
    "div", { class: "bar control" },
    html("input", { type: "text", id: "cluster-name", value: givenName(cluster), placeholder: "Name it", "aria-label": "Name", input: rename }),
    button({ id: "export-cluster", click: () => downloadMembers(cluster) }, "Export members"));
}

function showTreeControls() {
  const rising = d3.range(levels.length).sort((a, b) => levels[a].sizes.length - levels[b].sizes.length);
  const menu = fill(byId("level"), rising.map((level) =>
    option(level, `${counted(levels[level].sizes.length, "cluster")}${level === 0 ? ", as fitted" : ""}`)));
  menu.value = 0;
  menu.hidden = levels.length < 2;
  menu.addEventListener("change", () => choose({
    level: Number(menu.value), cluster: null, coloring: choice.coloring.startsWith("marker") ? "cluster" : choice.coloring,
  }));
  if (ids.length < summary.rows) fill(byId("export-all"), "Export this page's samples");
  byId("export-all").addEventListener("click", () => downloadMembers(null));
}
