// For each batch, its mismatch rates and how its samples fall into the clusters.
/* global byId, clusterCount, d3, fill, groupColor, html, judgedViews, laterViews, makePager, named, percent, summary, viewName, whole */
/* exported showBatches */
"use strict";

const BATCH_STATES = {
  corrected: "corrected",
  mapped: "new, and mapped onto the fit",
  small: "too small to correct by itself",
  alone_corrected: "corrected, but it may be a class",
  alone_kept: "left as it is, since it may be a class",
};

function rateCell({ mismatch_rate: rates, mismatch_interval: intervals }, view) {
  const [low, high] = intervals[view];
  return html("td", { class: "number" }, rates[view] === null ? "–" : `${percent(rates[view])} (${percent(low)} to ${percent(high)})`);
}

const clusterShares = (sizes) => html("span", { class: "shares" }, sizes.map((size, cluster) => size > 0 && html(
  "span", { style: `flex: ${size}; background: ${groupColor(cluster)}`, title: `Cluster ${cluster}: ${whole(size)}` },
  size > 0.06 * d3.sum(sizes) && String(cluster))));

function showBatches() {
  const body = html("tbody");
  const pager = makePager(body, 25, (batch) => html(
    "tr", {}, html("td", {}, named(batch.name)), html("td", { class: "number" }, whole(batch.rows)),
    html("td", {}, BATCH_STATES[batch.state]), judgedViews.map((view) => rateCell(batch, view)),
    clusterCount > 0 && html("td", {}, clusterShares(batch.cluster_sizes))));
  const heads = html(
    "tr", {}, html("th", {}, "Batch"), html("th", { class: "number" }, "Samples"), html("th", {}, "Treatment"),
    judgedViews.map((view) => html("th", { class: "number" }, "Wrong pairs", laterViews.length > 1 && [" in ", named(viewName(view))])),
    clusterCount > 0 && html("th", {}, "Clusters, as fitted"));
  pager.show(summary.batches);
  fill(byId("batch-table"), html("table", {}, html("thead", {}, heads), body), summary.batches.length > 25 && pager.controls);
  byId("batches").hidden = false;
}
