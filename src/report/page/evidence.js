// A suspect laid out for judging: the sample, its given row and the proposed row, side by side.
/* global causeInWords, chance, clusterCount, clusterOf, clusterTag, counted, d3, entryOf, faultOf, figures, findingInWords,
   html, isMatch, isPictures, isTicked, laterViews, linkByName, makePager, matchOf, named, note, notesOf, sampleLink, viewName, whole */
/* exported decisionBlock */
"use strict";

const PAIRS_AT_ONCE = 3;

// Beside a picture, the texts about a sample are taken for captions, which belong to the other view.
const hasCaptions = !isMatch && figures.samples.notes.some(isPictures);
const goesWithRow = (column, view) => (column.view < 0 ? hasCaptions && !isPictures(column) : column.view === view);

const side = (kind, title, ...content) => html("div", { class: `side ${kind}` }, html("h4", {}, title), content);

function proposal({ view, partner, sureness, rival, rivalSureness }) {
  const name = ({ id }) => (isMatch ? named(id) : linkByName(id));
  const notes = (entry) => notesOf(entry, (column) => isMatch || column.view < 0 || column.view === view);
  return [
    side("proposed", "Proposed row", partner
      ? [html("div", {}, "that of ", name(partner), `, ${chance(sureness)} sure`), notes(partner)]
      : note("None: the sample is left without one.")),
    side("rival", "Runner-up", rival ? [html("div", {}, "that of ", name(rival), `, ${chance(rivalSureness)}`), notes(rival)] : note("None."))];
}

function evidence(pair) {
  const { sample, view } = pair;
  const own = entryOf(figures.samples, sample);
  return html(
    "div", { class: "evidence" },
    side("sample", "Sample", html("div", {}, sampleLink(sample), " ", clusterCount > 0 && note(clusterTag(clusterOf(sample)))),
         notesOf(own, (column) => column.view <= 0 && !goesWithRow(column, view))),
    !isMatch && side("given", "Given row", html("div", {}, "in ", named(viewName(view)), `, ${chance(matchOf(sample, view))} likely right`),
                     notesOf(own, (column) => goesWithRow(column, view))),
    proposal(pair));
}

function consequence({ pairs, size, moves, sureness }) {
  const perView = (count) => Math.ceil(count / new Set(pairs.map(({ view }) => view)).size);
  if (moves === 0) return "drops the row";
  return `${isMatch ? "" : `moves ${counted(perView(moves), "row")}, `}${chance(sureness)} sure` +
    (moves < size ? `; leaves ${counted(perView(size - moves), "sample")} without one` : "");
}

// `changed` hears of each click on the box.
function decisionBlock(decision, changed) {
  const [first] = decision.pairs;
  const fault = faultOf(first.sample);
  const box = html("input", { type: "checkbox", change: () => changed(decision, box.checked) });
  box.checked = isTicked(decision);
  const list = html("div");
  const pager = makePager(list, PAIRS_AT_ONCE, evidence);
  const shown = d3.nest().key(({ sample }) => sample).entries(decision.pairs).map(({ values }) => values[0]);
  pager.show(shown);
  return html(
    "article", { class: "decision" },
    html("label", {}, box, " ", html("strong", {}, named(first.id), ": ", causeInWords(first)), " ",
         html("span", { class: "note" }, consequence(decision))),
    !isMatch && note(findingInWords(first.finding), laterViews.length > 1 && (fault >= 0
      ? ["; ", named(viewName(fault)), " is at fault, so its rows change"] : [", in ", named(viewName(first.view))])),
    list, shown.length > PAIRS_AT_ONCE && pager.controls,
    decision.pairs.length < decision.size &&
      note(`This page has ${whole(decision.pairs.length)} of its ${counted(decision.size, "pair")}. The tick is for all.`));
}
