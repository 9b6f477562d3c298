// The table of suspects, which sorts and filters.
"use strict";

const nameOrder = new Intl.Collator("en", { numeric: true }).compare;

function tickBox(pair) {
  const box = html("input", {
    type: "checkbox", "aria-label": `Repair ${pair.id}`,
    change: () => {
      if (box.checked) ticked.add(pair);
      else ticked.delete(pair);
      describeRepairs();
    },
  });
  box.checked = ticked.has(pair);
  return box;
}

// The sample opens below its line, so that the reader's place in the table is kept.
function sampleOpener({ sample, id }) {
  let details = null;
  const opener = button({
    class: "link", "aria-expanded": false,
    click: () => {
      details?.remove();
      details = details ? null : html("tr", { class: "details" }, html(
        "td", { colspan: suspectColumns.length + 1 }, html("div", {}, sampleFacts(sample))));
      if (details) opener.closest("tr").after(details);
      opener.setAttribute("aria-expanded", details !== null);
    },
  }, named(id));
  return opener;
}

function suspectFinding({ sample, finding }) {
  const fault = faultOf(sample);
  return [findingInWords(finding), fault >= 0 && ["; ", named(viewName(fault)), " is at fault"]];
}

// `order` compares two pairs for the first click on the column's head.
const suspectColumns = [
  { title: "Sample", cell: sampleOpener, order: (a, b) => nameOrder(a.id, b.id) },
  clusterCount > 0 && {
    title: "Cluster", cell: ({ sample }) => clusterTag(clusterOf(sample)),
    order: (a, b) => clusterOf(a.sample) - clusterOf(b.sample),
  },
  laterViews.length > 1 && { title: "View", cell: ({ view }) => named(viewName(view)), order: (a, b) => a.view - b.view },
  { title: "Finding", cell: suspectFinding, order: (a, b) => ACCUSATIONS.indexOf(a.finding) - ACCUSATIONS.indexOf(b.finding) },
  { title: "Given pair is right", kind: "number", cell: ({ match }) => chance(match), order: (a, b) => a.match - b.match },
  {
    title: "Partner", cell: ({ partner }) => (partner === null ? "–" : named(partner)),
    order: (a, b) => (a.partner === null) - (b.partner === null) || nameOrder(a.partner, b.partner),
  },
  {
    title: "Partner is right", kind: "number", cell: ({ sureness }) => chance(sureness),
    order: (a, b) => (b.sureness ?? -1) - (a.sureness ?? -1) || a.match - b.match,
  },
].filter(Boolean);

const suspectRow = (pair) => html(
  "tr", {}, html("td", { "data-title": "Repair" }, tickBox(pair)),
  suspectColumns.map(({ title, kind = "", cell }) =>
    html("td", { class: kind, "data-title": title }, html("span", {}, cell(pair)))));

// Fills the filters, and returns a function that applies them.
function makeFilters(suspects) {
  const menu = (name, valueOf, text) => {
    const values = [...new Set(suspects.map(valueOf))].sort(d3.ascending);
    const select = fill(byId(`filter-${name}`), option("", "any"), values.map((value) => option(value, text(value))));
    select.parentNode.hidden = values.length < 2;
    return () => (select.value === "" ? () => true : (pair) => String(valueOf(pair)) === select.value);
  };
  const menus = [
    menu("finding", (pair) => pair.finding, findingName),
    menu("cluster", (pair) => clusterOf(pair.sample), String),
    menu("view", (pair) => pair.view, viewName)];
  fill(byId("filter-sureness"), option(0, "any"), [0.8, 0.9, 0.95, 0.99].map((share) => option(share, `${chance(share)} sure`)));

  return () => {
    const [text, least] = [byId("filter-name").value.trim().toLowerCase(), Number(byId("filter-sureness").value)];
    return menus.reduce((kept, test) => kept.filter(test()), suspects).filter(({ id, partner, sureness }) =>
      (sureness ?? 0) >= least && (!text || [id, partner].some((name) => name?.toLowerCase().includes(text))));
  };
}

// Fills the heads, and the menu that stands for them on a phone. `sorted` gets each new order.
function makeSorting(sorted) {
  let current = null;
  const sort = (index, sign) => {
    current = { index, sign };
    heads.forEach((head, i) => head.setAttribute("aria-sort", i !== index ? "none" : sign > 0 ? "ascending" : "descending"));
    menu.value = `${index} ${sign}`;
    sorted((a, b) => sign * suspectColumns[index].order(a, b));
  };
  const heads = suspectColumns.map(({ title, kind = "" }, index) => html("th", { class: kind }, button(
    { class: "link", click: () => sort(index, index === current.index ? -current.sign : 1) }, title)));
  const menu = fill(byId("sorting"), suspectColumns.map(({ title }, index) =>
    [option(`${index} 1`, title), option(`${index} -1`, `${title}, reversed`)]));
  menu.addEventListener("change", () => sort(...menu.value.split(" ").map(Number)));
  fill(byId("suspect-heads"), html("th", {}, "Repair"), heads);
  sort(suspectColumns.length - 1, 1);
}

function showSuspects() {
  const suspects = d3.range(ids.length).flatMap((sample) =>
    judgedViews.filter((view) => isSuspect(sample, view)).map((view) => pairOf(sample, view)));
  const all = countInAllViews(ACCUSATIONS);
  byId("suspects").hidden = false;
  if (suspects.length < all)
    fill(byId("suspects-note"), `This page has room for ${whole(suspects.length)} of the ${whole(all)}, `,
         "and prefers the surest repairs. pairs.csv has them all.");

  const pager = makePager(byId("suspect-rows"), 15, suspectRow);
  const filtered = makeFilters(suspects);
  let order = null;
  const update = () => {
    const shown = filtered().sort(order);
    pager.show(shown);
    fill(byId("tick-only"), shown.length < suspects.length ? `Tick only these ${whole(shown.length)}` : "Tick all");
  };
  const tick = (pairs) => {
    ticked.clear();
    for (const pair of pairs) ticked.add(pair);
    for (const box of byId("suspect-rows").querySelectorAll("[type=checkbox]")) box.checked = pairs.length > 0;
    describeRepairs();
  };

  tick(suspects);
  fill(byId("suspect-pager"), pager.controls);
  makeSorting((chosen) => {
    order = chosen;
    update();
  });
  byId("filter-name").addEventListener("input", update);
  for (const menu of byId("filters").querySelectorAll("select[id^=filter]")) menu.addEventListener("change", update);
  byId("tick-only").addEventListener("click", () => tick(filtered()));
  byId("tick-none").addEventListener("click", () => tick([]));
  byId("download").addEventListener("click", () => downloadRepairs(suspects.filter((pair) => ticked.has(pair))));
}
