// The list of clusters, and the card of one.
"use strict";

const markersOf = (cluster) => markers.filter((marker) => choice.level === 0 && marker.cluster === cluster);

function stabilityCell(cluster) {
  const stability = stabilityOf(cluster);
  if (stability === null) return html("span", {}, "–");
  return html("span", { class: stability < UNSTABLE_BELOW ? "alarm" : "" }, stability.toFixed(2));
}

// Radio buttons, so that the list is one stop for Tab and the arrow keys walk it.
function showClusterList() {
  const line = (cluster, description, ...cells) => html(
    "label", { class: "cluster-line" },
    html("input", {
      type: "radio", name: "cluster", value: cluster ?? "", "aria-label": description,
      change: () => choose({ cluster, sample: null }),
    }), cells);
  const list = byId("cluster-list");
  follow(["level", "clusterNames"], () => {
    const largest = Math.max(1, d3.max(clusterSizes()));
    fill(list, line(null, "All clusters", html("span", {}, "All"), html("span"), html("span", {}, whole(d3.sum(clusterSizes())))),
         clusterSizes().map((size, cluster) => line(
           cluster, `${clusterTitle(cluster)}, ${counted(size, "sample")}`, html("span", {}, clusterTag(cluster)),
           shareBar(size / largest, groupColor(cluster)), html("span", {}, whole(size)), stabilityCell(cluster))));
  });

  follow(["cluster", "level", "clusterNames"], () => {
    const radio = list.querySelector(`[value="${choice.cluster ?? ""}"]`);
    const { offsetTop, offsetHeight } = radio.parentNode;
    radio.checked = true;
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
  });
}

function markerTable(own, view) {
  const number = (tag, text) => html(tag, { class: "number" }, text);
  const name = (marker) => (marker.steps
    ? button({ class: "link", click: () => choose({ coloring: `marker ${marker.index}` }) }, named(featureName(marker)))
    : named(featureName(marker)));
  return own.length > 0 && html(
    "table", { class: "markers" },
    html("tr", {}, html("th", {}, named(viewName(view))), ["effect", "inside", "outside"].map((text) => number("th", text))),
    own.map((marker) => html(
      "tr", {}, html("td", {}, name(marker)), number("td", marker.effect?.toFixed(1) ?? "–"),
      number("td", measured(marker.inside)), number("td", measured(marker.outside)))));
}

function commonestLabel(cluster) {
  const { clusters, counts } = figures.labels.confusion;
  const column = counts.map((line) => line[clusters.indexOf(cluster)] ?? 0);
  const label = d3.scan(column, d3.descending);
  return column[label] > 0 && definition("Commonest label", named(labelName(label)), ` (${whole(column[label])})`);
}

function clusterCard(cluster) {
  const [size, stability, own] = [clusterSizes()[cluster], stabilityOf(cluster), markersOf(cluster)];
  const members = d3.range(ids.length).filter((sample) => clusterOf(sample) === cluster)
    .sort((a, b) => confidenceOf(b) - confidenceOf(a));
  return [
    cardHead([swatch(groupColor(cluster)), `Cluster ${cluster}`], { cluster: null }),
    clusterNamer(cluster),
    html("dl", { class: "facts" },
         definition("Size", `${counted(size, "sample")} (${percent(size / summary.rows)})`),
         definition("Stability, from 0 to 1",
                    stability === null ? "not measured" : `${stability.toFixed(2)}, ${stabilityWord(stability)}`),
         figures.labels && choice.level === 0 && commonestLabel(cluster)),
    own.length > 0 && [
      html("h4", {}, "Markers"),
      summary.views.map((_, view) => markerTable(own.filter((marker) => marker.view === view), view)),
      note("The effect is the mean inside less the mean outside, in standard deviations. ",
           "Choose a name to colour the map by it.")],
    html("div", { class: "members" }, html("h4", {}, "Members, the most typical first"), pagedList(members, 10, sampleLine),
         members.length < size && note(`This page holds ${whole(members.length)} of the ${whole(size)}.`))];
}

function leadingMarkers(cluster) {
  const strongest = markersOf(cluster).sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect));
  const haveNames = strongest.every(({ feature }) => typeof feature === "string");
  return strongest.slice(0, haveNames ? 3 : 1).map((marker) =>
    `${marker.effect < 0 ? "low " : ""}${haveNames ? marker.feature : featureInView(marker)}`).join(", ");
}

// Shown while nothing is chosen.
function overviewCard() {
  if (markers.length === 0 || choice.level > 0)
    return note(clusterCount > 0 ? "Choose a cluster or a sample, or type a name, to see what is known about it."
                                 : "Type a name to see what is known about that sample.");
  return [
    html("h3", {}, "Leading markers"),
    pagedList(d3.range(clusterCount), 20, (cluster) =>
      [clusterLink(cluster), html("span", { class: "note leading" }, leadingMarkers(cluster))])];
}
