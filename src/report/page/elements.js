// Makes elements. Text enters the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);

// Children may be nested in arrays, and `false` or null is left out.
function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// An attribute that is a function listens for the event of its name.
function dressed(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes))
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  return fill(node, children);
}

const html = (tag, attributes = {}, ...children) =>
  dressed(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  dressed(document.createElementNS(d3.namespaces.svg, tag), attributes, children);

const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, children);
const option = (value, text) => html("option", { value }, text);
const note = (...children) => html("p", { class: "note" }, children);
const listItem = (...children) => html("li", {}, children);
const code = (text) => html("code", {}, text);
const definition = (term, ...value) => html("div", {}, html("dt", {}, term), html("dd", {}, value));

// A user's name, whose direction of writing must not reorder the words around it.
const named = (text) => html("bdi", { class: "name" }, text);

const shareBar = (share, color) =>
  html("span", { class: "share" }, html("span", { style: `width: ${100 * share}%; background: ${color}` }));

// Draws now, and again whenever the container's width changes, so that text keeps its size.
function drawAtEveryWidth(container, draw) {
  let width = container.clientWidth;
  draw(width);
  new ResizeObserver(() => {
    if (container.clientWidth > 0 && container.clientWidth !== width)
      requestAnimationFrame(() => draw((width = container.clientWidth)));
  }).observe(container);
}

// The view box lets a printer scale the picture to its paper.
const picture = (width, height, label, ...children) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
      children);
