import type { Unit } from "./data";

const COUNT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const LARGE_COUNT = new Intl.NumberFormat("en-US", {
  notation: "compact",
  compactDisplay: "long",
  maximumSignificantDigits: 3,
});

/** Three digits, or all of the whole part if that has more. */
const rounded = (value: number) => String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

/** Takes the largest of `names`, each `base` times the last, that leaves at least 1. */
function scaled(smallest: number, base: number, names: string[]) {
  return (value: number) => {
    let [left, rank] = [value / smallest, 0];
    for (; Math.abs(left) >= base - 0.5 && rank < names.length - 1; rank++) left /= base;
    return value === 0 ? "0" : `${rounded(left)} ${names[rank]}`;
  };
}

const FORMATS: Record<Unit, (value: number) => string> = {
  count: (value) => COUNT.format(Math.abs(value) >= 100 ? Math.round(value) : value),
  bytes: scaled(1, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]),
  bytes_per_second: scaled(1, 1000, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]),
  hertz: scaled(1, 1000, ["Hz", "kHz", "MHz", "GHz"]),
  seconds: scaled(1e-9, 1000, ["ns", "µs", "ms", "s"]),
  nanoseconds: scaled(1, 1000, ["ns", "µs", "ms", "s"]),
  picojoules: scaled(1, 1000, ["pJ", "nJ", "µJ", "mJ", "J"]),
  square_millimetres: (value) => `${rounded(value)} mm²`,
  watts: scaled(1e-9, 1000, ["nW", "µW", "mW", "W"]),
  share: (value) => `${Number((100 * value).toFixed(Math.abs(value) < 0.0995 ? 1 : 0))}%`,
};

export function format(value: number | null | undefined, unit: Unit): string {
  return value === null || value === undefined ? "–" : FORMATS[unit](value);
}

/** The same, but "2.45 billion" for a large count. */
export const brief = (value: number, unit: Unit): string =>
  unit === "count" && value >= 1e6 ? LARGE_COUNT.format(value) : format(value, unit);

export const time = (nanoseconds: number): string => format(nanoseconds, "nanoseconds");
export const bytes = (count: number): string => format(count, "bytes");
export const share = (part: number, whole: number): string => format(whole === 0 ? 0 : part / whole, "share");

export function signed(value: number, unit: Unit): string {
  return value === 0 ? "0" : (value > 0 ? "+" : "−") + format(Math.abs(value), unit);
}

export function ratio(after: number, before: number): string {
  const times = after / before;
  return before === 0 ? "–" : `×${times >= 0.1 && times < 10 ? times.toFixed(2) : rounded(times)}`;
}

export const counted = (count: number, noun: string): string =>
  `${format(count, "count")} ${noun}${count === 1 ? "" : "s"}`;

const METRIC_WORDS = new Map([
  ["cached_parameters", "weights cached"],
  ["streamed_parameters", "weights streamed"],
  ["spill", "spilled"],
]);

/** A metric's name, as a reader would say it. */
export const words = (name: string): string => METRIC_WORDS.get(name) ?? name.replaceAll("_", " ");
/** "memories.global_buffer", among the parts that have an energy and an area, is "global buffer". */
export const partWords = (name: string): string => words(name.replace(/^memories\./, ""));
export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

export function sum<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

/** The first item with the largest score. */
export function best<Item>(items: Iterable<Item>, score: (item: Item) => number): Item | undefined {
  let [found, highest]: [Item | undefined, number] = [undefined, -Infinity];
  for (const item of items) {
    const own = score(item);
    if (own > highest) [found, highest] = [item, own];
  }
  return found;
}

export const indices = (count: number, first = 0): number[] => Array.from({ length: count }, (_, at) => first + at);
