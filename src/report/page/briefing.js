// Below the verdict: how far to trust it, what to do next, and the views.
"use strict";

const unstableClusters = () =>
  d3.range(clusterCount).filter((c) => stabilityOf(c) !== null && stabilityOf(c) < UNSTABLE_BELOW);

function trustInClusters() {
  if (clusterCount === 0) return null;
  if (!summary.clusters_supported)
    return [strong("The data does not support these clusters", "alarm"), ": it has no structure, groups that overlap, or not this many."];
  if (d3.range(clusterCount).every((c) => stabilityOf(c) === null))
    return "The stability of the clusters was not measured.";
  const unstable = unstableClusters();
  if (unstable.length === 0) return "Every cluster comes back when the clustering is repeated on part of the rows.";
  const which = unstable.length > 6 ? `${whole(unstable.length)} of the clusters`
                                    : `${byNumber(unstable.length, "Cluster", "Clusters")} ${listed(unstable)}`;
  return `${which} ${byNumber(unstable.length, "is", "are")} unstable: a repeat on part of the rows draws other borders.`;
}

const trustInRows = () => summary.unfamiliar_rows > 0 &&
  `${counted(summary.unfamiliar_rows, "sample")} ${byNumber(summary.unfamiliar_rows, "is", "are")} unlike anything in the fit.`;

function trustInCount() {
  if (!summary.cluster_candidates?.length) return null;
  return `The data chose the count of ${whole(clusterCount)}, as the one whose clusters stand apart best. ` +
    "Known classes may be coarser or finer.";
}

function trustInPairs() {
  if (laterViews.length === 0) return null;
  if (!judgedViews.some((view) => summary.mismatch_rate_reliable[view]))
    return clusterCount > 0 ? "Wrong pairs could go unnoticed here, and may blur the clusters."
                            : "This run cannot tell how many pairs are wrong.";
  const [unsure, unfamiliar] = [countInAllViews(["unsure"]), countInAllViews(["unfamiliar"])];
  const open = [unsure > 0 && `the views say too little about ${counted(unsure, "pair")}`,
                unfamiliar > 0 && `${counted(unfamiliar, "pair")} ${byNumber(unfamiliar, "is", "are")} unlike the training data`];
  return ["The views say enough about each other to judge the pairs",
          judgedViews.length < laterViews.length && ` of ${listed(judgedViews.map(viewName))}`, ". ",
          unsure + unfamiliar > 0 && `Left as given: ${listed(open.filter(Boolean))}.`];
}

function trustInGaps() {
  const gaps = summary.views.flatMap(({ absent_rows: absent }, view) =>
    (absent > 0 ? `${viewName(view)} lacks ${counted(absent, "sample")}` : []));
  if (gaps.length === 0 || laterViews.length === 0) return null;
  return [`${listed(gaps)}. Their pairs cannot be checked`,
          clusterCount > 0 && ", and their clusters rest on the other views, so they are less sure", "."];
}

function nextForPairs() {
  if (laterViews.length === 0) return null;
  if (summary.settings.audit === "off") return ["To check the pairs, run ", code("corregen audit"), " on the same files."];
  if (judgedViews.length === 0) return "To check the pairs, add samples, or features that both views reflect.";
  if (suspectCount === 0) return "There is no pair to repair.";
  const suspects = button({ class: "link", click: () => byId("suspects-title").focus() }, "the suspects");
  return countInAllViews(["moved"]) > 0
    ? ["Go through ", suspects, ", tick those that you accept, and apply them with ", code("corregen repair"), "."]
    : ["Check ", suspects, " against your records, or leave them out."];
}

function nextForClusters() {
  if (clusterCount === 0) return ["To cluster the samples, run ", code("corregen fit"), " on the same files."];
  if (!summary.clusters_supported) return ["Try another ", code("-k"), " before you build on these clusters."];
  return [markers.length > 0 ? "Choose a cluster below, and name it by its markers."
                             : "Choose a cluster below, and look through its members.",
          unstableClusters().length > 0 && [" A smaller ", code("-k"), " may merge the unstable ones."]];
}

function viewRows() {
  const weights = summary.view_weights;
  const head = (text, kind = "number") => html("th", { class: kind }, text);
  const number = (text) => html("td", { class: "number" }, text);
  return [
    html("tr", {}, head("View", ""), head("File", ""), head("Columns"), weights && head("Weight")),
    summary.views.map(({ columns }, view) => html(
      "tr", {}, html("td", {}, view), html("td", {}, named(viewName(view))), number(whole(columns)),
      weights && number(d3.format(".0%")(weights[view])))),
    weights && html("caption", { class: "note" }, "The weight is how much a view counted in the clustering.")];
}

function showBriefing() {
  const items = (...sentences) => sentences.filter(Boolean).map((sentence) => listItem(sentence));
  fill(byId("trust"), isMatch ? items(trustInPiles())
                              : items(trustInClusters(), trustInRows(), trustInCount(), trustInPairs(), trustInGaps()));
  fill(byId("next"), isMatch ? items(nextForPiles()) : items(nextForPairs(), nextForClusters()));
  fill(byId("views"), viewRows());
}
