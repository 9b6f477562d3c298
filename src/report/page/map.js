// The map: dots on a canvas, under a picture with the tags and the chosen sample.
"use strict";

// A sample that is not on the map stands where its nearest neighbour does.
function placeOf(sample) {
  const at = 2 * (sample < mappedCount ? sample : neighborsOf(sample)[0]);
  return [figures.map.places[at], figures.map.places[at + 1]];
}

// Where the samples are on the screen, and the means to change that.
function makeMapView(map, redraw) {
  const ranges = [0, 1].map((axis) => d3.extent(mappedSamples, (sample) => placeOf(sample)[axis]));
  const [x, y] = ranges.map((range) => d3.scaleLinear().domain(range));
  const surface = d3.select(map);
  const zoom = d3.zoom().scaleExtent([1, 256]).clickDistance(4);
  const view = {
    size: [0, 0],
    transform: d3.zoomIdentity,
    screenOf(sample) {
      const [u, v] = placeOf(sample);
      return view.transform.apply([x(u), y(v)]);
    },
    zoomTo: (transform) => zoom.transform(surface, transform),
    zoomBy: (factor) => zoom.scaleBy(surface, factor, isPlaced(choice.sample) ? view.screenOf(choice.sample) : undefined),
    reveal(sample) {
      const place = view.screenOf(sample);
      if (place.some((value, axis) => value < 8 || value > view.size[axis] - 8))
        zoom.translateTo(surface, ...view.transform.invert(place));
    },
    resize() {
      const [width, height] = (view.size = [map.clientWidth, map.clientHeight]);
      x.range([20, width - 20]);
      y.range([height - 16, 24]);
      zoom.extent([[0, 0], view.size]).translateExtent([[0, 0], view.size]);
      view.zoomTo(d3.zoomIdentity);
    },
  };

  // The wheel and one finger scroll the page, unless the reader is plainly working in the map.
  zoom.filter(() => {
    const { type, ctrlKey, touches, button: pressed } = d3.event;
    if (type === "wheel") return ctrlKey;
    return touches ? touches.length > 1 || view.transform.k > 1 : !pressed;
  }).wheelDelta(() => -Math.max(-0.5, Math.min(0.5, d3.event.deltaY * 0.02))).on("zoom", () => {
    view.transform = d3.event.transform;
    surface.style("touch-action", view.transform.k > 1 ? "none" : "pan-y");
    redraw();
  });
  surface.call(zoom);
  return view;
}

const isPlaced = (sample) => sample !== null && clusterOf(sample) >= 0;

// The dots in the order of their drawing. A marker is shown in every cluster, for comparison.
function dotsOf(coloring) {
  const singled = choice.cluster !== null && !choice.coloring.startsWith("marker");
  return mappedSamples.map((sample) => {
    const dimmed = (singled && clusterOf(sample) !== choice.cluster) || choice.filter?.(sample) === false;
    return dimmed ? { sample, color: `${NO_VALUE_COLOR}30`, front: -1 }
                  : { sample, color: coloring.color(sample), front: coloring.front?.(sample) ?? 0 };
  }).sort((a, b) => a.front - b.front);
}

function paintDots(canvas, dots, view) {
  const [width, height] = view.size;
  const density = Math.max(devicePixelRatio, 2);
  Object.assign(canvas, { width: width * density, height: height * density });
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  pen.globalAlpha = 0.85;
  const radius = Math.min(5, Math.max(1.4, width / 5 / Math.sqrt(dots.length)) * view.transform.k ** 0.35);
  for (const { sample, color } of dots) {
    const [x, y] = view.screenOf(sample);
    if (x < -radius || x > width + radius || y < -radius || y > height + radius) continue;
    pen.fillStyle = color;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

function markChosenSample(view) {
  const ring = (sample, r, kind) => {
    const [cx, cy] = view.screenOf(sample);
    return svg("circle", { cx, cy, r, class: kind });
  };
  fill(byId("map-marks"), isPlaced(choice.sample) && [
    neighborsOf(choice.sample).map((neighbor) => ring(neighbor, 4, "neighbor")),
    ring(choice.sample, 10, "halo"), ring(choice.sample, 10, "chosen")]);
}

function showMap() {
  const map = byId("map");
  let [dots, anchors, tagsAreClusters] = [[], [], true];
  const redraw = () => {
    map.querySelector("svg").setAttribute("viewBox", `0 0 ${view.size.join(" ")}`);
    paintDots(map.querySelector("canvas"), dots, view);
    drawTags(anchors, view.screenOf, view.size,
             (group) => tagsAreClusters && choice.cluster !== null && group !== choice.cluster);
    markChosenSample(view);
  };
  const view = makeMapView(map, redraw);

  showColoringMenu();
  columnFilter("map-filter", (filter) => choose({ filter }));
  follow(["coloring", "cluster", "level", "clusterNames", "filter"], () => {
    const coloring = chosenColoring();
    dots = dotsOf(coloring);
    tagsAreClusters = choice.coloring === "cluster" || !coloring.tags;
    anchors = tagAnchors(coloring.tags ?? { groupOf: clusterOf, text: (cluster) => clipped(clusterLabel(cluster), 14) }, placeOf);
    fill(byId("map-legend"),
         html("strong", {}, `Coloured by ${coloring.name}`, choice.cluster !== null && `, with cluster ${choice.cluster} chosen`,
              choice.filter && `, with ${whole(mappedSamples.filter(choice.filter).length)} that pass the filter`),
         coloring.legend());
    if (view.size[0] > 0) redraw();
  });
  drawAtEveryWidth(map, view.resize);
  follow(["sample"], () => {
    if (isPlaced(choice.sample)) view.reveal(choice.sample);
    markChosenSample(view);
  });

  listenToPointer(map, view);
  listenToKeys(map, view);
  byId("zoom-in").addEventListener("click", () => view.zoomBy(2));
  byId("zoom-out").addEventListener("click", () => view.zoomBy(0.5));
  byId("zoom-reset").addEventListener("click", () => view.zoomTo(d3.zoomIdentity));
  addEventListener("beforeprint", () => view.zoomTo(d3.zoomIdentity));

  fill(byId("map-caption"),
       mappedCount < summary.rows - summary.unclustered_rows && `A random ${whole(mappedCount)} of the samples. `,
       "Similar samples lie close; the gaps between groups mean little. ");
}
