// The repairs that the reader has ticked, and their download.
"use strict";

const ticked = new Set();

// As in pairs.csv, an id that a spreadsheet would run gets a ' in front.
function idCell(id) {
  const isNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(id);
  const text = /^[=+\-@\t\r]/.test(id) && !isNumber ? `'${id}` : id;
  return /[,;"\t\r\n ]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const repairLine = ({ id, view, partner, sureness, finding }) =>
  `${[idCell(id), view, idCell(partner ?? ""), sureness ?? "", finding]}\n`;

function downloadRepairs(pairs) {
  if (pairs.length === 0) return;
  const lines = ["id,view,partner,partner_probability,finding\n", ...pairs.map(repairLine)];
  const address = URL.createObjectURL(new Blob([lines.join("")], { type: "text/csv" }));
  html("a", { href: address, download: "repairs.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

// A row that a repair takes stays with its old sample too, unless that one's repair is also made.
function rowsUsedTwice() {
  const pairs = [...ticked];
  const freed = new Set(pairs.map(({ view, id }) => `${view} ${id}`));
  return pairs.filter(({ view, partner }) => partner !== null && !freed.has(`${view} ${partner}`)).length;
}

function describeRepairs() {
  const twice = rowsUsedTwice();
  fill(byId("download"), `Download ${counted(ticked.size, "repair")} as CSV`);
  byId("download").setAttribute("aria-disabled", ticked.size === 0);
  fill(byId("repairs-note"), "A repair gives the sample its partner's row; with no partner, it drops the wrong row. ",
       twice > 0 && strong(`${counted(twice, "row")} would be used twice, since the sample that has ` +
                           `${byNumber(twice, "it", "each")} now is not ticked.`, "alarm"));
}
