// Fills the page, from the top down.
"use strict";

function showExplorer() {
  byId("explorer").classList.toggle("search-only", mappedCount === 0);
  showSearch();
  follow(["sample", "cluster", "level"], () => {
    if (choice.sample !== null) fill(byId("card"), sampleCard(choice.sample));
    else fill(byId("card"), choice.cluster === null ? overviewCard() : clusterCard(choice.cluster));
    byId("side-scroll").scrollTop = 0;
  });
  if (mappedCount === 0) return;
  showTreeControls();
  showClusterList();
  showMap();
}

function showRun() {
  showDisclosure();
  fill(byId("readings"), summary.readings.map((line) => listItem(line)));
  fill(byId("settings"), Object.entries(summary.settings).map(([key, value]) => definition(key, String(value))));
  byId("repeat").hidden = !summary.command_line;
  // A span for each word, so that lines do not break at a hyphen.
  fill(byId("command"), (summary.command_line ?? "").split(/(?<= )/).map((word) => html("span", {}, word)));
  fill(byId("colophon"),
       `corregen ${summary.version}`, "seconds" in summary && ` took ${summary.seconds.toFixed(1)} s on ${counted(summary.threads, "thread")}`, ". ",
       "The same data, build, CPU and thread count give the same results, bit for bit. ",
       "Drawn with D3, © Mike Bostock, whose licence is in this page's source.");
}

showVerdict();
showBriefing();
showExplorer();
showPairs();
if (summary.batches) showBatches();
if (clusterCount > 0) showCandidates();
if (summary.scores) showLabels(summary.scores, figures.labels);
if (figures.training) showTraining(figures.training);
showRun();
preparePrinting();
