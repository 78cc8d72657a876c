"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const GAP = 255, FULL = 250;

function make(tag, attributes = {}, ...children) {
  const isHtml = ["tr", "td", "div", "span", "a"].includes(tag);
  const node = isHtml ? document.createElement(tag) : document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function svgAddress(svg) {
  return URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
}

function sortBy(header) {
  const table = header.closest("table"), column = header.cellIndex, numeric = header.classList.contains("number");
  const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
  table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
  header.ariaSort = descending ? "descending" : "ascending";
  table.querySelectorAll('[aria-expanded="true"]').forEach(toggleTimeline);
  const rows = [...table.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]], sign = descending ? -1 : 1;
    if (!numeric) return sign * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
    return isNaN(x) - isNaN(y) || sign * (x - y) || 0; // empty cells stay last
  });
  table.tBodies[0].append(...rows);
}

function stroke(label, path, width) {
  const { colour, dashes } = data.styles[label];
  const pattern = dashes.map((length) => length * width).join(" ");
  return make("path", { d: path, fill: "none", stroke: colour, "stroke-width": width, "stroke-dasharray": pattern });
}

function chart(title, labels, series, frames) {
  const left = 34, width = 950, top = 22, height = 120;
  const svg = make("svg", { class: "chart", viewBox: "0 0 1000 166", role: "img", "aria-label": title, fill: "currentColor", "font-size": 11 });
  svg.append(make("text", { x: left, y: 13, "font-weight": 600 }, title));
  for (const level of [0, 0.5, 1]) {
    const y = top + height * (1 - level);
    svg.append(make("path", { d: `M${left} ${y}h${width}`, stroke: "currentColor", opacity: 0.2 }));
    svg.append(make("text", { x: left - 6, y: y + 4, "text-anchor": "end" }, level));
    const anchor = ["start", "middle", "end"][level * 2];
    svg.append(make("text", { x: left + width * level, y: 158, "text-anchor": anchor }, `frame ${Math.round(1 + (frames - 1) * level)}`));
  }
  series.forEach((packed, index) => {
    const values = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const steps = [...values].map((value, at) => {
      const x = left + (width * at) / Math.max(values.length - 1, 1), y = top + height * (1 - value / FULL);
      return value === GAP ? "" : `${at && values[at - 1] !== GAP ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`;
    });
    if (packed) svg.append(stroke(labels[index], steps.join(""), 1.5));
  });
  return svg;
}

function toggleTimeline(row) {
  const wasOpen = row.ariaExpanded === "true";
  row.ariaExpanded = String(!wasOpen);
  if (wasOpen) return row.nextElementSibling.remove();
  const { trackers, sequences } = data.timelines[row.closest("table").dataset.timelines];
  const sequence = sequences[row.dataset.row], name = row.cells[0].textContent;
  const cell = make("td", { colspan: row.cells.length }), legend = make("div", { class: "legend" });
  for (const label of trackers) {
    legend.append(make("span", {}, make("svg", { class: "swatch", viewBox: "0 0 26 6" }, stroke(label, "M0 3H26", 2.2)), label));
  }
  for (const kind of ["overlap", "confidence"].filter((each) => sequence[each].some(Boolean))) {
    const svg = chart(`${name}: ${kind}`, trackers, sequence[kind], sequence.frames);
    cell.append(svg);
    legend.append(make("span", { class: "exports" }, make("a", { download: `${name}-${kind}.svg`, href: svgAddress(svg) }, `${kind} as SVG`)));
  }
  cell.append(legend);
  row.after(make("tr", { class: "timeline" }, cell));
}

function toggleTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

const actions = {
  "th": sortBy,
  "[data-row]": toggleTimeline,
  "#theme": toggleTheme,
  "a.svg": (link) => (link.href = svgAddress(link.closest("figure").querySelector("svg"))),
};
document.addEventListener("click", (event) => {
  for (const [selector, action] of Object.entries(actions)) {
    const target = event.target.closest(selector);
    if (target) action(target);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-row]")) toggleTimeline(event.target);
});
