// Small pieces that show figures: tiles, and a whole in its parts.
import type { Unit } from "./data";
import { type Child, el } from "./dom";
import { best, capital, format, ratio, share, signed, sum } from "./format";
import { bar } from "./table";

export const figure = (name: string, value: string, note?: Child): HTMLElement =>
  el("div", {}, el("dt", {}, name), el("dd", {}, value, note && el("small", {}, note)));

export const figures = (...tiles: Child[]): HTMLElement => el("dl", { class: "figures" }, ...tiles);

/** "×10.4" for a large change, and "+2.1%" for a small one. */
export function change(before: number, after: number, unit: Unit): string {
  if (before === after) return "the same";
  if (before === 0 || after === 0) return signed(after - before, unit);
  if (Math.abs(after / before - 1) < 0.0005) return "about the same";
  return after / before >= 1.5 || after / before < 0.5 ? ratio(after, before) : signed(after / before - 1, "share");
}

export interface Share {
  name: string;
  /** Whether the name is the user's, and keeps its case. */
  literal?: boolean;
  where?: string;
  /** In place of the list's. */
  colour?: string;
  value: number;
  /** What it was at the point that this one is set against. */
  before?: number;
}

/** The few parts that are or were largest, and the sum of the rest. */
export function shareList(title: string, all: Share[], unit: Unit, colour: string, most = 5): Child {
  // A part that changed much is worth more than one that is merely large.
  const weight = ({ value, before = value }: Share) => value + 2 * Math.abs(value - before);
  const parts = all.filter(weight).sort((a, b) => weight(b) - weight(a));
  if (parts.length === 0) return null;
  const rest = parts.splice(parts.length > most + 1 ? most : parts.length);
  parts.sort((a, b) => b.value - a.value);
  if (rest.length > 0) {
    const before = rest[0].before === undefined ? undefined : sum(rest, (part) => part.before ?? 0);
    parts.push({ name: `${rest.length} others`, value: sum(rest, (part) => part.value), before });
  }
  const whole = sum(parts, (part) => part.value);
  const longest = best(parts, (part) => part.value)?.value ?? 0;
  const row = ({ name, literal, where, value, before, colour: own }: Share) => {
    const moved = before === undefined ? 0 : value - before;
    const note =
      Math.abs(moved) > 0.01 * whole
        ? el("span", { class: moved > 0 ? "bad" : "good" }, signed(moved, unit))
        : share(value, whole);
    return el(
      "li",
      {},
      el("span", {}, literal ? name : capital(name)),
      el("span", { class: "number" }, format(value, unit), el("small", {}, note)),
      where && el("small", { class: "where" }, `most at ${where}`),
      bar([[value, own ?? colour]], longest),
    );
  };
  return el("div", { class: "stack tight" }, el("h3", {}, title), el("ul", { class: "shares" }, ...parts.map(row)));
}
