// One line of a sweep laid along a chart's x axis.
import { clamp, indices } from "../format";
import type { Range, Scene } from "../plot/scene";
import type { Axis, Sweep } from "./sweep";

export class Strip {
  /** Evenly spaced extents lie at their values, and all else at its index. */
  readonly scale: Scene["x"];
  private readonly origin: number;
  private readonly step: number;

  constructor(
    private readonly sweep: Sweep,
    readonly axis: Axis,
  ) {
    [this.origin, this.step] = [axis.first ?? 0, axis.step ?? 1];
    const margin = Math.max(0.5, axis.count / 150);
    this.scale = {
      title: axis.name,
      unit: "count",
      labels: axis.first === undefined ? axis.labels : undefined,
      range: [this.x(-margin), this.x(axis.count - 1 + margin)],
      least: 4 * this.step,
    };
  }

  x(index: number): number {
    return this.origin + index * this.step;
  }

  xOf(point: number): number {
    return this.x(this.sweep.index(this.axis, point));
  }

  indexAt(x: number): number {
    return clamp(Math.round((x - this.origin) / this.step), 0, this.axis.count - 1);
  }

  /** The points of the line through `point` that are in view, and one more on each side. */
  inView(point: number, [from, to]: Range): number[] {
    const [first, last] = [this.indexAt(from - this.step), this.indexAt(to + this.step)];
    return indices(last - first + 1, this.sweep.moved(point, this.axis, first));
  }
}
