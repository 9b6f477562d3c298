// On paper there are no pages to turn, so the clusters and the suspects become plain tables.
/* global byId, causeInWords, chance, clusterSizes, clusterTag, counted, decisions, entryOf, figures, fill, findingName, html,
   isMatch, isPictures, isTicked, leadingMarkers, named, note, notesOf, stabilityOf, suspectCount, viewName, whole */
/* exported preparePrinting */
"use strict";

const MOST_PRINTED = 2000;

// `total` counts also the items that the page lacks.
function printedTable(noun, heads, items, total, cellsOf) {
  const shown = items.slice(0, MOST_PRINTED);
  return shown.length > 0 && [
    note(`${shown.length < total ? `${whole(shown.length)} of` : "All"} ${counted(total, noun)}. Print holds up to ${whole(MOST_PRINTED)}.`),
    html("table", {}, html("thead", {}, html("tr", {}, heads.map((head) => html("th", {}, head)))),
         html("tbody", {}, shown.map((item) => html("tr", {}, cellsOf(item).map((cell) => html("td", {}, cell))))))];
}

function fillPrintedTables() {
  const described = (entry) => entry && [named(entry.id), notesOf(entry, (column) => !isPictures(column))];
  const pairs = decisions.flatMap((decision) => decision.pairs.map((pair) => ({ ...pair, decision })));
  fill(byId("printed-suspects"), printedTable(
    isMatch ? "pair" : "suspect", ["Ticked", "Sample", "View", "Finding", "Cause", "Partner", "Sure"], pairs, suspectCount, (pair) => [
      isTicked(pair.decision) ? "yes" : "no", described(entryOf(figures.samples, pair.sample)), named(viewName(pair.view)),
      findingName(pair.finding), causeInWords(pair), described(pair.partner), chance(pair.sureness)]));

  const clusters = clusterSizes().map((size, cluster) => ({ size, cluster, stability: stabilityOf(cluster) }));
  fill(byId("printed-clusters"), printedTable(
    "cluster", ["Cluster", "Size", "Stability", "Leading markers"], clusters, clusters.length, ({ size, cluster, stability }) =>
      [clusterTag(cluster), whole(size), stability === null ? "–" : stability.toFixed(2), leadingMarkers(cluster)]));
}

function preparePrinting() {
  const print = matchMedia("print");
  addEventListener("beforeprint", fillPrintedTables);
  print.addEventListener("change", fillPrintedTables);
  if (print.matches) fillPrintedTables();
}
