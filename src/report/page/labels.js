// The scores against the labels, and the confusion matrix.
"use strict";

const orderBy = (keys) => d3.range(keys.length).sort((a, b) => keys[a] - keys[b]);

// Each cluster goes under the class that it holds most of, which makes a diagonal.
const confusionColumns = ({ clusters, counts }) => orderBy(clusters.map((_, column) => {
  const line = d3.scan(counts, (a, b) => b[column] - a[column]);
  return line + 1 / (2 + counts[line][column]);
}));

// Every class and cluster keeps its name. Cells shrink to a least size, and then the figure scrolls.
function drawConfusion(room, names, { clusters, counts }, order) {
  const shown = names.map((name) => clipped(name, room < 500 ? 12 : 28));
  const left = 12 + 6.5 * Math.max(5, ...shown.map((name) => name.length));
  const wide = Math.max(11, Math.min(72, (room - left) / order.length));
  const [high, top] = [Math.min(wide, 26), 48];
  const dense = wide < 17;
  const fits = (number) => wide >= (dense ? 5.5 : 7) * String(number).length + 1;
  const upright = !dense && fits(clusters.at(-1));
  const text = (x, y, anchor, content, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, content);

  const heads = order.map((column, j) => {
    const x = left + wide * (j + 0.5);
    return [
      text(0, 0, upright ? "middle" : "start", clusters[column], {
        class: "column", transform: upright ? `translate(${x} ${top - 10})` : `translate(${x + 3} ${top - 8}) rotate(-90)`,
      }),
      svg("rect", { x: x - wide / 2, y: top - 5, width: wide - 1, height: 3, fill: groupColor(clusters[column]) })];
  });
  const lines = counts.map((line, i) => {
    const [y, total] = [top + high * i, d3.sum(line)];
    const cells = order.map((column, j) => {
      const [x, count, share] = [left + wide * j, line[column], line[column] / total];
      return count > 0 && svg(
        "g", { class: "cell" }, svg("title", {}, `class ${names[i]}, cluster ${clusters[column]}: ${counted(count, "sample")}`),
        svg("rect", { x, y, width: wide - 1, height: high - 1, fill: shareColor(share) }),
        fits(count) && text(x + wide / 2, y + high / 2 + 3, "middle", count, { class: share > 0.6 ? "on-dark" : "on-light" }));
    });
    return [i % 2 === 0 && svg("rect", { class: "band", x: left, y, width: wide * order.length, height: high - 1 }),
            text(left - 8, y + high / 2 + 3, "end", shown[i], { class: "row" }), cells];
  });
  return picture(
    Math.round(left + wide * order.length), Math.ceil(top + high * counts.length), "Samples by class and cluster",
    text(left - 8, top - 10, "end", "class"), text(left, 12, "start", "cluster"),
    svg("g", { class: dense ? "dense" : "" }, heads, lines));
}

const shareColor = (share) => densityColor(0.08 + 0.92 * share ** 0.7);

function showLabels(scores, { classes, names, confusion }) {
  byId("labels").hidden = false;
  fill(byId("scores"), Object.entries({
    "Accuracy": scores.acc, "NMI": scores.nmi, "ARI": scores.ari, "Fowlkes–Mallows": scores.fowlkes_mallows,
  }).map(([name, share]) => definition(name, percent(share))));

  const [figure, order] = [byId("confusion"), confusionColumns(confusion)];
  drawAtEveryWidth(figure, (room) => fill(figure, drawConfusion(room, names, confusion, order)));
  const reading = html("span", { role: "status" });
  figure.addEventListener("click", ({ target }) => fill(reading, target.closest(".cell")?.firstChild.textContent));
  fill(byId("confusion-legend"), html("strong", {}, "Share of the class"), rampLegend(shareColor, "0", "100%"), reading);

  const cut = names.length < classes || confusion.clusters.length < clusterCount;
  fill(byId("confusion-caption"), `The ${counted(scores.rows, "labelled sample")} by class and cluster. `,
       cut && `Only the largest ${names.length} classes and ${confusion.clusters.length} clusters are shown. `,
       "The labels played no part in the fit. ", html("span", { class: "control" }, "Click or tap a cell for its count."));
}
