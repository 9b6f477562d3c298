// Keeps the reader's decisions and names in the browser, apart for each set of results.
/* global figures, summary */
/* exported recall, remember */
"use strict";

function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(16);
}

const RESULTS_KEY = `corregen ${summary.rows} ${hashOf(JSON.stringify([figures.suspects, figures.samples]))}`;

// A browser may forbid storage. The page then works as well, until it is closed.
function recall(topic) {
  try {
    return JSON.parse(localStorage.getItem(`${RESULTS_KEY} ${topic}`)) || {};
  } catch {
    return {};
  }
}

// Returns whether the value was stored.
function remember(topic, value) {
  try {
    localStorage.setItem(`${RESULTS_KEY} ${topic}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
