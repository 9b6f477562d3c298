// The list of decisions, which sorts and filters.
"use strict";

const DECISION_ORDERS = {
  "Surest first": (a, b) => (b.sureness ?? -1) - (a.sureness ?? -1),
  "Least sure first": (a, b) => (a.sureness ?? -1) - (b.sureness ?? -1),
  "Largest first": (a, b) => b.size - a.size,
  "Name": (a, b) => nameOrder(a.pairs[0].id, b.pairs[0].id),
};

// Fills a menu with the values that the suspects have, and returns a test of a pair.
function filterMenu(name, valueOf, text) {
  const values = [...new Set(suspects.map(valueOf))].sort(d3.ascending);
  const menu = fill(byId(`filter-${name}`), option("", "any"), values.map((value) => option(value, text(value))));
  menu.parentNode.hidden = values.length < 2;
  return (pair) => menu.value === "" || String(valueOf(pair)) === menu.value;
}

// A decision passes if one of its pairs does.
function filteredDecisions(tests) {
  const [text, least] = [byId("filter-name").value.trim().toLowerCase(), Number(byId("filter-sureness").value)];
  const passes = (pair) => Object.values(tests).every((test) => test(pair)) &&
    (!text || [pair.id, pair.partner?.id].some((name) => name?.toLowerCase().includes(text)));
  return decisions.filter(({ pairs, sureness }) => (sureness ?? 0) >= least && pairs.some(passes));
}

function describeTicks(kept = true) {
  const ticked = decisions.filter(isTicked);
  const drops = ticked.filter(({ moves }) => moves === 0).length;
  fill(byId("download"), `Download ${whole(ticked.length)} of ${counted(decisions.length, "decision")}`);
  fill(byId("repairs-note"), drops > 0 && strong(`${counted(drops, "row")} will be dropped. `, "alarm"),
       !kept && strong("This browser does not keep the ticks, so download them before you leave. ", "alarm"),
       "To apply them, give the file to ", code("corregen repair"), " as ", code("--decisions repairs.csv"), ".");
}

function showSuspects() {
  byId("suspects").hidden = false;
  if (isMatch) fill(byId("suspects-title"), "Pairs found");
  fill(byId("suspects-note"), "Changes that are at least 90% sure start ticked, and a drop never does. ",
       suspects.length < suspectCount &&
         `This page has room for ${whole(suspects.length)} of the ${whole(suspectCount)}, and prefers the surest. pairs.csv has them all.`);
  fill(byId("filter-sureness"), option(0, "any"), [0.8, 0.9, 0.95, 0.99].map((share) => option(share, `${chance(share)} sure`)));
  fill(byId("sorting"), Object.keys(DECISION_ORDERS).map((name) => option(name, name)));
  byId("load-remote").parentNode.hidden = ![figures.samples, figures.suspects.others].some(({ notes }) =>
    notes.some((column) => isPictures(column) && column.cells.some(isRemote)));

  const pager = makePager(byId("suspect-rows"), 10, (decision) =>
    decisionBlock(decision, (changed, tick) => describeTicks(setTicks([changed], () => tick))));
  const tests = {
    finding: filterMenu("finding", (pair) => pair.finding, findingName),
    cause: filterMenu("cause", (pair) => pair.cause || "unknown", String),
    view: filterMenu("view", (pair) => pair.view, viewName),
  };
  const update = () => {
    const shown = filteredDecisions(tests).sort(DECISION_ORDERS[byId("sorting").value]);
    pager.show(shown);
    fill(byId("tick-shown"), shown.length < decisions.length ? `Tick these ${whole(shown.length)}` : "Tick all");
  };
  const tickWith = (id, whichOf, tickOf) => byId(id).addEventListener("click", () => {
    describeTicks(setTicks(whichOf(), tickOf));
    pager.redraw();
  });

  columnFilter("filter-column", (test) => {
    tests.column = ({ sample }) => !test || test(sample);
    update();
  });
  follow(["level", "clusterNames"], () => {
    tests.cluster = filterMenu("cluster", (pair) => clusterOf(pair.sample), clusterLabel);
    update();
  });
  fill(byId("suspect-pager"), pager.controls);
  byId("filter-name").addEventListener("input", update);
  for (const menu of byId("filters").querySelectorAll("select[id]")) menu.addEventListener("change", update);
  byId("load-remote").addEventListener("change", pager.redraw);
  tickWith("tick-shown", () => filteredDecisions(tests), () => true);
  tickWith("tick-none", () => decisions, () => false);
  tickWith("tick-sure", () => decisions, ({ startsTicked }) => startsTicked);
  byId("download").addEventListener("click", downloadRepairs);
  describeTicks();
}
