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
const clusterOf = (sample) => figures.samples.cluster[sample] ?? -1;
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

const isJudged = (view) => summary.audited_pairs[view] > 0 && summary.link[view] !== "none";
const judgedViews = laterViews.filter(isJudged);

// An audit that found no link accuses nobody and clears nobody.
function findingOf(sample, view) {
  const finding = FINDINGS[figures.samples.pairs[view].finding[sample]];
  return isJudged(view) || finding === "absent" ? finding : "unjudged";
}

const isSuspect = (sample, view) => ACCUSATIONS.includes(findingOf(sample, view));
const matchOf = (sample, view) =>
  isJudged(view) ? shareOf(figures.samples.pairs[view].match[sample]) : null;

// `partner` is an id or null. In the data it is 0 for none, and 1 for the sample's own.
function pairOf(sample, view) {
  const columns = figures.samples.pairs[view];
  const partner = columns.partner[sample];
  return {
    sample, view, id: ids[sample], finding: findingOf(sample, view), match: matchOf(sample, view),
    partner: typeof partner === "string" ? partner : [null, ids[sample]][partner],
    sureness: shareOf(columns.partner_probability[sample]),
  };
}

// Among all the rows, listed or not.
const countFindings = (view, findings) =>
  isJudged(view) ? d3.sum(findings, (finding) => summary.finding_counts[view][finding]) : 0;
const countInAllViews = (findings) => d3.sum(laterViews, (view) => countFindings(view, findings));

// `feature` is a name, or the column's number.
// `levels` is null or {low, high, letters}, with a letter from A to Z, or "-", for each mapped sample.
const markers = figures.markers.map(([cluster, view, feature, effect, inside, outside, levels], index) =>
  ({ index, cluster, view, feature, effect, inside, outside, levels }));

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

// From 0 to 1, or null.
function levelOf({ levels }, sample) {
  const letter = levels.letters[sample];
  return letter === "-" ? null : LETTERS.indexOf(letter) / (LETTERS.length - 1);
}
