// Lets the pointer and the keyboard choose samples on the map. `view` is from map.js.
"use strict";

const POINTER_REACH = 16;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The mapped sample of the least cost, given its offset from (x, y); null if every cost is infinite.
function cheapestSample(view, [x, y], cost) {
  const costs = mappedSamples.map((sample) => {
    const [u, v] = view.screenOf(sample);
    return cost(u - x, v - y);
  });
  const sample = d3.scan(costs);
  return costs[sample] < Infinity ? sample : null;
}

function showTip(view, sample) {
  const tip = byId("map-tip");
  tip.hidden = sample === null;
  if (sample === null) return;
  fill(tip, named(clipped(ids[sample], 60)), clusterTitle(clusterOf(sample)),
       laterViews.length > 0 && `, ${findingName(gravestFinding(sample)).toLowerCase()}`);
  const [x, y] = view.screenOf(sample);
  tip.style.left = `${Math.max(0, Math.min(x - tip.offsetWidth / 2, view.size[0] - tip.offsetWidth))}px`;
  tip.style.top = `${y > tip.offsetHeight + 10 ? y - tip.offsetHeight - 10 : y + 10}px`;
}

function listenToPointer(map, view) {
  const under = (event) => cheapestSample(view, d3.clientPoint(map, event), (dx, dy) =>
    (Math.hypot(dx, dy) <= POINTER_REACH ? Math.hypot(dx, dy) : Infinity));
  map.addEventListener("pointermove", (event) => showTip(view, event.buttons ? null : under(event)));
  map.addEventListener("pointerleave", () => showTip(view, null));
  map.addEventListener("click", (event) => choose({ sample: under(event) }));
}

// The nearest sample that lies more in that direction than across it, and a visible step away.
function sampleTowards(view, [alongX, alongY]) {
  if (choice.sample === null || clusterOf(choice.sample) < 0)
    return cheapestSample(view, view.size.map((side) => side / 2), Math.hypot);
  return cheapestSample(view, view.screenOf(choice.sample), (dx, dy) => {
    const [ahead, aside] = [dx * alongX + dy * alongY, Math.abs(dx * alongY - dy * alongX)];
    return ahead > Math.max(aside / 2, 4) ? ahead + 2 * aside : Infinity;
  }) ?? choice.sample;
}

// Within the chosen cluster, if there is one.
function sampleInTurn(step) {
  const samples = mappedSamples.filter((sample) => choice.cluster === null || clusterOf(sample) === choice.cluster);
  const at = samples.indexOf(choice.sample);
  return samples.at(at < 0 ? Math.min(step, 0) : (at + step) % samples.length) ?? null;
}

function listenToKeys(map, view) {
  const actions = {
    "n": () => choose({ sample: sampleInTurn(1) }),
    "p": () => choose({ sample: sampleInTurn(-1) }),
    "+": () => view.zoomBy(2),
    "=": () => view.zoomBy(2),
    "-": () => view.zoomBy(0.5),
    "Escape": () => choose(choice.sample === null ? { cluster: null } : { sample: null }),
  };
  for (const [key, direction] of Object.entries(ARROWS))
    actions[key] = () => choose({ sample: sampleTowards(view, direction) });
  map.addEventListener("keydown", (event) => {
    const action = actions[event.key] ?? actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
