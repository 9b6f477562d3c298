// Offers a table as a CSV file.
/* global html */
/* exported downloadTable */
"use strict";

// As in files/names.c, a text that a spreadsheet would run gets a ' in front.
function csvCell(value) {
  const given = String(value);
  const bare = given.replace(/^'+/, "");
  const isNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(bare);
  const text = /^[=+\-@\t\r]/.test(bare) && !isNumber ? `'${given}` : given;
  return /[,;"\t\r\n ]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function downloadTable(name, lines) {
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
  const address = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}
