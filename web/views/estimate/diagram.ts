// The boxes and arrows of the model's graph, in a pane that scrolls.
import type { Estimate, Layer, Stage } from "../data";
import { button, el, fill, svg } from "../dom";
import { clamp, counted, time } from "../format";
import { bar } from "../table";
import { type Layout, NODE, layOut } from "./layout";
import { opWords, timeBar, timeOf } from "./time";

/** Laying out takes too long past this many, so a larger model is shown a stretch at a time. */
const MOST_NODES = 250;
const HALO = 6;
const PANE_HEIGHT = 520;
const PANE_MARGIN = 60;

export function stageWords({ first, last, bands, band }: Stage): string {
  const cut = bands > 1 && counted(bands, "band") + (band && ` of ${band}`);
  return [last > first && `${last - first + 1} fused`, cut].filter(Boolean).join(", in ");
}

function costWords(layer: Layer): string {
  if (layer.place === "folded") return "folded";
  if (layer.rides && timeOf(layer) === 0) return "rides along";
  return `${layer.place === "host" ? "host, " : ""}${time(timeOf(layer))}`;
}

/** By layer. */
export function stagesOf({ stages, steps }: Estimate): Map<number, Stage> {
  return new Map(stages.flatMap((stage) => steps.slice(stage.first, stage.last + 1).map((id) => [id, stage] as const)));
}

/** All but the layers that only work out shapes or constants. */
export function drawnLayers({ layers }: Estimate): number[] {
  const read = new Set(layers.flatMap((layer) => layer.reads));
  return layers.flatMap((layer, id) => (layer.place !== "folded" || read.has(id) ? id : []));
}

export class Diagram {
  readonly element: HTMLElement;
  private readonly sheet = el("div", { class: "sheet" });
  private readonly pane = el("div", { class: "pane", style: `height: ${PANE_HEIGHT}px` }, this.sheet);
  private readonly halos = svg("g", { class: "halos" });
  private readonly tags = el("div");
  private readonly extent = el("span", { class: "hint" });
  private readonly resizes = new ResizeObserver(() => this.scrollToSelected());
  private readonly nodes = new Map<number, HTMLElement>();
  private readonly fresh = new Set<number>();
  private layers: Layer[] = [];
  private scrolled = 0;
  private layout?: Layout;
  /** What the layout was made from. */
  private shape = "";
  private selected = 0;
  private zoom = 1;

  constructor(private readonly onPick: (id: number) => void) {
    const zoom = (factor: number) => () => {
      this.zoom = clamp(this.zoom * factor, 0.2, 1);
      this.sheet.style.zoom = String(this.zoom);
      this.dress();
      this.scrollToSelected();
    };
    const tools = el(
      "div",
      { class: "tools" },
      button("−", zoom(1 / 1.5), "Shrink the graph"),
      button("+", zoom(1.5), "Enlarge the graph"),
    );
    this.element = el(
      "div",
      { class: "stack tight" },
      this.pane,
      el("div", { class: "plot-foot" }, this.extent, tools),
    );
    this.pane.addEventListener("keydown", (event) => this.onKey(event));
    this.pane.addEventListener("scroll", () => {
      this.scrolled = this.pane.scrollTop;
      this.dress();
    });
    this.resizes.observe(this.pane);
  }

  show(estimate: Estimate, selected: number): void {
    const all = drawnLayers(estimate);
    const first = Math.floor(Math.max(all.indexOf(selected), 0) / MOST_NODES) * MOST_NODES;
    const ids = all.slice(first, first + MOST_NODES);
    const shape = JSON.stringify(ids.map((id) => [id, estimate.layers[id].reads]));
    const moved = shape !== this.shape || selected !== this.selected;
    const rebuilt = shape !== this.shape;
    if (rebuilt || estimate.layers !== this.layers) this.fresh.clear();
    this.markSelected(false);
    if (rebuilt) this.build(layOut(estimate.layers, ids));
    [this.shape, this.selected, this.layers] = [shape, selected, estimate.layers];
    this.markSelected(true);
    this.extent.textContent =
      ids.length === all.length
        ? "The stronger its tint, the longer a layer takes."
        : `Layers #${ids[0]} to #${ids.at(-1)} of ${all.length}. Choose a bar above to see others.`;
    if (this.layout) this.drawStages(estimate, this.layout);
    this.dress(rebuilt);
    if (moved) this.scrollToSelected();
  }

  private build(layout: Layout): void {
    this.layout = layout;
    this.nodes.clear();
    for (const [id, { x, y }] of layout.nodes) {
      const style = `left: ${x}px; top: ${y}px; width: ${NODE.width}px; height: ${NODE.height}px`;
      this.nodes.set(
        id,
        el("button", { type: "button", style, tabindex: -1, "aria-pressed": "false", onclick: () => this.onPick(id) }),
      );
    }
    const { width, height } = layout;
    const edges = svg("path", { class: "edges", d: layout.edges.map((edge) => edge.path).join("") });
    Object.assign(this.sheet.style, { width: `${width}px`, height: `${height}px` });
    fill(
      this.sheet,
      svg("svg", { width, height, "aria-hidden": "true" }, this.halos, edges),
      this.tags,
      ...this.nodes.values(),
    );
  }

  /** Fused layers share a halo, so that fusing needs no new layout. */
  private drawStages(estimate: Estimate, layout: Layout): void {
    const stages = stagesOf(estimate);
    const [halos, tags]: [SVGElement[], HTMLElement[]] = [[], []];
    for (const [id, { x, y }] of layout.nodes) {
      const stage = stages.get(id);
      if (!stage) continue;
      const [width, height] = [NODE.width + 2 * HALO, NODE.height + 2 * HALO];
      halos.push(svg("rect", { x: x - HALO, y: y - HALO, width, height, rx: 10 }));
      if (estimate.steps[stage.first] !== id) continue;
      tags.push(el("span", { class: "tag", style: `left: ${x - HALO}px; top: ${y - 21}px` }, stageWords(stage)));
    }
    const inner = layout.edges.filter(({ from, to }) => stages.has(from) && stages.get(from) === stages.get(to));
    fill(this.halos, ...halos, svg("path", { d: inner.map((edge) => edge.path).join("") }));
    fill(this.tags, ...tags);
  }

  /** Fills the boxes that are out of date. Keeping to those in view lets the graph follow a slider. */
  private dress(all = false): void {
    const slowest = this.layers.reduce((most, layer) => Math.max(most, timeOf(layer)), 1);
    const [top, bottom] = [
      (this.scrolled - PANE_MARGIN) / this.zoom,
      (this.scrolled + PANE_HEIGHT + PANE_MARGIN) / this.zoom,
    ];
    for (const [id, node] of this.nodes) {
      const y = this.layout?.nodes.get(id)?.y ?? 0;
      if (!(all || (y > top && y < bottom)) || this.fresh.has(id)) continue;
      this.fresh.add(id);
      const layer = this.layers[id];
      node.className = `node ${layer.rides ? "rides" : layer.place}`;
      node.style.setProperty("--heat", `${Math.round((30 * timeOf(layer)) / slowest)}%`);
      fill(
        node,
        el("b", {}, layer.name),
        el("span", {}, opWords(layer)),
        el("span", {}, costWords(layer)),
        bar(timeBar(layer), slowest),
      );
    }
  }

  private markSelected(chosen: boolean): void {
    const node = this.nodes.get(this.selected);
    if (node) Object.assign(node, { tabIndex: chosen ? 0 : -1, ariaPressed: String(chosen) });
  }

  private scrollToSelected(): void {
    const at = this.layout?.nodes.get(this.selected);
    if (!at) return;
    const { pane, zoom } = this;
    const [x, y] = [(at.x + NODE.width / 2) * zoom, (at.y + NODE.height / 2) * zoom];
    const seen = (place: number, from: number, span: number, half: number) =>
      place - half * zoom >= from && place + half * zoom <= from + span;
    if (!seen(x, pane.scrollLeft, pane.clientWidth, NODE.width / 2)) pane.scrollLeft = x - pane.clientWidth / 2;
    if (!seen(y, pane.scrollTop, pane.clientHeight, NODE.height)) pane.scrollTop = y - pane.clientHeight / 2;
  }

  private onKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const ids = [...this.nodes.keys()];
    this.onPick(ids[clamp(ids.indexOf(this.selected) + step, 0, ids.length - 1)]);
    this.nodes.get(this.selected)?.focus({ preventScroll: true });
  }
}
