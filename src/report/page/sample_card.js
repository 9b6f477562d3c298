// All that is known about one sample.
"use strict";

// Of its pairs' findings, the one that most needs attention.
const gravestFinding = (sample) =>
  Object.keys(FINDING_WORDS).find((finding) => laterViews.some((view) => findingOf(sample, view) === finding));

// A sample in a list.
function sampleLine(sample) {
  const finding = gravestFinding(sample);
  return [sampleLink(sample), html(
    "span", { class: "note" }, ACCUSATIONS.includes(finding) && `${findingName(finding).toLowerCase()} `,
    clusterCount > 0 && clusterTag(clusterOf(sample)))];
}

function pairFacts({ view, finding, match, partner, sureness, id }) {
  const repaired = partner !== null && partner !== id && isJudged(view);
  return html(
    "div", { class: "pair" }, html("h4", {}, "Its pair in ", named(viewName(view))),
    html("p", {}, findingInWords(finding)),
    html("dl", { class: "facts" },
         match !== null && definition("Chance that it is right", chance(match)),
         repaired && definition("Right partner", linkByName(partner)),
         repaired && definition("Chance of that partner", chance(sureness))));
}

function clusterFacts(sample) {
  const cluster = clusterOf(sample);
  if (cluster < 0) return note("It is absent from every view, and so in no cluster.");
  return html(
    "dl", { class: "facts" }, definition("In", clusterLink(cluster)),
    definition("Confidence, from 0 to 1", confidenceOf(sample).toFixed(2)),
    figures.labels && definition("Label", named(labelName(labelOf(sample)))));
}

function neighborFacts(sample) {
  const neighbors = neighborsOf(sample);
  if (neighbors.length === 0) return null;
  const how = [mappedCount < summary.rows - summary.unclustered_rows && "among the samples on the map",
               !figures.map.exact && "along the embedding's leading axes"].filter(Boolean);
  return html("div", { class: "neighbors" }, html("h4", {}, "Nearest neighbours"),
              pagedList(neighbors, neighbors.length, sampleLine),
              how.length > 0 && note(`Searched ${how.join(", ")}.`));
}

function sampleFacts(sample) {
  const fault = judgedViews.length > 0 ? faultOf(sample) : -1;
  return [
    clusterCount > 0 && clusterFacts(sample),
    laterViews.map((view) => pairFacts(pairOf(sample, view))),
    fault >= 0 && html("p", { class: "fault" }, named(viewName(fault)), " is at fault: the other views agree about this sample."),
    neighborFacts(sample)];
}

const cardHead = (title, closing) =>
  html("div", { class: "bar" }, html("h3", {}, title),
       button({ class: "control", click: () => openCard(closing) }, "Close"));

const sampleCard = (sample) => [cardHead(named(ids[sample]), { sample: null }), sampleFacts(sample)];
