// Bar and line charts.
"use strict";

// An axis is {domain, title, whole}. `marks` gets the two scales and returns what to draw.
function drawChart(container, height, across, up, marks) {
  drawAtEveryWidth(container, (width) => {
    const [left, right, top, bottom] = [58, width - 14, 8, height - 38];
    const x = d3.scaleLinear(across.domain, [left, right]);
    const y = d3.scaleLinear(up.domain, [bottom, top]).nice(4);
    const axis = (kind, scale, count, wholeOnly, transform) => {
      const ticks = scale.ticks(count).filter((tick) => !wholeOnly || Number.isInteger(tick));
      const format = d3.format(ticks.at(-1) >= 10000 ? "~s" : ",~g");
      const made = kind(scale).tickValues(ticks).tickSizeOuter(0).tickFormat(format);
      return d3.select(svg("g", { class: "axis", transform })).call(made).node();
    };
    const title = (transform, text) => svg("text", { transform, "text-anchor": "middle" }, text);
    fill(container, picture(
      width, height, `${up.title} by ${across.title}`, marks(x, y),
      axis(d3.axisBottom, x, width / 70, across.whole, `translate(0 ${bottom})`),
      axis(d3.axisLeft, y, 4, up.whole, `translate(${left} 0)`),
      title(`translate(${(left + right) / 2} ${height - 4})`, across.title),
      title(`translate(10 ${(top + bottom) / 2}) rotate(-90)`, up.title)));
  });
}

// `counts` are those of equal bins from 0 to 1.
function drawHistogram(container, acrossTitle, upTitle, counts, color) {
  const up = { domain: [0, Math.max(1, ...counts)], title: upTitle, whole: true };
  drawChart(container, 190, { domain: [0, 1], title: acrossTitle }, up, (x, y) =>
    counts.map((count, bin) => {
      const [from, to] = [bin / counts.length, (bin + 1) / counts.length];
      const height = count > 0 ? Math.max(y(0) - y(count), 1.5) : 0;
      return svg("rect", {
        x: x(from) + 1, width: x(to) - x(from) - 2, y: y(0) - height, height, fill: color((from + to) / 2),
      });
    }));
}

// Points are [x, y] with whole x. `marked` is an x to put a dot on; `band` is {until, text}.
function drawLine(container, acrossTitle, upTitle, points, { marked, band }) {
  const [first, last] = d3.extent(points, (point) => point[0]);
  const [low, high] = d3.extent(points, (point) => point[1]);
  const margin = 0.05 * (high - low || Math.abs(high) || 1);
  const across = { domain: first < last ? [first, last] : [first - 1, last + 1], title: acrossTitle, whole: true };

  drawChart(container, 200, across, { domain: [low - margin, high + margin], title: upTitle }, (x, y) => {
    const [bottom, top] = y.range();
    const bandWidth = band ? x(Math.min(band.until, last)) - x(first) : 0;
    return [
      bandWidth > 0 && svg("rect", { class: "band", x: x(first), width: bandWidth, y: top, height: bottom - top }),
      bandWidth > 60 && svg("text", { x: x(first) + 6, y: bottom - 6 }, band.text),
      svg("path", { class: "line", d: d3.line()(points.map(([a, b]) => [x(a), y(b)])) }),
      points.filter(([a]) => a === marked).map(([a, b]) => svg("circle", { class: "dot", cx: x(a), cy: y(b), r: 4.5 })),
    ];
  });
}
