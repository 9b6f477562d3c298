// For each audited view, the count of each finding and the spread of the match probabilities.
"use strict";

function findingTable(view) {
  const present = Object.keys(FINDING_WORDS).filter((finding) => summary.finding_counts[view][finding] > 0);
  return html("table", { class: "findings" }, present.map((finding) => html(
    "tr", {}, html("td", {}, findingInWords(finding)),
    html("td", { class: "number" }, whole(summary.finding_counts[view][finding])))));
}

function showPairs() {
  byId("pairs").hidden = laterViews.length === 0;
  for (const view of isMatch ? [] : judgedViews) {
    const chart = html("div");
    byId("pair-figures").append(html(
      "figure", {}, html("h3", {}, named(viewName(0)), " against ", named(viewName(view))), findingTable(view), chart));
    drawHistogram(chart, "chance that the pair is right", "pairs", figures.histograms[view], matchColor);
  }
  if (suspectCount > 0) return showSuspects();
  if (isMatch) byId("pairs").hidden = true;
  byId("no-suspects").hidden = false;
  fill(byId("no-suspects"), judgedViews.length > 0 ? "There are no suspects: no pair stands out as wrong."
                                                   : "There are no suspects, because no pair could be judged.");
}
