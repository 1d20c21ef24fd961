import type { ComparedPoint, Comparison, Part, Unit } from "./data";
import { type Child, badge, card, el, fold, list } from "./dom";
import { estimateView } from "./estimate/estimate";
import { TIME_PARTS, timeKeys } from "./estimate/time";
import { explanationView } from "./explanation";
import { best, capital, partWords, ratio, time } from "./format";
import { type Column, table } from "./table";

/** Each has a name, a unit, and a 0 if lacking it means none. */
const FIGURES: [string, Unit, 0?][] = [
  ["Energy", "picojoules"],
  ["Area", "square_millimetres"],
  ["Array utilisation", "share"],
  ["Compiled file", "bytes"],
  ["Weights streamed", "bytes"],
  ["Activations spilled", "bytes", 0],
  ["Host operators", "count", 0],
];

const latency = (point: ComparedPoint) => point.estimate?.time.steady ?? null;

/** Of each group of points with one baseline, the fastest that can be used. */
function fastestPoints(points: ComparedPoint[]): Set<ComparedPoint | undefined> {
  const usable = points.filter((point) => point.estimate && point.estimate.compiles !== "fails");
  const groups = [...new Set(usable.map((point) => point.baseline))]
    .map((baseline) => usable.filter((point) => point.baseline === baseline))
    .filter((group) => group.length > 1);
  return new Set(groups.map((group) => best(group, (point) => -(latency(point) ?? 0))));
}

function totals(points: ComparedPoint[]): HTMLElement {
  const fastest = fastestPoints(points);
  const several = new Set(points.map((point) => point.model)).size > 1;
  const base = (point: ComparedPoint) => latency(points[point.baseline]) ?? 0;
  const name = (point: ComparedPoint) =>
    el(
      "span",
      {},
      `${point.variant} `,
      fastest.has(point) && badge("fastest", "good"),
      point.error !== undefined && badge("cannot work", "bad"),
      point.estimate?.compiles === "fails" && badge("fails to compile", "bad"),
      point.estimate?.compiles === "at_risk" && badge("may not compile", "warn"),
      several && el("small", {}, point.model),
    );
  const columns: Column<ComparedPoint>[] = [
    { title: "Config", value: (point) => `${point.model} ${point.variant}`, cell: name },
    {
      title: "Latency",
      unit: "nanoseconds",
      value: latency,
      bar: ({ estimate }) => TIME_PARTS.map(({ part, colour }) => [estimate?.time[part] ?? 0, colour]),
    },
    {
      title: "Ratio",
      unit: "count",
      value: (point) => (point.estimate ? point.estimate.time.steady / base(point) : null),
      cell: (point) =>
        !point.estimate ? "–" : point.difference ? ratio(latency(point) ?? 0, base(point)) : "baseline",
    },
    ...FIGURES.map(([title, unit, absent = null]): Column<ComparedPoint> => ({
      title,
      unit,
      optional: true,
      value: ({ estimate }) =>
        estimate ? (estimate.figures.find(({ name }) => name === title)?.value ?? absent) : null,
    })),
  ];
  const rowClass = (point: ComparedPoint) => (fastest.has(point) ? "leading" : point.estimate ? undefined : "excluded");
  return table(columns, points, { name: "Side by side", shown: 40, rowClass }).element;
}

function partChanges(parts: Part[]): Child {
  const changed = parts.filter((part) => part.energy !== 0 || part.area !== 0);
  return (
    changed.length > 0 &&
    table<Part>(
      [
        { title: "Part", value: (part) => capital(partWords(part.name)) },
        { title: "Energy", unit: "picojoules", value: (part) => part.energy, signed: true, sums: true },
        { title: "Area", unit: "square_millimetres", value: (part) => part.area, signed: true, sums: true },
      ],
      changed,
      { name: "The change in energy and area" },
    ).element
  );
}

export function comparisonView({ points }: Comparison): HTMLElement {
  const title = (point: ComparedPoint) => `${point.model} on ${point.variant}`;
  const notes = points.flatMap(
    (point) =>
      point.estimate?.caveats.map((caveat) => `${title(point)}: ${caveat}`) ??
      `${title(point)} cannot work: ${point.error}`,
  );
  const differences = points.flatMap((point) => {
    const { difference } = point;
    if (!difference) return [];
    const baseline = points[point.baseline];
    const [before, after] = [latency(baseline) ?? 0, latency(point) ?? 0];
    const against = baseline.model === point.model ? baseline.variant : baseline.model;
    const gap =
      after === before
        ? "as fast as"
        : `${time(Math.abs(after - before))} ${after < before ? "faster" : "slower"} than`;
    return fold(`${title(point)} is ${gap} ${against}`, () => [
      explanationView(difference),
      partChanges(point.partChanges),
    ]);
  });
  if (differences.length === 1) differences[0].open = true;
  const details = points.flatMap(({ estimate }, at) =>
    estimate ? fold(title(points[at]), () => [estimateView(estimate).element]) : [],
  );
  return el(
    "div",
    { class: "stack comparison" },
    card(
      "Side by side",
      "",
      notes.length > 0 && el("div", { class: "notice warn" }, list(notes)),
      totals(points),
      el("div", { class: "row" }, ...timeKeys()),
    ),
    differences.length > 0 && card("Why they differ", "", ...differences),
    details.length > 0 && card("Each in full", "", ...details),
  );
}
