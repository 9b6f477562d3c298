// Writes each group's name on the map, since a hundred colours cannot be told apart.
"use strict";

const TAG_HEIGHT = 14;
const MOST_TAGS = 200;

// For each group, the largest first, the sample where it is densest: a group may lie in pieces.
function tagAnchors({ groupOf, text }, placeOf) {
  const groups = d3.nest().key(groupOf).entries(mappedSamples.filter((sample) => groupOf(sample) >= 0));
  return groups.sort((a, b) => b.values.length - a.values.length).map(({ key, values }) => {
    const some = values.filter((_, i) => i % Math.ceil(values.length / 60) === 0);
    const places = some.map(placeOf);
    const spread = places.map(([x, y]) => d3.sum(places, ([u, v]) => Math.sqrt(Math.hypot(x - u, y - v))));
    return { group: Number(key), text: text(Number(key)), sample: some[d3.scan(spread)] };
  });
}

// The nearest free place on a spiral around (x, y), or undefined.
function freePlace(x, y, width, taken, [right, bottom]) {
  for (let step = 0; step < 120; step++) {
    const [radius, angle] = [6 * Math.sqrt(step), step * 2.4];
    const tag = { x: x + radius * Math.sin(angle), y: y - radius * Math.cos(angle), width };
    const inside = Math.min(tag.x, right - tag.x) >= width / 2 && Math.min(tag.y, bottom - tag.y) >= TAG_HEIGHT / 2;
    const touches = (other) =>
      Math.abs(other.y - tag.y) < TAG_HEIGHT && Math.abs(other.x - tag.x) < (other.width + width) / 2;
    if (inside && !taken.some(touches)) return tag;
  }
  return undefined;
}

// Where the groups are small, a tag goes above its group so as not to hide it.
function drawTags(anchors, screenOf, size, isDimmed) {
  const inView = anchors.map((anchor) => ({ ...anchor, at: screenOf(anchor.sample) }))
    .filter(({ at }) => at.every((value, axis) => value >= 0 && value <= size[axis])).slice(0, MOST_TAGS);
  const many = anchors.length > 30;
  const taken = [];
  byId("map-tags").classList.toggle("many", many);
  fill(byId("map-tags"), inView.map(({ group, text, at: [x, y] }) => {
    const tag = freePlace(x, many || mappedCount < 40 * anchors.length ? y - 12 : y, 7.2 * text.length + 4, taken, size);
    if (!tag) return null;
    taken.push(tag);
    return svg("g", { class: isDimmed(group) ? "dimmed" : "" },
               Math.hypot(tag.x - x, tag.y - y) > 14 && svg("line", { x1: x, y1: y, x2: tag.x, y2: tag.y }),
               svg("text", { x: tag.x, y: tag.y }, text));
  }));
}
