// Fills the page from its data: `summary` is summary.json, and `figures` is from figures.c.
"use strict";

const { summary, figures } = JSON.parse(byId("data").textContent);
const clustered = summary.rows - summary.unclustered_rows;
const chartHeight = summary.cluster_candidates.length ? 140 : 215;
const SUSPECTS_AT_FIRST = 10;

const pairName = (view) => (summary.views.length > 2 ? ` between views 0 and ${view}` : "");
const listItem = (text) => html("li", {}, text);
const definition = ([term, value]) =>
  html("div", {}, html("dt", {}, term), html("dd", {}, String(value)));

function verdict({ view }) {
  const [suspect, audited] = [summary.suspect_pairs[view], summary.audited_pairs[view]];
  if (audited === 0) return html("p", {}, `No pair${pairName(view)} was checked.`);
  const count = `${suspect ? whole(suspect) : "None"} of ${counted(audited, "pair")}`;
  const rate = percent(summary.mismatch_rate[view]);
  return html(
    "p", {}, html("strong", { class: suspect ? "wrong" : "" }, count),
    `${pairName(view)} ${suspect === 1 ? "looks" : "look"} wrong. `,
    `The mismatch rate is estimated at ${rate}`,
    summary.mismatch_rate_reliable[view] ? "." : "; neither figure is reliable.");
}

function showHeader() {
  const used = summary.cluster_sizes.filter((size) => size > 0).length;
  const some = used < summary.clusters ? `${whole(used)} of ` : "";
  const headline = `${counted(clustered, "sample")} in ${some}${counted(summary.clusters, "cluster")}`;
  const names = summary.views.map((view) => view.name.split("/").at(-1));
  document.title = `${headline} · corregen`;
  byId("kicker").append(`corregen ${summary.command} · ${names.join(", ")}`);
  byId("headline").append(headline);
  byId("verdicts").append(...figures.pairs.map(verdict));
  byId("warnings").append(...summary.warnings.map((text) => listItem(`Warning: ${text}`)));
}

function showMap() {
  const shown = figures.map.length;
  byId("map-caption").append(
    shown < clustered ? `A random ${whole(shown)} of the samples. ` : "",
    "Samples that are close in the embedding are close here; the gaps between groups mean little. ",
    summary.views.length > 2 ? "The match probability is the lowest of a sample's pairs. " : "",
    "Point at a dot for its id.");
  if (shown > 0) drawMap(figures.map, summary.clusters);
}

function showClusters() {
  const sizes = summary.cluster_sizes;
  const across = { domain: [-0.6, sizes.length - 0.4], title: "cluster", finest: 1, tickSpace: 26 };
  drawBars(byId("sizes"), chartHeight, across, "samples", sizes.map((count, cluster) => ({
    from: cluster - 0.5, to: cluster + 0.5, count, paint: { fill: clusterColor(cluster) },
    tip: `cluster ${cluster}: ${counted(count, "sample")}`,
  })));
  const [smallest, largest] = extent(sizes);
  byId("sizes-caption").append(smallest === largest
    ? `Each has ${counted(largest, "sample")}.`
    : `From ${whole(smallest)} to ${counted(largest, "sample")}.`);

  const tried = summary.cluster_candidates.filter((candidate) => candidate.score !== null)
    .map((candidate) => [candidate.clusters, candidate.score]).sort((a, b) => a[0] - b[0]);
  byId("candidates-figure").hidden = tried.length === 0;
  if (tried.length > 0)
    drawLine(byId("candidates"), chartHeight, "clusters", "score", tried, { marked: summary.clusters });
}

function showHistogram({ view, histogram }) {
  const across = { domain: [0, 1], title: "match probability", tickSpace: 60 };
  drawBars(byId("histogram"), chartHeight, across, "pairs", histogram.map((count, bin) => {
    const [from, to] = [bin / histogram.length, (bin + 1) / histogram.length];
    const tip = `${from.toFixed(2)} to ${to.toFixed(2)}: ${counted(count, "pair")}`;
    return { from, to, count, tip, paint: { class: from < 0.5 ? "wrong" : "right" } };
  }));
  byId("histogram-caption").replaceChildren(
    `The chance that a pair${pairName(view)} is right. Below 0.5 it looks wrong.`);
}

function suspectRow({ id, cluster, match, partner, unalignable }) {
  const name = (text) => html("td", { class: "name" }, text ?? "–");
  const number = (...content) => html("td", { class: "number" }, ...content);
  return html("tr", {}, name(id), number(String(cluster), swatch(clusterColor(cluster))),
              number(match < 0.001 ? "< 0.001" : fixed(match, 3)),
              name(partner), number(fixed(unalignable, 2)));
}

function showSuspects({ view, suspects }, count) {
  byId("suspects-section").hidden = suspects.length === 0;
  byId("suspects-title").replaceChildren(`The most suspect pairs${pairName(view)}`);
  byId("suspects").replaceChildren(...suspects.slice(0, count).map(suspectRow));
  byId("more-suspects").hidden = count >= suspects.length;
  byId("more-suspects").replaceChildren(`Show ${suspects.length}`);
}

function showPairs() {
  const choice = byId("pair-view");
  const chosen = () => figures.pairs[choice.selectedIndex];
  const show = () => {
    showHistogram(chosen());
    showSuspects(chosen(), SUSPECTS_AT_FIRST);
  };
  choice.append(...figures.pairs.map(({ view }) => html("option", {}, `View ${view}`)));
  choice.hidden = figures.pairs.length === 1;
  choice.addEventListener("change", show);
  byId("more-suspects").addEventListener("click", () => showSuspects(chosen(), Infinity));
  show();
}

function showTraining({ losses, snapshots }) {
  byId("training").hidden = losses.length === 0;
  if (losses.length === 0) return;
  const band = { until: summary.settings.warmup_epochs, text: "warm-up" };
  drawLine(byId("loss"), 200, "epoch", "loss", losses, { band, marked: losses.at(-1)[0] });
  byId("loss-caption").append(
    "The mean loss of each epoch", summary.resumed ? " since the run was resumed. " : ". ",
    band.until > 0 ? "Warm-up trusts the given pairs; after it, Q is inferred." : "");
  byId("posterior-figure").hidden = snapshots.length === 0;
  drawPosteriors(snapshots);
}

function showScores(scores, confusion) {
  byId("labels").hidden = false;
  byId("scores").append(...[
    ["Accuracy", scores.acc], ["NMI", scores.nmi], ["ARI", scores.ari],
    ["Fowlkes–Mallows", scores.fowlkes_mallows],
  ].map(([name, share]) => definition([name, percent(share)])));
  drawConfusion(byId("confusion"), confusion);
  const cut = confusion.lines.length < confusion.classes || confusion.clusters.length < summary.clusters;
  byId("confusion-caption").append(
    `The ${counted(scores.rows, "labelled sample")} by class and cluster, shaded by the share of the class. `,
    cut ? `Only the largest ${confusion.lines.length} classes and ${confusion.clusters.length} clusters are shown. ` : "",
    "The labels played no part in the fit.");
}

function showRun() {
  byId("readings").append(...summary.readings.map(listItem));
  byId("settings").append(...Object.entries(summary.settings).map(definition));
  byId("command").append( // a span for each word, so that lines do not break at a hyphen
    ...summary.command_line.split(/(?<= )/).map((word) => html("span", {}, word)));
  byId("colophon").append(
    `corregen ${summary.version} took ${summary.seconds.toFixed(1)} s on ${counted(summary.threads, "thread")}. `,
    "The same data, build, CPU and thread count give the same results, bit for bit.");
}

showHeader();
showClusters();
showPairs();
showMap(); // after the charts beside it, whose height it takes
if (figures.training) showTraining(figures.training);
if (summary.scores) showScores(summary.scores, figures.confusion);
showRun();
