// Shows a long list a page at a time.
"use strict";

// Returns the controls, `show`, which takes the items, and `redraw`. The buttons are never replaced or
// disabled, since either would drop the keyboard's focus.
function makePager(container, pageSize, draw) {
  let [items, first] = [[], 0];
  const place = html("span", { class: "note", role: "status" });
  const back = button({ class: "control", click: () => turn(first - pageSize) }, "Previous");
  const on = button({ class: "control", click: () => turn(first + pageSize) }, "Next");

  function turn(to) {
    if (to < 0 || to >= Math.max(items.length, 1)) return;
    first = to;
    const page = items.slice(first, first + pageSize);
    fill(container, page.map(draw));
    fill(place, items.length === 0 ? "None" :
      `${whole(first + 1)} to ${whole(first + page.length)} of ${whole(items.length)}`);
    back.hidden = on.hidden = items.length <= pageSize;
    back.setAttribute("aria-disabled", first === 0);
    on.setAttribute("aria-disabled", first + pageSize >= items.length);
  }

  function show(newItems) {
    items = newItems;
    turn(0);
  }
  return { controls: html("div", { class: "pager" }, place, back, on), show, redraw: () => turn(first) };
}

// A list with its controls.
function pagedList(items, pageSize, draw) {
  const list = html("ul", { class: "rows" });
  const pager = makePager(list, pageSize, (item) => listItem(draw(item)));
  pager.show(items);
  return [list, items.length > pageSize && pager.controls];
}
