// The batch and the user's columns about the samples, by which to colour and to filter.
/* global byId, d3, figures, fill, html, isPictures, option, summary */
/* exported columnFilter, nameOrder, sampleColumns */
"use strict";

const MOST_SUGGESTIONS = 200;
const MOST_NUMBERED_GROUPS = 12;
const nameOrder = new Intl.Collator("en", { numeric: true }).compare;

// `values` are the distinct texts in order, and `range` is null unless the column is a measurement.
function sampleColumn(name, cells) {
  const values = [...new Set(cells)].filter((text) => text !== "").sort(nameOrder);
  const isMeasured = values.length > MOST_NUMBERED_GROUPS &&
    values.every((text) => Number.isFinite(Number(text)) || /^(nan?|n\/a|null)$/i.test(text));
  return { name, cells, values, range: isMeasured ? d3.extent(values, Number) : null };
}

const sampleColumns = [
  summary.batches && sampleColumn("batch", figures.samples.batch.map((batch) => (batch < 0 ? "" : summary.batches[batch].name))),
  ...figures.samples.notes.filter((column) => !isPictures(column)).map(({ name, cells }) => sampleColumn(name, cells)),
].filter(Boolean);

// A whole value picks itself alone, "> 50" and "< 50" compare, and any other text may be a part.
function testOf({ cells, values }, text) {
  const [, sign, bound] = text.match(/^([<>])\s*(-?[\d.]+)$/) || [];
  if (values.includes(text)) return (sample) => cells[sample] === text;
  if (sign) return (sample) => cells[sample] !== "" && (sign === ">" ? 1 : -1) * (cells[sample] - bound) > 0;
  return (sample) => cells[sample].toLowerCase().includes(text.toLowerCase());
}

// Fills the element of this id with controls. `changed` gets each new test of a sample, or null.
function columnFilter(id, changed) {
  const suggestions = html("datalist", { id: `${id}-values` });
  const input = html("input", { type: "search", list: suggestions.id, "aria-label": "Value", placeholder: "any", input: update });
  const menu = html("select", { "aria-label": "Column", change: restart }, sampleColumns.map(({ name }, i) => option(i, name)));

  function update() {
    changed(input.value.trim() ? testOf(sampleColumns[menu.value], input.value.trim()) : null);
  }
  function restart() {
    input.value = "";
    fill(suggestions, sampleColumns[menu.value].values.slice(0, MOST_SUGGESTIONS).map((value) => option(value)));
    update();
  }
  fill(byId(id), "Only ", menu, " ", input, suggestions).hidden = sampleColumns.length === 0;
  if (sampleColumns.length > 0) restart();
}
