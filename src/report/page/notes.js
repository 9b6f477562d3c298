// The user's texts and pictures about a sample. An entry is from entryOf in data.js.
/* global button, byId, clipped, html, named */
/* exported isPictures, isRemote, notesOf */
"use strict";

const isPictures = (column) => column.base !== null;
const isRemote = (address) => /^https?:\/\//i.test(address);

function image(src) {
  const shown = html("img", {
    src, alt: "", loading: "lazy", referrerpolicy: "no-referrer",
    error: () => shown.replaceWith(html("span", { class: "note" }, "no picture at ", named(clipped(src, 80)))),
  });
  return shown;
}

function remotePicture(address) {
  if (byId("load-remote").checked) return image(address);
  const loader = button({ class: "control", title: address, click: () => loader.replaceWith(image(address)) },
                        "Load from ", named(clipped(address.split("/")[2], 30)));
  return loader;
}

// Any other scheme, and a path that names a host, stay text.
function pictureOf(base, address) {
  if (isRemote(address)) return remotePicture(address);
  const path = address.replaceAll("\\", "/");
  if (/^([a-z][a-z0-9+.-]*:|\/\/)/i.test(path)) return named(clipped(address, 80));
  return image(`${path.startsWith("/") ? "" : `./${base}`}${path}`.split("/").map(encodeURIComponent).join("/"));
}

// `wanted` picks among the columns. Pictures come first.
function notesOf({ columns, index }, wanted = () => true) {
  const shown = columns.notes.filter((column) => wanted(column) && column.cells[index] !== "");
  return [
    shown.filter(isPictures).map(({ base, cells }) => html("div", { class: "picture" }, pictureOf(base, cells[index]))),
    shown.filter((column) => !isPictures(column)).map(({ name, cells }) =>
      html("div", { class: "text" }, html("span", { class: "note" }, named(name), ": "), named(cells[index])))];
}
