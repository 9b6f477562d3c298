// Numbers and findings in words.
"use strict";

const whole = d3.format(",d");
const percent = d3.format(".1%");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const byNumber = (number, one, many) => (number === 1 ? one : many);
const listed = (words) => new Intl.ListFormat("en-GB").format(words.map(String));
const measured = (value) =>
  value === null ? "–" : value.toLocaleString("en", {
    maximumSignificantDigits: 3,
    notation: value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e6) ? "standard" : "scientific",
  });

// Rounding must not claim certainty.
function chance(share) {
  if (share === null) return "–";
  if (share < 0.01) return "< 1%";
  return share > 0.99 ? "> 99%" : `${Math.round(100 * share)}%`;
}

function clipped(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

// The file's name, with its folder only where two views share the name.
function viewName(view) {
  const short = summary.views.map(({ name }) => name.split("/").at(-1));
  return short.indexOf(short[view]) === short.lastIndexOf(short[view]) ? short[view] : summary.views[view].name;
}

// With two views there is no need to say which.
const between = (view) => (laterViews.length > 1 ? ` between ${viewName(0)} and ${viewName(view)}` : "");

const FINDING_WORDS = isMatch ? {
  moved: ["Found", "a partner was found in the other pile"],
  right: ["Known", "the pair was given as right"],
  unjudged: ["Not judged", "no link between the rows was found"],
  absent: ["Absent", "no partner was found"],
} : {
  moved: ["Moved", "the pair is wrong, and the right partner was found"],
  duplicate: ["Duplicate", "this row is a second measurement of another sample"],
  wrong: ["Wrong", "the pair is wrong, and no partner can be named"],
  unfamiliar: ["Unfamiliar", "unlike anything the model learned from, so the pair stands"],
  unsure: ["Unsure", "neither confirmed nor accused, so the pair stands"],
  unjudged: ["Not judged", "no link between the views was found, so the pair stands"],
  absent: ["Absent", "a row of the pair is missing"],
  right: ["Right", "the given pair holds"],
};
const findingName = (finding) => FINDING_WORDS[finding][0];
const findingMeaning = (finding) => FINDING_WORDS[finding][1];
const findingInWords = (finding) => [
  swatch(FINDING_COLORS[finding]), html("strong", {}, findingName(finding)), `: ${findingMeaning(finding)}`];

function slipInWords({ first_row: first, last_row: last, offset }) {
  return `rows ${whole(first)} to ${whole(last)} are off by ${Math.abs(offset) === 1 ? "one" : whole(Math.abs(offset))}`;
}

function causeInWords({ cause, related, partner, view, row }) {
  const slip = cause === "slip" && summary.slips.find((s) => s.view === view && s.first_row <= row && row <= s.last_row);
  if (slip) return slipInWords(slip);
  if (cause === "slip") return "at the end of a run of slipped rows";
  if (cause === "cycle") return "part of a cycle of rows that changed places";
  const start = { swap: "swapped with ", copy: "a copy of ", mixture: "partly " }[cause];
  if (start && related) return [start, named(related.id)];
  if (!partner) return "its row fits another sample or none";
  return [isMatch ? "goes with " : "its row is filed under ", named(partner.id)];
}

const featureName = ({ feature }) => (typeof feature === "string" ? feature : `column ${feature}`);
const featureInView = (marker) => `${featureName(marker)} of ${viewName(marker.view)}`;

const labelName = (label) =>
  figures.labels.names[label] ?? (label === RARE_LABEL ? "a rare label" : "no label");

const UNSTABLE_BELOW = 0.6;
const STABLE_FROM = 0.75;
const stabilityOf = (cluster) => (choice.level === 0 ? summary.cluster_stability[cluster] : null);
const stabilityWord = (stability) =>
  stability < UNSTABLE_BELOW ? "unstable" : stability < STABLE_FROM ? "fairly stable" : "stable";
