// Uses each framed report as a reader would, and writes down what it saw for test_report.py.
"use strict";

function hoverEverywhere(page, canvas) {
  const box = canvas.getBoundingClientRect();
  const ids = new Set();
  for (let x = 0; x < box.width; x += 12)
    for (let y = 0; y < box.height; y += 12) {
      const at = { clientX: box.left + x, clientY: box.top + y, view: page.defaultView };
      canvas.dispatchEvent(new PointerEvent("pointermove", at));
      if (!page.getElementById("map-tip").hidden)
        ids.add(page.querySelector("#map-tip strong").textContent);
    }
  return [...ids];
}

function probe(page) {
  const all = (selector) => [...page.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const canvas = page.querySelector("#map canvas");
  const byCluster = canvas.toDataURL();
  for (const button of all("button")) button.click();
  return {
    header: page.querySelector("header").innerText,
    recolored: canvas.toDataURL() !== byCluster,
    hovered: hoverEverywhere(page, canvas),
    suspects: texts("#suspects td:first-child"),
    sizes: texts("#sizes title"),
    confusion: texts("#confusion title"),
    heatMaps: texts("#posteriors h3"),
    command: texts("#command")[0],
    markupFromData: all("img, marquee").length,
    undefinedValues: all("header, main").some((node) => /NaN|undefined|null/.test(node.innerHTML)),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  };
}

addEventListener("load", () => {
  const frames = [...document.querySelectorAll("iframe")];
  const seen = frames.map((frame) => [frame.name, probe(frame.contentDocument)]);
  document.body.textContent = encodeURIComponent(JSON.stringify(Object.fromEntries(seen)));
});
