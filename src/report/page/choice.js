// What the reader has chosen, which every part of the explorer follows.
"use strict";

const choice = { cluster: null, sample: null, coloring: "cluster", level: 0, filter: null, clusterNames: null };
const followers = [];

function choose(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== choice[key]);
  Object.assign(choice, changes);
  for (const { keys, update } of followers)
    if (keys.some((key) => changed.includes(key))) update();
}

// Calls `update` now, and whenever one of the keys changes.
function follow(keys, update) {
  followers.push({ keys, update });
  update();
}

// The button that opens a card may vanish with the old card, so the focus goes to the new one.
function openCard(changes) {
  choose(changes);
  byId("card").focus();
}

const sampleLink = (sample) =>
  button({ class: "link", click: () => openCard({ sample }) }, named(ids[sample]));

const clusterTag = (cluster) => [swatch(groupColor(cluster)), named(clusterLabel(cluster))];
const clusterLink = (cluster) =>
  button({ class: "link", click: () => openCard({ cluster, sample: null }) },
         swatch(groupColor(cluster)), named(clusterTitle(cluster)));
