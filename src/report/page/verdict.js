// What was found: the headline, and a paragraph on the pairs of each later view.
"use strict";

const FEW_PAIRS = 50;
const strong = (text, kind = "") => html("strong", { class: kind }, text);

function whyNotJudged(view) {
  const pairs = summary.audited_pairs[view];
  if (summary.settings.audit === "off")
    return [strong(`The pairs${between(view)} were not checked`), ", because the setting ", code("audit"),
            " is off. Any of them may be wrong."];
  if (pairs === 0)
    return [strong(`The pairs${between(view)} were not checked`), ": too few samples have both views",
            summary.command === "predict" && ", here or in the model's training data", "."];
  return [
    strong(`The ${counted(pairs, "pair")}${between(view)} cannot be judged`),
    pairs < FEW_PAIRS ? `: fewer than ${FEW_PAIRS} are too few to tell right from wrong. `
                      : ": their rows may be in another order, or the two views say too little about each other. ",
    "Nobody is accused, but any of them may be wrong."];
}

function estimate(view) {
  const [low, high] = summary.mismatch_interval[view];
  const interval = low === null ? "" : ` (90% interval ${percent(low)} to ${percent(high)})`;
  return `${percent(summary.mismatch_rate[view])}${interval}`;
}

// The count is of the pairs that can be pointed at, and the rate is of all that are wrong.
function countAgainstRate(view, suspects) {
  const expected = Math.round(summary.mismatch_rate[view] * summary.audited_pairs[view]);
  const start = `The share that is wrong, named or not, is estimated at ${estimate(view)}`;
  if (expected === suspects) return `${start}.`;
  return `${start}, or about ${counted(expected, "pair")}: ` + (expected > suspects
    ? "a mix-up of two similar samples looks right, so not all can be named."
    : "about nine suspects in ten are wrong, but some will be right.");
}

const MOST_SLIPS = 5;

function slipsInWords(view) {
  const slips = summary.slips.filter((slip) => slip.view === view);
  const runs = slips.slice(0, MOST_SLIPS).map(slipInWords);
  return slips.length > 0 && html("p", {}, strong(`${viewName(view)} has slipped`, "alarm"),
    `: ${runs.join("; ")}${slips.length > MOST_SLIPS ? "; and more" : ""}. Rows are counted from 0.`);
}

const blindSpot = (view) => summary.link[view] === "groups" &&
  note("These views tell only what kind of sample a row is: of swaps between similar samples, about " +
       `${percent(summary.similar_swap_recall[view])} would be found.`);

function verdict(view) {
  if (!isJudged(view)) return html("p", {}, whyNotJudged(view));
  const pairs = `${counted(summary.audited_pairs[view], "pair")}${between(view)}`;
  const [suspects, moved] = [countFindings(view, ACCUSATIONS), countFindings(view, ["moved"])];
  const open = countFindings(view, ["unsure", "unfamiliar"]);
  const leftOpen = open > 0 && ` ${whole(open)} cannot be judged.`;
  if (suspects === 0) {
    const hidden = summary.mismatch_interval[view][0] * summary.audited_pairs[view] >= 1;
    return [html("p", {}, strong(`None of the ${pairs} ${hidden ? "can be singled out as" : "looks"} wrong.`), leftOpen),
            note(hidden ? countAgainstRate(view, 0) : `The share that is wrong is estimated at ${estimate(view)}.`)];
  }
  return [
    html("p", {}, strong(`${whole(suspects)} of ${pairs}`, "alarm"), ` ${byNumber(suspects, "looks", "look")} wrong. `,
         moved > 0 ? `For ${whole(moved)} the right partner was found.` : "No right partner can be named.", leftOpen),
    note(countAgainstRate(view, suspects))];
}

function headline() {
  if (isMatch) return `Two piles, of ${listed(summary.pile_rows.map(whole))} rows`;
  if (clusterCount === 0) return `The pairs of ${counted(summary.rows, "sample")}`;
  const used = summary.cluster_sizes.filter((size) => size > 0).length;
  return `${counted(summary.rows - summary.unclustered_rows, "sample")} in ` +
    `${used < clusterCount ? `${whole(used)} of ` : ""}${counted(clusterCount, "cluster")}`;
}

function showVerdict() {
  document.title = `${headline()} · corregen`;
  fill(byId("kicker"), `corregen ${summary.command} · ${summary.views.map((_, view) => viewName(view)).join(", ")}`);
  fill(byId("headline"), headline());
  fill(byId("verdicts"), isMatch ? pileVerdict() : laterViews.map((view) => [verdict(view), slipsInWords(view), blindSpot(view)]));
  fill(byId("warnings"), summary.warnings.map((text) => listItem(`Warning: ${text}`)));
}
