// How the model came about: the cluster counts tried, the loss, and heat maps of Q.
"use strict";

function showCandidates() {
  const tried = summary.cluster_candidates.filter(({ score }) => score !== null)
    .map(({ clusters, score }) => [clusters, score]).sort((a, b) => a[0] - b[0]);
  if (tried.length === 0) return;
  byId("candidates").hidden = false;
  drawLine(byId("candidate-chart"), "clusters", "score", tried, { marked: clusterCount });
  const others = tried.filter(([count]) => count !== clusterCount).sort((a, b) => b[1] - a[1]).slice(0, 2);
  fill(byId("candidate-caption"),
       "The score is high where the clusters stand apart, keep close neighbours together and share out the samples. ",
       "The dot marks the count that was chosen. ",
       others.length > 0 && `Next best: ${listed(others.map(([count]) => count))}. `,
       "Where the curve is flat, those counts serve about as well.");
}

// One pixel for each entry, with the clusters' colours along the top and the left.
function posteriorCanvas({ rows, columns, levels }) {
  const bytes = atob(levels);
  const [down, across] = [orderBy(rows), orderBy(columns)];
  const { r, g, b } = d3.rgb(DENSITY_COLOR);
  const image = new ImageData(across.length, down.length);
  down.forEach((row, i) => across.forEach((column, j) => {
    const level = bytes.charCodeAt(row * columns.length + column);
    image.data.set([r, g, b, 255 * posteriorDensity(level / 255)], 4 * (i * across.length + j));
  }));

  const strip = Math.ceil(down.length / 64);
  const canvas = html("canvas", {
    width: across.length + strip, height: down.length + strip, role: "img", "aria-label": "A heat map of Q",
  });
  const pen = canvas.getContext("2d");
  pen.putImageData(image, strip, strip);
  const mark = (cluster, ...box) => {
    pen.fillStyle = groupColor(cluster);
    pen.fillRect(...box);
  };
  down.forEach((row, i) => mark(rows[row], 0, strip + i, strip, 1));
  across.forEach((column, j) => mark(columns[column], strip + j, 0, 1, strip));
  return canvas;
}

const posteriorDensity = (level) => level ** 1.5;

function showTraining({ losses, snapshots }) {
  if (losses.length === 0) return;
  byId("training").hidden = false;
  const band = { until: summary.settings.warmup_epochs, text: "warm-up" };
  drawLine(byId("loss"), "epoch", "loss", losses, { band, marked: losses.at(-1)[0] });
  fill(byId("loss-caption"), "The mean loss of each epoch", summary.resumed && " since the run was resumed", ". ",
       band.until > 0 && "Warm-up trusts the given pairs; after it, Q is inferred.");

  const stages = snapshots.length === 3 ? ["Early, epoch", "Midway, epoch", "Late, epoch"] : [];
  byId("posterior-figure").hidden = snapshots.length === 0;
  fill(byId("posteriors"), snapshots.map((snapshot, i) =>
    html("div", {}, html("h3", {}, `${stages[i] ?? "Epoch"} ${snapshot.epoch}`), posteriorCanvas(snapshot))));
  fill(byId("posterior-legend"), rampLegend((level) => densityColor(posteriorDensity(level)), "Q ≤ 1e-8", "1 (log scale)"));
}
