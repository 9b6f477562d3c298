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
  levelColor, [`≤ ${measured(marker.steps.low)}`, `≥ ${measured(marker.steps.high)}`], "missing, or wrongly paired");

const MOST_LEGEND_ENTRIES = 200;

// A column of very many values, such as captions, gets colours for the commonest.
function columnColoring({ name, cells, values, range }) {
  if (range) {
    const shareIn = (sample) => (parseFloat(cells[sample]) - range[0]) / (range[1] - range[0]);
    return rampColoring(name, (sample) => (Number.isNaN(shareIn(sample)) ? null : shareIn(sample)), levelColor, range.map(measured), "no value");
  }
  const counts = new Map(values.map((value) => [value, 0]));
  for (const sample of mappedSamples) counts.set(cells[sample], counts.get(cells[sample]) + 1);
  const shown = [...values].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, MOST_LEGEND_ENTRIES).sort(nameOrder);
  const groups = new Map(shown.map((value, group) => [value, group]));
  return groupColoring(name, (sample) => groups.get(cells[sample]) ?? -1, (group) => clipped(shown[group] ?? "other, or none", 40));
}

function chosenColoring() {
  const [kind, index] = choice.coloring.split(" ");
  return {
    cluster: () => groupColoring("cluster", clusterOf, clusterLabel),
    label: () => groupColoring("label", labelOf, labelName),
    column: () => columnColoring(sampleColumns[index]),
    finding: findingColoring,
    match: matchColoring,
    marker: () => markerColoring(markers[index]),
  }[kind]();
}

function showColoringMenu() {
  const byCluster = d3.nest().key((marker) => marker.cluster).entries(markers.filter((marker) => marker.steps));
  const menu = fill(
    byId("coloring"), option("cluster", "Cluster"), figures.labels && option("label", "Label"),
    judgedViews.length > 0 && [option("finding", "Finding"), option("match", "Match probability")],
    sampleColumns.map(({ name }, index) => option(`column ${index}`, name)),
    byCluster.map(({ key, values }) => html(
      "optgroup", { label: `Markers of cluster ${key}` },
      values.map((marker) => option(`marker ${marker.index}`, featureInView(marker))))));
  menu.addEventListener("change", () => choose({ coloring: menu.value }));
  follow(["coloring"], () => { menu.value = choice.coloring; });
}
