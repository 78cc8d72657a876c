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

const LEFT = 34, WIDTH = 950, HEIGHT = 120, PANEL = 166, KEY_ROW = 18;

function panel(title, top, frames) {
  const parts = [make("text", { x: LEFT, y: top - 9, "font-weight": 600 }, title)];
  for (const level of [0, 0.5, 1]) {
    const y = top + HEIGHT * (1 - level), frame = Math.round(1 + (frames - 1) * level);
    parts.push(
      make("path", { d: `M${LEFT} ${y}h${WIDTH}`, stroke: "currentColor", opacity: 0.2 }),
      make("text", { x: LEFT - 6, y: y + 4, "text-anchor": "end" }, level),
      make("text", { x: LEFT + WIDTH * level, y: top + HEIGHT + 16, "text-anchor": ["start", "middle", "end"][level * 2] }, `frame ${frame}`),
    );
  }
  return parts;
}

function curve(packed, top) {
  const values = Array.from(atob(packed), (character) => character.charCodeAt(0));
  return values.map((value, at) => {
    const x = LEFT + (WIDTH * at) / Math.max(values.length - 1, 1), y = top + HEIGHT * (1 - value / FULL);
    return value === GAP ? "" : `${at && values[at - 1] !== GAP ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`;
  }).join("");
}

// The legend is inside the drawing, so that it is exported too. Pointing at a key picks out its curves.
function chart(name, labels, sequence) {
  const kinds = ["overlap", "confidence"].filter((kind) => sequence[kind].some(Boolean)), top = (index) => 22 + PANEL * index;
  const keyWidth = 50 + 6.6 * Math.max(...labels.map((label) => label.length)), columns = Math.max(Math.floor(WIDTH / keyWidth), 1);
  const series = labels.map((label, index) => {
    const x = LEFT + keyWidth * (index % columns), y = PANEL * kinds.length + 12 + KEY_ROW * Math.floor(index / columns);
    const curves = kinds.map((kind, at) => curve(sequence[kind][index], top(at))).join("");
    return make("g", { class: "series" }, stroke(label, curves, 1.5), stroke(label, `M${x} ${y}h26`, 2.2), make("text", { class: "key", x: x + 32, y: y + 4 }, label));
  });
  const height = PANEL * kinds.length + 8 + KEY_ROW * Math.ceil(labels.length / columns);
  const look = { viewBox: `0 0 1000 ${height}`, fill: "currentColor", "font-size": 11, "font-family": "sans-serif" };
  const panels = kinds.flatMap((kind, at) => panel(`${name}: ${kind}`, top(at), sequence.frames));
  return make("svg", { class: "chart", role: "img", "aria-label": `${name} over time`, ...look }, ...panels, ...series);
}

function toggleTimeline(row) {
  const wasOpen = row.ariaExpanded === "true";
  row.ariaExpanded = String(!wasOpen);
  if (wasOpen) return row.nextElementSibling.remove();
  const { trackers, sequences } = data.timelines[row.closest("table").dataset.timelines], name = row.cells[0].textContent;
  const svg = chart(name, trackers, sequences[row.dataset.row]);
  const links = [make("a", { class: "print", href: "#", title: "Opens the print dialog" }, "PDF"), make("a", { download: `${name}.svg`, href: svgAddress(svg) }, "SVG")];
  row.after(make("tr", { class: "timeline" }, make("td", { colspan: row.cells.length }, svg, make("div", { class: "exports" }, ...links))));
}

// A PDF of every sequence would double the file, so the browser makes one on a page of the chart's size.
function printChart(link, event) {
  event.preventDefault();
  const svg = link.closest("td").querySelector("svg").cloneNode(true), { width, height } = svg.viewBox.baseVal;
  svg.append(make("style", {}, `@page { size: ${width}px ${height + 2}px; margin: 0 }`));
  document.body.append(svg);
  addEventListener("afterprint", () => svg.remove(), { once: true });
  print();
}

function toggleTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

const actions = {
  "th[scope=col]": sortBy,
  "a.print": printChart,
  "[data-row]": toggleTimeline,
  "#theme": toggleTheme,
  "a.svg": (link) => (link.href = svgAddress(link.closest("figure").querySelector("svg"))),
};
document.addEventListener("click", (event) => {
  for (const [selector, action] of Object.entries(actions)) {
    const target = event.target.closest(selector);
    if (target) action(target, event);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-row], th span")) event.target.click();
});
