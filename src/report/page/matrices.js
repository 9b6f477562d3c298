// The heat maps of Q, and the confusion matrix.
"use strict";

const orderBy = (keys) => [...keys.keys()].sort((a, b) => keys[a] - keys[b]);

// One pixel for each entry, with the clusters' colours along the top and the left.
function posteriorCanvas({ rows, columns, levels }) {
  const bytes = atob(levels);
  const [down, across] = [orderBy(rows), orderBy(columns)];
  const image = new ImageData(across.length, down.length);
  down.forEach((row, i) => across.forEach((column, j) => {
    const color = along(DENSITY_RAMP, bytes.charCodeAt(row * columns.length + column) / 255);
    image.data.set([...color, 255], 4 * (i * across.length + j));
  }));

  const strip = Math.ceil(down.length / 64);
  const canvas = html("canvas", {
    width: across.length + strip, height: down.length + strip,
    role: "img", "aria-label": "A heat map of Q",
  });
  const pen = canvas.getContext("2d");
  pen.putImageData(image, strip, strip);
  const mark = (cluster, ...box) => {
    pen.fillStyle = clusterColor(cluster);
    pen.fillRect(...box);
  };
  down.forEach((row, i) => mark(rows[row], 0, strip + i, strip, 1));
  across.forEach((column, j) => mark(columns[column], strip + j, 0, 1, strip));
  return canvas;
}

function drawPosteriors(snapshots) {
  const stages = snapshots.length === 3 ? ["Early, epoch", "Midway, epoch", "Late, epoch"] : [];
  byId("posteriors").append(...snapshots.map((snapshot, i) =>
    html("div", {}, html("h3", {}, `${stages[i] ?? "Epoch"} ${snapshot.epoch}`),
         posteriorCanvas(snapshot))));
  byId("posterior-legend").append(...rampLegend(DENSITY_RAMP, "Q ≤ 1e-8", "1 (log scale)"));
}

// Each cluster goes under the class that it holds most of, which makes a diagonal.
function confusionColumns({ clusters, lines }) {
  return orderBy(clusters.map((_, column) => {
    const counts = lines.map((line) => line.counts[column]);
    const most = Math.max(...counts);
    return counts.indexOf(most) + 1 / (2 + most);
  }));
}

const clipped = (text, length) => {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
};

function confusionCell(line, count, cluster, box, withText) {
  const share = count / sum(line.counts);
  const tip = svg("title", {}, `class ${line.name}, cluster ${cluster}: ${counted(count, "sample")}`);
  const fill = rgb(along(DENSITY_RAMP, 0.04 + 0.86 * share ** 0.7));
  const cell = svg("g", {}, tip, svg("rect", { ...box, fill }));
  const at = { x: box.x + box.width / 2, y: box.y + box.height / 2 + 4, "text-anchor": "middle" };
  if (withText)
    cell.append(svg("text", { ...at, class: share > 0.5 ? "on-dark" : "on-light" }, String(count)));
  return cell;
}

function drawConfusion(container, confusion) {
  const { clusters, lines } = confusion;
  const order = confusionColumns(confusion);
  const digits = String(Math.max(...lines.flatMap((line) => line.counts))).length;

  drawAtEveryWidth(container, (room) => {
    const names = lines.map((line) => clipped(line.name, room < 500 ? 12 : 28));
    const left = 14 + 6.5 * Math.max(5, ...names.map((name) => name.length));
    const wide = Math.max(10, Math.min(100, Math.floor((room - left) / order.length)));
    const [high, top] = [Math.max(12, Math.min(wide, 26)), 36];
    const everyNth = Math.ceil((7 * String(clusters.at(-1)).length + 2) / wide);
    const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
    const picture = svg(
      "svg", { width: left + wide * order.length, height: top + high * lines.length },
      label(left - 8, top - 7, "end", "class"), label(left, 12, "start", "cluster"),
      ...names.map((name, i) => label(left - 8, top + high * (i + 0.5) + 4, "end", name)));

    order.forEach((column, j) => {
      const x = left + wide * j;
      if (j % everyNth === 0)
        picture.append(label(x + wide / 2, top - 9, "middle", String(clusters[column])));
      const fill = clusterColor(clusters[column]);
      picture.append(svg("rect", { x, y: top - 5, width: wide - 1, height: 3, fill }));
      lines.forEach((line, i) => {
        const box = { x, y: top + high * i, width: wide - 1, height: high - 1 };
        if (line.counts[column] > 0)
          picture.append(confusionCell(line, line.counts[column], clusters[column], box,
                                       wide >= 7 * digits + 3));
      });
    });
    container.replaceChildren(picture);
  });
}
