import { clamp } from "../format";
import type { Range, Scale } from "./scene";

/** The part of one scale that is in view. A share is a place in it, from 0 to 1. */
export class ScaleWindow {
  readonly range: Range;

  /** `wanted` is moved and cut to lie within `whole`. */
  constructor(
    private readonly scale: Scale,
    private readonly whole: Range,
    wanted?: Range,
  ) {
    this.range = whole;
    if (!wanted) return;
    const [low, high] = whole.map((value) => this.spread(value));
    const [from, to] = wanted.map((value) => this.spread(value));
    const span = Math.max(to - from, scale.least ?? (high - low) / 1e4);
    if (!(span < (high - low) * 0.999)) return;
    const start = clamp((from + to - span) / 2, low, high - span);
    this.range = [this.gather(start), this.gather(start + span)];
  }

  get zoomed(): boolean {
    return this.range !== this.whole;
  }

  shareOf(value: number): number {
    const low = this.spread(this.range[0]);
    return (this.spread(value) - low) / (this.spread(this.range[1]) - low);
  }

  valueAt(share: number): number {
    const low = this.spread(this.range[0]);
    return this.gather(low + share * (this.spread(this.range[1]) - low));
  }

  between(from: number, to: number): Range {
    return [this.valueAt(Math.min(from, to)), this.valueAt(Math.max(from, to))];
  }

  magnified(factor: number, around: number): Range {
    return this.between(around - around / factor, around + (1 - around) / factor);
  }

  shifted(by: number): Range {
    return this.between(by, 1 + by);
  }

  private spread(value: number): number {
    return this.scale.log ? Math.log(Math.max(value, Number.MIN_VALUE)) : value;
  }

  private gather(position: number): number {
    return this.scale.log ? Math.exp(position) : position;
  }
}
