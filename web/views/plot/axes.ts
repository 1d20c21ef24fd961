// uPlot chooses and draws the ticks and the grid, and keeps the canvas sharp. The scene paints the rest.
import uPlot from "uplot";
import { format, indices } from "../format";
import type { Scale } from "./scene";

export const FONT = '12px system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif';

const BYTE_STEPS = indices(60).map((power) => 2 ** power);
const WHOLE_STEPS = indices(18).flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
const LETTER_WIDTH = 6.8;
const LONGEST_LABEL = 16;

export const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function tickText(scale: Scale, tick: number | null): string {
  if (tick === null) return "";
  const text = scale.labels ? (scale.labels[tick] ?? "") : format(tick, scale.unit);
  return scale.labels && text.length > LONGEST_LABEL ? `…${text.slice(1 - LONGEST_LABEL)}` : text;
}

/** The finest round values of which at most `most` are in view. uPlot's own search may never end below 0.001. */
function logTicks(low: number, high: number, most: number, base: number): number[] {
  const [first, last] = [low, high].map((value) => Math.floor(Math.log(value) / Math.log(base)));
  const powers = indices(last - first + 1, first);
  const ticks = (digits: number[], every = 1) =>
    powers
      .filter((power) => power % every === 0)
      .flatMap((power) => digits.map((digit) => digit * base ** power))
      .filter((tick) => tick >= low && tick <= high);
  const fine =
    base === 2
      ? [[1, 1.25, 1.5, 1.75]]
      : [
          [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8],
          [1, 2, 5],
        ];
  const choices = [...fine.map((digits) => ticks(digits)), ...[1, 2, 4, 10].map((every) => ticks([1], every))];
  const found = choices.find((some) => some.length <= most) ?? [];
  return found.length > 1 ? found : [0.1, 0.5, 0.9].map((share) => low * (high / low) ** share);
}

function axis(scale: () => Scale, upright: boolean): uPlot.Axis {
  const widest = (texts: string[]) => LETTER_WIDTH * texts.reduce((most, text) => Math.max(most, text.length), 0);
  const { unit, title, log } = scale();
  return {
    font: FONT,
    labelFont: FONT,
    label: title,
    labelSize: 18,
    stroke: () => colour("faint"),
    grid: { stroke: () => colour("rule"), width: 1, show: upright },
    ticks: { stroke: () => colour("grey"), width: 1, size: 4, show: !upright },
    gap: 4,
    ...(unit === "bytes" && { incrs: BYTE_STEPS }),
    ...(unit === "count" && { incrs: WHOLE_STEPS }),
    ...(log && {
      splits: ({ width, height }, _, low, high) =>
        logTicks(low, high, upright ? height / 45 : width / 90, unit === "bytes" ? 2 : 10),
      filter: (_, ticks) => ticks,
    }),
    values: (_, ticks) => ticks.map((tick) => tickText(scale(), tick)),
    space: () => {
      const { labels } = scale();
      return upright ? 32 : labels ? Math.min(widest(labels), LETTER_WIDTH * LONGEST_LABEL) + 14 : 64;
    },
    size: (_, texts: string[] | null) => (upright ? Math.max(58, widest(texts ?? []) + 10) : 26),
  };
}

/** Axes must be made afresh when this changes. */
export const axesKind = (...scales: Scale[]): string => JSON.stringify(scales.map((s) => [s.title, s.unit, s.log]));

export function makeAxes(
  holder: HTMLElement,
  size: { width: number; height: number },
  x: () => Scale,
  y: () => Scale,
  paint: () => void,
): uPlot {
  const scale = ({ log }: Scale): uPlot.Scale => ({
    time: false,
    auto: false,
    distr: log ? 3 : 1,

    range: (_, low, high) => [low, high],
  });
  return new uPlot(
    {
      ...size,
      padding: [8, 20, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      select: { show: false, left: 0, top: 0, width: 0, height: 0 },
      scales: { x: scale(x()), y: scale(y()) },
      axes: [axis(x, false), axis(y, true)],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [paint] },
    },
    [
      [1, 2],
      [1, 2],
    ],
    holder,
  );
}
