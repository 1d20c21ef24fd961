// The sizes of a model that the user can change.
import { capital, clamp } from "../views/format";
import type { Settings } from "./settings";

/** From `describe_sizes` in web/bridge. */
export interface ModelSizes {
  width?: number;
  height?: number;
  batch?: number;
  dims: Record<string, number>;
}

export interface Axis {
  /** As in `Settings.sizes`. */
  id: string;
  title: string;
  /** The file's own extent. */
  own: number;
  least: number;
}

export interface Range {
  first: number;
  last: number;
  step: number;
}

export const LARGEST_EXTENT = 2 ** 31 - 1;

/** The one that most users want to move comes first. */
export function axesOf({ width, height, batch, dims }: ModelSizes): Axis[] {
  const axis = (id: string, title: string, own?: number): Axis[] =>
    own === undefined ? [] : [{ id, title, own, least: Math.min(own, 1) }];
  return [
    ...axis("size", "Width and height", width === height ? width : undefined),
    ...axis("width", height === undefined ? "Length" : "Width", width),
    ...axis("height", "Height", height),
    ...Object.entries(dims).flatMap(([name, own]) => axis(`dim.${name}`, capital(name), own)),
    ...axis("batch", "Batch", batch),
  ];
}

export const isSide = (id: string): boolean => id === "width" || id === "height";

export function extentOf(axis: Axis, { sizes }: Settings): number {
  return sizes.get(axis.id) ?? (isSide(axis.id) ? sizes.get("size") : undefined) ?? axis.own;
}

/** The sizes with one changed. The command takes either `--size` or the two sides. */
export function resized(sizes: Settings["sizes"], id: string, extent: number): Map<string, number> {
  const next = new Map(sizes);
  const both = next.get("size");
  if (id === "size") {
    next.delete("width");
    next.delete("height");
  } else if (isSide(id) && both !== undefined) {
    next.delete("size");
    next.set("width", both).set("height", both);
  }
  return next.set(id, extent);
}

/** The user's range, or else one around the file's own extent in at most `mostPoints` steps. */
export function rangeOf(axis: Axis, text: string, mostPoints: number): Range {
  const [, first, last, step] = (/^(\d+):(\d+)(?::([1-9]\d*))?$/.exec(text) ?? []).map(Number);
  const range =
    first <= last
      ? { first, last }
      : {
          first: axis.own >= 128 ? 32 : axis.least,
          last: clamp(Math.ceil(2.5 * axis.own), axis.id.startsWith("dim.") ? 2048 : 16, LARGEST_EXTENT),
        };
  // A power of two keeps the sizes that strides divide.
  const coarse = 2 ** Math.max(0, Math.ceil(Math.log2((range.last - range.first + 1) / mostPoints)));
  if (step) return { ...range, step };
  return first <= last
    ? { ...range, step: coarse }
    : { ...range, first: Math.ceil(range.first / coarse) * coarse, step: coarse };
}

export const rangeText = ({ first, last, step }: Range): string => `${first}:${last}${step === 1 ? "" : `:${step}`}`;
