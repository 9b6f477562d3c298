// Bar and line charts in SVG.
"use strict";

// About `count` round numbers within the domain, no closer than `finest`.
function roundTicks([low, high], count, finest = 0) {
  const rough = Math.max((high - low) / count, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step + 0);
}

const scale = ([low, high], from, to) => (value) =>
  from + ((value - low) / (high - low)) * (to - from);

function padded([low, high], share) {
  const margin = (high - low) * share || Math.abs(high) * share || 1;
  return [low - margin, high + margin];
}

const tickText = (value) =>
  value.toLocaleString("en", {
    maximumSignificantDigits: 6,
    notation: value >= 10000 ? "compact" : "standard",
  });

// An axis is {domain, title, finest, tickSpace}. `marks` gets the two scales and returns what to draw.
function drawChart(container, height, across, up, marks) {
  drawAtEveryWidth(container, (width) => {
    const upTicks = roundTicks(up.domain, 4, up.finest);
    const left = 24 + 6.5 * Math.max(...upTicks.map((tick) => tickText(tick).length));
    const [right, top, bottom] = [width - 10, 8, height - 36];
    const x = scale(across.domain, left, right);
    const y = scale(up.domain, bottom, top);
    const centered = (at, text) => svg("text", { ...at, "text-anchor": "middle" }, text);
    const rule = (kind, at) => svg("line", { class: kind, x1: left, x2: right, y1: at, y2: at });
    const acrossTicks = roundTicks(across.domain, width / across.tickSpace, across.finest);

    container.replaceChildren(svg(
      "svg", { width, height, role: "img", "aria-label": `${up.title} by ${across.title}` },
      ...upTicks.map((tick) => rule("grid", y(tick))),
      ...marks(x, y),
      rule("axis", bottom),
      ...upTicks.map((tick) =>
        svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, tickText(tick))),
      ...acrossTicks.map((tick) => centered({ x: x(tick), y: bottom + 15 }, tickText(tick))),
      centered({ x: (left + right) / 2, y: height - 4 }, across.title),
      centered({ transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)` }, up.title),
    ));
  });
}

// A bar is {from, to, count, tip, paint}, where `paint` holds its attributes.
function drawBars(container, height, across, title, bars) {
  const highest = Math.max(1, ...bars.map((bar) => bar.count));
  drawChart(container, height, across, { domain: [0, highest * 1.05], title, finest: 1 }, (x, y) =>
    bars.map(({ from, to, count, tip, paint }) => {
      const width = x(to) - x(from);
      const gap = width > 4 ? width * 0.07 : 0;
      const box = { x: x(from) + gap, width: width - 2 * gap, y: y(count), height: y(0) - y(count) };
      return svg("rect", { ...box, ...paint }, svg("title", {}, tip));
    }));
}

// Points are [x, y] with whole x. `marked` is an x to put a dot on; `band` is {until, text}.
function drawLine(container, height, acrossTitle, upTitle, points, { marked, band }) {
  const [first, last] = extent(points.map((point) => point[0]));
  const domain = first < last ? [first, last] : [first - 1, last + 1];
  const across = { domain, title: acrossTitle, finest: 1, tickSpace: 50 };
  const up = { domain: padded(extent(points.map((point) => point[1])), 0.08), title: upTitle };

  drawChart(container, height, across, up, (x, y) => {
    const marks = [];
    if (band?.until > first) {
      const width = x(Math.min(band.until, last)) - x(first);
      const [bottom, top] = up.domain.map(y);
      marks.push(svg("rect", { class: "band", x: x(first), width, y: top, height: bottom - top }));
      if (width > 7 * band.text.length)
        marks.push(svg("text", { x: x(first) + 6, y: bottom - 6 }, band.text));
    }
    marks.push(svg("polyline", { class: "line", points: points.map(([a, b]) => `${x(a)},${y(b)}`) }));
    for (const [a, b] of points.filter((point) => point[0] === marked))
      marks.push(svg("circle", { class: "dot", cx: x(a), cy: y(b), r: 4.5 }));
    return marks;
  });
}
