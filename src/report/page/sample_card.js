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

function pairFacts(sample, view) {
  const [suspect, match] = [suspectOf(sample, view), matchOf(sample, view)];
  const lacking = isMatch ? [] : [0, view].filter((own) => lacks(own, sample));
  const name = ({ id }) => (isMatch ? named(id) : linkByName(id));
  return html(
    "div", { class: "pair" }, html("h4", {}, "Its pair in ", named(viewName(view))),
    html("p", {}, findingInWords(findingOf(sample, view))),
    html("dl", { class: "facts" },
         lacking.length > 0 && definition("Missing from", named(listed(lacking.map(viewName)))),
         match !== null && definition("Chance that it is right", chance(match)),
         suspect?.cause && definition("Cause", causeInWords(suspect)),
         suspect?.partner && [definition("Right partner", name(suspect.partner)),
                              definition("Chance of that partner", chance(suspect.sureness))],
         suspect?.rival && definition("Runner-up", name(suspect.rival), `, ${chance(suspect.rivalSureness)}`)));
}

function clusterFacts(sample) {
  const cluster = clusterOf(sample);
  if (cluster < 0) return note("It is absent from every view, and so in no cluster.");
  return html(
    "dl", { class: "facts" }, definition("In", clusterLink(cluster)),
    choice.level === 0 && definition("Confidence, from 0 to 1", confidenceOf(sample).toFixed(2)),
    unfamiliarSamples.has(sample) && definition("Unfamiliar", "unlike anything in the fit"),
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
    notesOf(entryOf(figures.samples, sample)),
    figures.samples.batch[sample] >= 0 &&
      html("dl", { class: "facts" }, definition("Batch", named(summary.batches[figures.samples.batch[sample]].name))),
    clusterCount > 0 && clusterFacts(sample),
    laterViews.map((view) => pairFacts(sample, view)),
    fault >= 0 && html("p", { class: "fault" }, named(viewName(fault)), " is at fault: the other views agree about this sample."),
    neighborFacts(sample)];
}

const cardHead = (title, closing) =>
  html("div", { class: "bar" }, html("h3", {}, title),
       button({ class: "control", click: () => openCard(closing) }, "Close"));

const sampleCard = (sample) => [cardHead(named(ids[sample]), { sample: null }), sampleFacts(sample)];
