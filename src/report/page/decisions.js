// Gathers the suspects into decisions, each of which is taken whole or not at all.
/* global changeGroups, d3, downloadTable, faultOf, laterViews, recall, remember, suspectOf, suspects */
/* exported decisions, downloadRepairs, isTicked, setTicks */
"use strict";

const SURE = 0.9;

const groupKey = ({ group, view, row }) => (group < 0 ? `${view} ${row}` : String(group));

// Where view 0 is at fault, the changes of a sample's pairs are one.
function mergedKeys() {
  const parents = new Map();
  const rootOf = (key) => {
    let root = key;
    while (parents.has(root)) root = parents.get(root);
    return root;
  };
  for (const pair of suspects.filter(({ sample }) => faultOf(sample) === 0)) {
    const first = laterViews.map((view) => suspectOf(pair.sample, view)).find(Boolean);
    const [own, other] = [pair, first].map((one) => rootOf(groupKey(one)));
    if (own !== other) parents.set(own, other);
  }
  return (pair) => rootOf(groupKey(pair));
}

const tallyOf = ({ group, partner, sureness }) =>
  changeGroups.get(group) || { size: 1, moves: partner ? 1 : 0, least: sureness, mean: sureness };

// `pairs` are those that the page has, moves first. A slipped run stands or falls as a whole, so its
// sureness is the mean. Any other change that leaves a sample without a row is a drop too.
function makeDecision({ key, values }) {
  const pairs = values.sort((a, b) => !a.partner - !b.partner || a.view - b.view || a.row - b.row);
  const tallies = [...new Map(pairs.map((pair) => [groupKey(pair), tallyOf(pair)])).values()];
  const [size, moves] = [d3.sum(tallies, (tally) => tally.size), d3.sum(tallies, (tally) => tally.moves)];
  const isSlip = pairs[0].cause === "slip";
  const sureness = moves > 0 ? d3.min(tallies, (tally) => (isSlip ? tally.mean : tally.least)) : null;
  return { key, pairs, size, moves, sureness, startsTicked: sureness >= SURE && (isSlip || moves === size) };
}

const decisions = d3.nest().key(mergedKeys()).entries(suspects).map(makeDecision);

const ticks = recall("ticks");
const isTicked = ({ key, startsTicked }) => (key in ticks ? ticks[key] : startsTicked);

// Returns whether they will outlast the page.
function setTicks(changed, tickOf) {
  for (const decision of changed) ticks[decision.key] = tickOf(decision);
  return remember("ticks", ticks);
}

// A sample whose row is taken needs no line. A line without an id accepts the rest of its group.
function repairLines({ pairs, size, moves }) {
  const lines = pairs.filter(({ partner }) => partner || moves === 0).map(({ id, view, partner, sureness, finding, group }) =>
    [id, view, partner ? partner.id : "", partner ? sureness : "", finding, group < 0 ? "" : group]);
  const partlyListed = new Set(pairs.length < size ? pairs.map(({ group }) => group).filter((group) => group >= 0) : []);
  return [...lines, ...[...partlyListed].map((group) => ["", "", "", "", "", group])];
}

function downloadRepairs() {
  downloadTable("repairs.csv", [["id", "view", "partner", "partner_probability", "finding", "change_group"],
                                ...decisions.filter(isTicked).flatMap(repairLines)]);
}
