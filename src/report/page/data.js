// Reads the page's data. `summary` is summary.json, and `figures` is from report.c.
//
// A sample is an index into the columns of figures.samples. The first `mappedCount` are on the map.
// Shares are whole thousandths, and -1 is no value.
"use strict";

const { summary, figures } = JSON.parse(byId("data").textContent);

const ids = figures.samples.id;
const clusterCount = summary.clusters ?? 0;
const mappedCount = figures.map ? figures.map.places.length / 2 : 0;
const laterViews = d3.range(1, summary.views.length);

const shareOf = (thousandths) => (thousandths < 0 ? null : thousandths / 1000);
const isMatch = summary.command === "match";

// The cuts of the tree, each with its `sizes` and a `cluster` for each sample. The first is the fit's.
const levels = [{ sizes: summary.cluster_sizes ?? [], cluster: figures.samples.cluster }, ...figures.samples.levels];
const clusterOf = (sample) => levels[choice.level].cluster[sample] ?? -1;
const clusterSizes = () => levels[choice.level].sizes;
const unfamiliarSamples = new Set(figures.samples.unfamiliar);
const lacks = (view, sample) => (figures.samples.lacking[sample] >> view) % 2 === 1;
const confidenceOf = (sample) => shareOf(figures.samples.confidence[sample]);
const faultOf = (sample) => figures.samples.at_fault[sample] ?? -1;

// An index into figures.labels.names, NO_LABEL or RARE_LABEL.
const [NO_LABEL, RARE_LABEL] = [-1, -2];
const labelOf = (sample) => figures.labels.of_sample[sample];

// Samples on the map, nearest first.
function neighborsOf(sample) {
  if (clusterOf(sample) < 0) return [];
  const count = figures.map.neighbors.length / ids.length;
  return figures.map.neighbors.slice(sample * count, (sample + 1) * count).filter((n) => n >= 0);
}

// In the order of corregen_finding.
const FINDINGS = ["right", "moved", "duplicate", "wrong", "unfamiliar", "unsure", "absent"];
const ACCUSATIONS = ["moved", "duplicate", "wrong"];

const isJudged = (view) =>
  (isMatch ? summary.link[view] === "rows" : summary.audited_pairs[view] > 0 && summary.link[view] !== "none");
const judgedViews = laterViews.filter(isJudged);

// An audit that found no link accuses nobody and clears nobody.
function findingOf(sample, view) {
  const finding = FINDINGS[figures.samples.pairs[view].finding[sample]];
  return isJudged(view) || finding === "absent" ? finding : "unjudged";
}

const isSuspect = (sample, view) => ACCUSATIONS.includes(findingOf(sample, view));
const matchOf = (sample, view) =>
  isJudged(view) ? shareOf(figures.samples.pairs[view].match[sample]) : null;

// A sample with its id, batch and notes, among figures.samples or figures.suspects.others.
const entryOf = (columns, index) => (index < 0 ? null : { id: columns.id[index], columns, index });

// In the order of corregen_cause.
const CAUSES = ["", "swap", "cycle", "slip", "copy", "mixture", "placeholder"];

const suspects = figures.suspects.pairs.filter(([, view]) => isJudged(view)).map(
  ([sample, view, row, cause, partner, sureness, related, rival, rivalSureness, group]) => ({
    sample, view, row, group, id: ids[sample], cause: CAUSES[cause], finding: findingOf(sample, view),
    partner: entryOf(figures.suspects.others, partner), sureness: shareOf(sureness),
    related: entryOf(figures.suspects.others, related),
    rival: entryOf(figures.suspects.others, rival), rivalSureness: shareOf(rivalSureness),
  }));
const suspectsByPair = new Map(suspects.map((pair) => [`${pair.view} ${pair.sample}`, pair]));
const suspectOf = (sample, view) => suspectsByPair.get(`${view} ${sample}`);

// The changes that hold only together, counted over all rows, listed or not.
const changeGroups = new Map(figures.suspects.groups.map(([group, size, moves, least, mean]) =>
  [group, { size, moves, least: shareOf(least), mean: shareOf(mean) }]));

// Among all the rows, listed or not.
const countFindings = (view, findings) =>
  isJudged(view) ? d3.sum(findings, (finding) => summary.finding_counts[view][finding]) : 0;
const countInAllViews = (findings) => d3.sum(laterViews, (view) => countFindings(view, findings));
const suspectCount = isMatch ? summary.found_pairs : countInAllViews(ACCUSATIONS);

// `feature` is a name, or the column's number.
// `steps` is null or {low, high, letters}, with a letter from A to Z, or "-", for each mapped sample.
const markers = figures.markers.map(([cluster, view, feature, effect, inside, outside, steps], index) =>
  ({ index, cluster, view, feature, effect, inside, outside, steps }));

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

// From 0 to 1, or null.
function levelOf({ steps }, sample) {
  const letter = steps.letters[sample];
  return letter === "-" ? null : LETTERS.indexOf(letter) / (LETTERS.length - 1);
}
