// A line chart whose points answer to the pointer and the arrow keys, and may lead to a page.

import { ticks } from "./axis.js";
import { largest } from "./data.js";
import { el, shape } from "./dom.js";
import { show } from "./format.js";
import { onWidthChange } from "./layout.js";
import { hideTip, showTip } from "./tooltip.js";

const MARGIN = { left: 58, right: 18, top: 18, bottom: 22 };
const X_TICK_PX = 90;
const Y_TICK_PX = 26;
const ROOMY_POINT_PX = 8;

function tickLabel(value, unit, spanMs) {
  if (unit !== "epoch ms") return value ? show(value, unit) : "0";
  const [day, time] = show(value, unit).split(" ");
  return time === "00:00" || spanMs > 4 * 86_400_000 ? day : time;
}

/**
 * The options:
 *   label         says what it shows, to a screen reader
 *   points        {x, y, tip}, by x. Each may have `href`, and `kind`, a class
 *   xUnit, yUnit  as for `show`
 *   band          {x, low, high}, by x: a range that is shaded behind the line
 *   rules         {x, label}: upright lines
 *   logarithmic   true if each doubling of x takes the same room; its ticks are then at the points
 */
export class Chart {
  constructor(options) {
    this.options = { band: [], rules: [], heightPx: 170, ...options };
    this.svg = shape("svg.chart", { height: this.options.heightPx });
    this.element = el("div.drawing", { tabIndex: 0, role: "application" }, this.svg);
    this.element.ariaLabel = `${options.label}. Arrow keys go from point to point.`;
    this.current = -1;
    onWidthChange(this.element, () => this.draw());
    this.listen();
  }

  draw() {
    const { points, band, rules, heightPx, logarithmic } = this.options;
    const warp = logarithmic ? Math.log : (x) => x;
    const [first, last] = [points[0].x, points.at(-1).x].map(warp);
    const plotPx = this.element.clientWidth - MARGIN.left - MARGIN.right;
    this.top = Math.max(largest(points, "y"), largest(band, "high")) || 1;
    this.floorPx = heightPx - MARGIN.bottom;
    this.x = (x) =>
      MARGIN.left + plotPx * (last > first ? (warp(x) - first) / (last - first) : 0.5);
    this.y = (y) => this.floorPx - ((this.floorPx - MARGIN.top) * y) / this.top;
    const edge = (rows, key) => rows.map((row) => `${this.x(row.x)},${this.y(row[key])}`).join(" ");
    const r = plotPx / points.length >= ROOMY_POINT_PX ? 3.5 : 2;
    this.dots = points.map(({ x, y, kind }) =>
      shape(`circle.${kind ?? "plain"}`, { cx: this.x(x), cy: this.y(y), r: kind ? 4.5 : r }),
    );
    this.svg.replaceChildren(
      shape("polygon.band", { points: `${edge(band, "high")} ${edge(band.toReversed(), "low")}` }),
      ...this.axes(plotPx),
      ...rules.map((rule) => this.rule(rule, plotPx)),
      shape("polyline.line", { points: edge(points, "y") }),
      ...this.dots,
    );
  }

  axes(plotPx) {
    const { points, xUnit, yUnit, logarithmic } = this.options;
    const [first, last] = [points[0].x, points.at(-1).x];
    const across = ticks(0, this.top, (this.floorPx - MARGIN.top) / Y_TICK_PX, yUnit).map(
      (value) => {
        const y = this.y(value);
        const line = shape("path.grid", { d: `M${MARGIN.left} ${y}h${plotPx}` });
        return [line, shape("text.end", { x: MARGIN.left - 8, y: y + 4 }, tickLabel(value, yUnit))];
      },
    );
    const values = logarithmic
      ? points.map(({ x }) => x)
      : ticks(first, last, plotPx / X_TICK_PX, xUnit);
    let freeFromPx = 0;
    const along = values.map((value) => {
      const [x, text] = [this.x(value), tickLabel(value, xUnit, last - first)];
      const halfPx = 4 * text.length;
      if (x - halfPx < freeFromPx || x + halfPx > this.element.clientWidth) return [];
      freeFromPx = x + halfPx;
      return shape("text.middle", { x, y: this.floorPx + 16 }, text);
    });
    return [across, along].flat(2);
  }

  rule({ x, label }, plotPx) {
    const px = this.x(x);
    const anchor = px > MARGIN.left + plotPx - 40 ? ".end" : ".middle";
    return shape(
      "g.rule",
      {},
      shape("path", { d: `M${px} ${MARGIN.top - 4}V${this.floorPx}` }),
      shape(`text${anchor}`, { x: px, y: MARGIN.top - 8 }, label),
    );
  }

  /** Makes the point of that index the current one; -1 for none. */
  point(index) {
    this.dots[this.current]?.classList.remove("current");
    this.current = index;
    this.dots[index]?.classList.add("current");
    this.element.classList.toggle("leads", Boolean(this.options.points[index]?.href));
    if (index < 0) hideTip();
    else showTip(this.dots[index], this.options.points[index].tip);
  }

  nearest({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    const distances = this.options.points.map(({ x, y }) =>
      Math.hypot(left + this.x(x) - clientX, (top + this.y(y) - clientY) / 4),
    );
    return distances.reduce((best, distance, i) => (distance < distances[best] ? i : best), 0);
  }

  open() {
    const href = this.options.points[this.current]?.href;
    if (href) location.assign(href);
  }

  /** The keyboard starts at the last point. A finger first asks what a point is, and then opens it. */
  listen() {
    const { element, options } = this;
    const last = options.points.length - 1;
    element.onpointermove = (event) =>
      event.pointerType !== "touch" && this.point(this.nearest(event));
    element.onpointerleave = (event) => event.pointerType !== "touch" && this.point(-1);
    element.onblur = () => this.point(-1);
    element.onfocus = () => element.matches(":focus-visible") && this.point(last);
    element.onclick = (event) => {
      if (this.nearest(event) === this.current) this.open();
      else this.point(this.nearest(event));
    };
    element.onkeydown = (event) => {
      const at = this.current < 0 ? last : this.current;
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
      if (event.key === "Enter") this.open();
      if (to === undefined || event.altKey || event.metaKey) return;
      this.point(Math.max(0, Math.min(to, last)));
      event.preventDefault();
    };
  }
}
