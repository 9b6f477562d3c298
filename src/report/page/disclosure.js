// Says which of the user's values the page holds, for whoever thinks of sharing it.
/* global byId, counted, figures, fill, ids, isPictures, listItem, markers, named, summary */
/* exported showDisclosure */
"use strict";

function showDisclosure() {
  const columns = [...figures.samples.notes, ...figures.suspects.others.notes];
  const names = (some) => [...new Set(some.map(({ name }) => name))].map((name, i) => [i > 0 && ", ", named(name)]);
  const [pictures, texts] = [columns.filter(isPictures), columns.filter((column) => !isPictures(column))];
  const coloured = markers.filter(({ steps }) => steps).length;
  fill(byId("holdings"), [
    `The ids and results of ${counted(ids.length, "sample")}, and the ids of their proposed partners.`,
    texts.length > 0 && ["Their texts in ", names(texts), "."],
    pictures.length > 0 && ["The addresses in ", names(pictures), ", but no picture itself."],
    figures.labels && "Their labels.",
    summary.batches && "Their batches.",
    markers.length > 0 && `The names of ${counted(markers.length, "marker")}, with their means inside and outside a cluster.`,
    coloured > 0 && `Each mapped sample's value of ${counted(coloured, "marker")}, in 26 steps.`,
    `The names of the files, the command and its warnings. No ${coloured > 0 ? "other " : ""}value of a feature.`,
  ].filter(Boolean).map((sentence) => listItem(sentence)));
}
