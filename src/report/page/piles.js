// The verdict and the advice of a match, whose two piles were never paired.
/* global code, counted, html, strong, summary, whole */
/* exported nextForPiles, pileVerdict, trustInPiles */
"use strict";

function pileVerdict() {
  const link = summary.link[1];
  if (link === "none") return html("p", {}, strong("No link between the piles was found"), ", so no partner is named.");
  if (link === "groups")
    return html("p", {}, strong("The piles share their kinds of sample"), ", but say too little to name a partner.");
  return html("p", {}, strong(`${counted(summary.found_pairs, "pair")} found`),
              summary.known_pairs > 0 && `, beside ${whole(summary.known_pairs)} known`, ".");
}

function trustInPiles() {
  if (summary.link[1] === "rows") return "No row is named twice, and each pair comes with its chance of being right.";
  return summary.link[1] === "groups" && !summary.link_verified[1]
    ? "The link rests on the piles' shapes alone, and other starts did not agree on it."
    : "Nothing is claimed about single rows.";
}

const nextForPiles = () => (summary.link[1] === "rows"
  ? ["Go through the pairs, and write both files in one order with ", code("corregen repair"), "."]
  : ["Give some pairs that you know as ", code("--known"), "."]);
