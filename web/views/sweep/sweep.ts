// A sweep's data, with the arithmetic of its points and axes.
import type { AxisData, Finding, Limit, Metric, SweepData } from "../data";
import type { Tone } from "../dom";
import { best, clamp, format, indices, words } from "../format";

export interface Axis extends AxisData {
  labels: string[];
  /** How far apart the numbers of neighbouring points are. */
  stride: number;
}

export interface Cliff {
  point: number;
  from: number;
  finding: Finding;
}

export type State = "likely" | "at_risk" | "fails" | "error" | "absent";

const STATES: Record<string, State | undefined> = { l: "likely", r: "at_risk", f: "fails", e: "error" };
const DESIGN_METRICS = ["energy", "area", "leakage", "utilisation"];
const SIGNS = { "<=": "≤", ">=": "≥", "<": "<", ">": ">", "=": "=" };

function holds({ relation, value: limit }: Limit, value: number): boolean {
  return { "<=": value <= limit, ">=": value >= limit, "<": value < limit, ">": value > limit, "=": value === limit }[
    relation
  ];
}

export class Sweep {
  readonly axes: Axis[] = [];
  readonly cliffs = new Map<number, Cliff>();
  readonly points: number[];
  /** The point that the views show, and whose line and plane they draw. */
  selected: number;

  constructor(readonly data: SweepData) {
    let stride = 1;
    for (const axis of [...data.axes].reverse()) {
      const { first, step = 1 } = axis;
      const numbers = first === undefined ? axis.numbers : indices(axis.count).map((index) => first + index * step);
      this.axes.unshift({ ...axis, numbers, labels: axis.labels ?? numbers?.map(String) ?? [], stride });
      stride *= axis.count;
    }
    for (const [point, from, at] of data.cliffs) this.cliffs.set(point, { point, from, finding: data.findings[at] });
    this.points = indices(data.states.length, data.first);
    const cliff = data.findings.find(({ point }) => data.limits.length === 0 || this.feasible(point))?.point;
    this.selected = data.pareto.at(0) ?? cliff ?? data.best.find((point) => this.works(point)) ?? data.first;
  }

  /** The innermost axis. */
  get line(): Axis | undefined {
    return this.axes.at(-1);
  }

  metric(name: string): Metric | undefined {
    return this.data.metrics.find((metric) => metric.name === name);
  }

  /** Whether a metric tells a reader anything at this point. Nobody chooses the design of a vendor's chip. */
  matters({ name }: Metric, point: number): boolean {
    const file = this.metric("compiled_file");
    return !(file && this.value(file, point) && DESIGN_METRICS.includes(name));
  }

  /** The latency, and the other metrics that are not the same at every point. */
  varyingMetrics(): Metric[] {
    return this.data.metrics.filter(({ name, values }, at) => {
      const first = values.find((value) => value !== null);
      return (
        at === 0 || (!this.axes.some((axis) => axis.name === name) && values.some((v) => v !== null && v !== first))
      );
    });
  }

  value(metric: Metric, point: number): number | null {
    return metric.values[point - this.data.first] ?? null;
  }

  reading(metric: Metric, point: number): string {
    return `${words(metric.name)} ${format(this.value(metric, point), metric.unit)}`;
  }

  state(point: number): State {
    return STATES[this.data.states[point - this.data.first]] ?? "absent";
  }

  works(point: number): boolean {
    return this.data.metrics[0].values[point - this.data.first] !== null && this.state(point) !== "absent";
  }

  feasible(point: number): boolean {
    return this.data.feasible[point - this.data.first] === "1";
  }

  index(axis: Axis, point: number): number {
    return Math.floor(point / axis.stride) % axis.count;
  }

  /** The point with another place on one axis, as far as the axis goes. */
  moved(point: number, axis: Axis, index: number): number {
    return point + (clamp(index, 0, axis.count - 1) - this.index(axis, point)) * axis.stride;
  }

  stepped(point: number, axis: Axis | undefined, by: number): number {
    return axis ? this.moved(point, axis, this.index(axis, point) + by) : point;
  }

  /** The place of its model among the models. */
  modelOf(point: number): number {
    return this.axes.at(0)?.kind === "model" ? this.index(this.axes[0], point) : 0;
  }

  /** The point of the selected line whose value on an axis, the innermost unless given, is nearest to `value`. */
  nearest(value: number, axis = this.line): number {
    const numbers = axis?.numbers ?? [];
    const index = best(numbers.keys(), (at) => -Math.abs(numbers[at] - value));
    return axis && index !== undefined ? this.moved(this.selected, axis, index) : this.selected;
  }

  /** The value of each axis that varies, as it would be typed. */
  settings(point: number): Record<string, string> {
    return Object.fromEntries(this.axes.map((axis) => [axis.name, axis.labels[this.index(axis, point)]]));
  }

  /** "height 64, width 801". With `besides`, only the axes on which that point differs. */
  describe(point: number, besides?: number): string {
    const axes = this.axes.filter(
      (axis) => besides === undefined || this.index(axis, point) !== this.index(axis, besides),
    );
    return this.settingWords(point, axes) || "this point";
  }

  settingWords(point: number, axes: Axis[]): string {
    const named = (axis: Axis) => (axis.kind === "model" || axis.kind === "config" ? "" : `${axis.name} `);
    return axes.map((axis) => named(axis) + axis.labels[this.index(axis, point)]).join(", ");
  }

  limitWords(limit: Limit): string {
    const unit = this.metric(limit.metric)?.unit ?? "count";
    return `${words(limit.metric)} ${SIGNS[limit.relation]} ${format(limit.value, unit)}`;
  }

  /** What speaks against a point, in a few words each. */
  faults(point: number): [string, Tone][] {
    const state = this.state(point);
    if (state === "error" || state === "absent")
      return [[state === "error" ? "cannot work" : "not in this sweep", "bad"]];
    const faults: [string, Tone][] = [];
    if (state !== "likely") faults.push(state === "fails" ? ["fails to compile", "bad"] : ["may not compile", "warn"]);
    if (this.feasible(point)) return faults;
    const broken = this.data.limits.filter((limit) => {
      const metric = this.metric(limit.metric);
      return metric && !holds(limit, this.value(metric, point) ?? 0);
    });
    for (const limit of broken) faults.push([`breaks ${this.limitWords(limit)}`, "bad"]);
    // The page's figures are rounded, so one that just breaks its limit may seem to meet it.
    const unseen = this.metric("load") ? "shares its design with a model that is not feasible" : "just breaks a limit";
    if (broken.length === 0 && state !== "fails") faults.push([unseen, "bad"]);
    return faults;
  }

  /** A title and lines for a chart's tooltip. */
  tip(point: number, metrics: Metric[]): string[] {
    const cliff = this.cliffs.get(point);
    return [
      this.describe(point),
      ...(this.works(point) ? metrics.map((metric) => this.reading(metric, point)) : []),
      ...this.faults(point).map(([text]) => text),
      ...(cliff ? [`a cliff: ${cliff.finding.heading}`] : []),
    ];
  }
}

/** One of a sweep's charts. It follows `Sweep.selected`. */
export interface Chart {
  element: HTMLElement;
  follow(): void;
}
