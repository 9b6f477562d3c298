// The ways to colour the map. Each is {name, color, legend}, and may have:
//   front(sample)  higher is drawn later, so that a rare finding is not buried
//   tags           {groupOf, text}: what to write on the map instead of the clusters' numbers
"use strict";

const mappedSamples = d3.range(mappedCount);
const valuesOnMap = (valueOf) => [...new Set(mappedSamples.map(valueOf))];

const groupColoring = (name, groupOf, groupName) => ({
  name,
  color: (sample) => groupColor(groupOf(sample)),
  legend: () => valuesOnMap(groupOf).sort((a, b) => (a < 0) - (b < 0) || a - b)
    .map((group) => legendEntry(groupColor(group), named(groupName(group)))),
  tags: { groupOf, text: (group) => clipped(groupName(group), 14) },
});

const findingColoring = () => ({
  name: laterViews.length > 1 ? "finding, the gravest of a sample's pairs" : "finding",
  color: (sample) => FINDING_COLORS[gravestFinding(sample)],
  front: (sample) => Number(gravestFinding(sample) !== "right"),
  legend: () => Object.keys(FINDING_WORDS).filter(Set.prototype.has, new Set(valuesOnMap(gravestFinding)))
    .map((finding) => legendEntry(FINDING_COLORS[finding], findingName(finding))),
});

// `valueOf` gives 0 to 1, or null.
const rampColoring = (name, valueOf, ramp, ends, noValue) => ({
  name,
  color: (sample) => (valueOf(sample) === null ? NO_VALUE_COLOR : ramp(valueOf(sample))),
  front: (sample) => Number(valueOf(sample) !== null),
  legend: () => [rampLegend(ramp, ...ends), valuesOnMap(valueOf).includes(null) && legendEntry(NO_VALUE_COLOR, noValue)],
});

const matchColoring = () => rampColoring(
  laterViews.length > 1 ? "the chance that the pair is right, the lowest of a sample's" : "the chance that the pair is right",
  (sample) => d3.min(laterViews, (view) => matchOf(sample, view)) ?? null, matchColor, ["0", "1"], "no pair");

// A wrongly paired row is another sample's, so its value would mislead.
const isStrayRow = (sample, view) =>
  (faultOf(sample) >= 0 ? view === faultOf(sample) : view > 0 && isSuspect(sample, view));

const markerColoring = (marker) => rampColoring(
  featureInView(marker),
  (sample) => (isStrayRow(sample, marker.view) ? null : levelOf(marker, sample)),
  levelColor, [`≤ ${measured(marker.levels.low)}`, `≥ ${measured(marker.levels.high)}`], "missing, or wrongly paired");

function chosenColoring() {
  const [kind, index] = choice.coloring.split(" ");
  return {
    cluster: () => groupColoring("cluster", clusterOf, String),
    label: () => groupColoring("label", labelOf, labelName),
    finding: findingColoring,
    match: matchColoring,
    marker: () => markerColoring(markers[index]),
  }[kind]();
}

function showColoringMenu() {
  const byCluster = d3.nest().key((marker) => marker.cluster).entries(markers.filter((marker) => marker.levels));
  const menu = fill(
    byId("coloring"), option("cluster", "Cluster"), figures.labels && option("label", "Label"),
    judgedViews.length > 0 && [option("finding", "Finding"), option("match", "Match probability")],
    byCluster.map(({ key, values }) => html(
      "optgroup", { label: `Markers of cluster ${key}` },
      values.map((marker) => option(`marker ${marker.index}`, featureInView(marker))))));
  menu.addEventListener("change", () => choose({ coloring: menu.value }));
  follow(["coloring"], () => { menu.value = choice.coloring; });
}
