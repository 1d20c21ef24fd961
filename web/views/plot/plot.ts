// A chart of any scene, with one selected item. It zooms, pans and picks by mouse, touch, keyboard and buttons.
import type uPlot from "uplot";
import { type Child, button, el, fill } from "../dom";
import { clamp } from "../format";
import { FONT, axesKind, colour, makeAxes } from "./axes";
import { type Controls, listen } from "./gestures";
import type { Brush, Range, Scene } from "./scene";
import { ScaleWindow } from "./window";

export interface PlotOptions {
  /** For screen readers. */
  name: string;
  height: number;
  onPick(item: number): void;
  /** The user changed the range across; undefined is all of it. */
  onZoom?(range: Range | undefined): void;
}

const KEYS = "Arrow keys choose a point, plus and minus zoom, and 0 resets.";
const LEAST_BOX = 8;

const plots = new Set<WeakRef<Plot>>();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const plot of plots) plot.deref()?.draw();
});

export class Plot {
  readonly element: HTMLElement;
  private readonly holder = el("div", { class: "plot-holder" });
  private readonly legend = el("div", { class: "row" });
  private readonly area: HTMLElement;
  private readonly marker = el("div", { class: "marker", hidden: true }, el("i"));
  private readonly hovered = el("div", { class: "marker hovered", hidden: true }, el("i"));
  private readonly tip = el("div", { class: "tip", hidden: true });
  private readonly box = el("div", { class: "zoom-box", hidden: true });
  private readonly spoken = el("div", { class: "unseen", "aria-live": "polite" });
  private readonly resetButton = button("Reset", () => this.controls.reset());
  private readonly resizes = new ResizeObserver(() => this.resize());
  private chart?: uPlot;
  private kind = "";
  private width = 0;
  private wanted: { x?: Range; y?: Range } = {};
  private x!: ScaleWindow;
  private y!: ScaleWindow;
  private selected?: number;

  constructor(
    private scene: Scene,
    private readonly options: PlotOptions,
  ) {
    const label = `${options.name}. ${KEYS}`;
    this.area = el(
      "div",
      { class: "plot-area", tabindex: 0, role: "application", "aria-label": label },
      this.box,
      this.hovered,
      this.marker,
      this.tip,
    );
    listen(this.area, this.controls);
    const tools = el(
      "div",
      { class: "tools", role: "group", "aria-label": options.name },
      button("‹", () => this.controls.step(-1, 0), "Previous"),
      button("›", () => this.controls.step(1, 0), "Next"),
      button("−", () => this.controls.zoom(1 / 3), "Zoom out"),
      button("+", () => this.controls.zoom(3), "Zoom in"),
      this.resetButton,
    );
    this.holder.style.height = `${options.height}px`;
    this.holder.append(this.area);
    const foot = el("div", { class: "plot-foot" }, this.legend, tools);
    this.element = el("div", { class: "plot" }, this.holder, foot, this.spoken);
    this.resizes.observe(this.holder);
    for (const plot of plots) if (!plot.deref()) plots.delete(plot);
    plots.add(new WeakRef(this));
    this.draw();
  }

  /** The zoom stays, as far as the scales do. */
  show(scene: Scene): void {
    if (axesKind(scene.x) !== axesKind(this.scene.x)) this.wanted = {};
    this.scene = scene;
    this.controls.hover(undefined);
    this.draw();
  }

  setLegend(...keys: Child[]): void {
    fill(this.legend, ...keys);
  }

  /** Moves the marker. It paints again only to bring the item into view. */
  select(item: number | undefined): void {
    this.selected = item;
    const [right, up] = this.sharesOf(item) ?? [0, 0];
    const toward = (window: ScaleWindow, share: number | null) =>
      window.zoomed && share !== null && (share < 0 || share > 1) ? window.shifted(share - 0.5) : undefined;
    const [x, y] = [toward(this.x, right), toward(this.y, up)];
    if (x ?? y) this.look(x ?? this.wanted.x, y ?? this.wanted.y);
    this.mark(this.marker, item);
  }

  zoomTo(range: Range | undefined): void {
    this.wanted.x = range;
    this.draw();
  }

  draw(): void {
    const { x, y } = this.scene;
    this.x = new ScaleWindow(x, x.range, this.wanted.x);
    this.y = Array.isArray(y.range)
      ? new ScaleWindow(y, y.range, this.wanted.y)
      : new ScaleWindow(y, y.range(this.x.range));
    this.resetButton.disabled = !this.x.zoomed && !this.y.zoomed;
    // Fingers scroll the page, unless there is more of the plot to see that way.
    this.area.style.touchAction = this.y.zoomed ? "none" : "pan-y";
    this.area.dataset.range = [...this.x.range, ...this.y.range].join(" ");
    this.mark(this.marker, this.selected);
    if (this.width === 0) return;
    const size = { width: this.width, height: this.options.height };
    if (!this.chart || this.kind !== axesKind(x, y)) {
      this.chart?.destroy();
      this.kind = axesKind(x, y);
      this.chart = makeAxes(
        this.holder,
        size,
        () => this.scene.x,
        () => this.scene.y,
        () => this.paint(),
      );
    }
    this.chart.setSize(size);
    this.chart.setScale("x", { min: this.x.range[0], max: this.x.range[1] });
    this.chart.setScale("y", { min: this.y.range[0], max: this.y.range[1] });
  }

  private resize(): void {
    this.width = this.holder.clientWidth;
    // uPlot listens to the window, which would keep a plot that has left the page alive.
    if (this.width === 0) {
      this.chart?.destroy();
      this.chart = undefined;
    }
    this.draw();
  }

  private brush(chart: uPlot): Brush {
    const [width, height] = [chart.bbox.width / devicePixelRatio, chart.bbox.height / devicePixelRatio];
    const { x, y } = this;
    const colours: Record<string, string | undefined> = {};
    return {
      ctx: chart.ctx,
      width,
      height,
      xRange: x.range,
      yRange: y.range,
      x: (value) => x.shareOf(value) * width,
      y: (value) => clamp(1 - y.shareOf(value), -1e4, 1e4) * height,
      xAt: (left) => x.valueAt(left / width),
      yAt: (top) => y.valueAt(1 - top / height),
      colour: (name) => (colours[name] ??= colour(name)),
    };
  }

  private paint(): void {
    if (!this.chart) return;
    const brush = this.brush(this.chart);
    const { ctx, width, height } = brush;
    const [left, top] = [this.chart.bbox.left / devicePixelRatio, this.chart.bbox.top / devicePixelRatio];
    Object.assign(this.area.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    ctx.save();
    ctx.scale(devicePixelRatio, devicePixelRatio);
    ctx.translate(left, top);
    ctx.beginPath();
    ctx.rect(0, 0, width, height);
    ctx.clip();
    Object.assign(ctx, { font: FONT, textBaseline: "middle", textAlign: "left" });
    this.scene.paint(brush);
    ctx.restore();
  }

  private sharesOf(item: number | undefined): [number, number | null] | undefined {
    if (item === undefined) return undefined;
    const [x, y] = this.scene.place(item);
    return Number.isNaN(x) ? undefined : [this.x.shareOf(x), y === null ? null : this.y.shareOf(y)];
  }

  private mark(marker: HTMLElement, item: number | undefined): void {
    const [right, up] = this.sharesOf(item) ?? [-1, null];
    marker.hidden = right < 0 || right > 1;
    marker.classList.toggle("flat", up === null || up < 0 || up > 1);
    marker.style.left = `${100 * right}%`;
    marker.style.setProperty("--up", `${100 * (up ?? 0)}%`);
  }

  private itemAt([left, top]: Range): number | undefined {
    return this.chart && this.scene.itemAt(left, top, this.brush(this.chart));
  }

  private pick(item: number | undefined): void {
    if (item === undefined) return;
    this.select(item);
    this.spoken.textContent = this.scene.describe(item).join(". ");
    this.options.onPick(item);
  }

  private look(x: Range | undefined, y: Range | undefined): void {
    this.wanted = { x, y };
    this.draw();
    this.wanted = { x: this.x.zoomed ? this.x.range : undefined, y: this.y.zoomed ? this.y.range : undefined };
    this.options.onZoom?.(this.wanted.x);
  }

  private shares([left, top]: Range): Range {
    return [clamp(left / this.area.clientWidth, 0, 1), clamp(1 - top / this.area.clientHeight, 0, 1)];
  }

  private showTip(item: number, [left, top]: Range): void {
    const [title, ...lines] = this.scene.describe(item);
    fill(this.tip, el("b", {}, title), ...lines.map((line) => el("div", {}, line)));
    const [width, height] = [this.tip.offsetWidth, this.tip.offsetHeight];
    const beside = left + 14 + width > this.area.clientWidth ? left - 14 - width : left + 14;
    this.tip.style.left = `${Math.max(beside, -this.area.offsetLeft)}px`;
    this.tip.style.top = `${clamp(top - height - 10, 0, this.area.clientHeight)}px`;
  }

  private readonly controls: Controls = {
    hover: (at) => {
      const item = at && this.itemAt(at);
      this.mark(this.hovered, item);
      this.tip.hidden = item === undefined;
      if (at && item !== undefined) this.showTip(item, at);
    },
    pickAt: (at) => this.pick(this.itemAt(at)),
    showBox: (corners) => {
      this.box.hidden = !corners;
      if (!corners) return;
      const [[x0, y0], [x1, y1]] = corners.map((corner) => this.shares(corner));
      const [low, high] = Array.isArray(this.scene.y.range) ? [Math.min(y0, y1), Math.max(y0, y1)] : [0, 1];
      const sides = [1 - high, 1 - Math.max(x0, x1), low, Math.min(x0, x1)];
      this.box.style.inset = sides.map((side) => `${100 * side}%`).join(" ");
    },
    zoomToBox: (from, to) => {
      const [[x0, y0], [x1, y1]] = [this.shares(from), this.shares(to)];
      const drawn = (axis: 0 | 1) => Math.abs(to[axis] - from[axis]) >= LEAST_BOX;
      this.look(drawn(0) ? this.x.between(x0, x1) : this.wanted.x, drawn(1) ? this.y.between(y0, y1) : this.wanted.y);
    },
    zoom: (factor, around) => {
      const [right, up] = around ? this.shares(around) : (this.sharesOf(this.selected) ?? [0.5, 0.5]);
      const within = (share: number | null) => (share === null || share < 0 || share > 1 ? 0.5 : share);
      this.look(this.x.magnified(factor, within(right)), this.y.magnified(factor, within(up)));
    },
    pan: ([right, down]) =>
      this.look(this.x.shifted(-right / this.area.clientWidth), this.y.shifted(down / this.area.clientHeight)),
    reset: () => this.look(undefined, undefined),
    step: (right, up) => {
      const middle: Range = [this.area.clientWidth / 2, this.area.clientHeight / 2];
      this.pick(this.selected === undefined ? this.itemAt(middle) : this.scene.neighbour(this.selected, right, up));
    },
  };
}
