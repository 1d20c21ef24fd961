// A sweep's findings and its tables of points.
import type { Metric } from "../data";
import { type Child, badge, card, el, fold } from "../dom";
import { sides } from "../explanation";
import { capital, counted, words } from "../format";
import { type Column, table } from "../table";
import { goalMetrics } from "./front";
import type { Sweep } from "./sweep";

const LISTED_FINDINGS = 6;
const MOST_METRICS = 6;

export function findingsCard(sweep: Sweep, show: (point: number) => void): HTMLElement | undefined {
  const { findings, explanations } = sweep.data;
  if (findings.length === 0) return undefined;
  const items = findings.map(({ point, heading, cliffs, pattern, jump, cause }) => {
    const { before = "", after = "" } = explanations[point] ?? {};
    const onclick = () => show(point);
    return el(
      "div",
      { class: "reason finding" },
      el("h3", {}, `${capital(heading)} `, badge(counted(cliffs, "cliff"))),
      cliffs > 1 && el("p", {}, pattern),
      el("p", {}, `${jump} `, el("button", { type: "button", class: "link", onclick }, "Show it")),
      el("div", { class: "hint" }, ...sides(cause, [before, after])),
    );
  });
  const rest = items.splice(LISTED_FINDINGS);
  const element = card(
    `${counted(sweep.cliffs.size, "cliff")}, with ${counted(findings.length, "cause")}`,
    "",
    ...items,
    rest.length > 0 && fold(`${rest.length} more`, () => rest),
  );
  element.classList.add("findings");
  return element;
}

function pointsTable(sweep: Sweep, name: string, points: number[], show: (point: number) => void): HTMLElement {
  const varies = (metric: Metric) =>
    points.some((point) => sweep.value(metric, point) !== sweep.value(metric, points[0]));
  const isAxis = (metric: Metric) => sweep.axes.some((axis) => axis.name === metric.name);
  const [latency, ...others] = sweep.data.metrics;
  const limited = sweep.data.limits.flatMap((limit) => sweep.metric(limit.metric) ?? []);
  const told = others
    .filter((metric) => points.some((point) => sweep.matters(metric, point)))
    .filter((metric) => (points.length === 1 ? sweep.value(metric, points[0]) : varies(metric)));
  const metrics = [...new Set([latency, ...goalMetrics(sweep), ...limited, ...told])].filter(
    (metric) => !isAxis(metric),
  );
  const columns: Column<number>[] = [
    ...sweep.axes.map((axis, at): Column<number> => {
      const label = (point: number) => axis.labels[sweep.index(axis, point)];
      const link = (point: number) =>
        el(
          "button",
          { type: "button", class: "link", onclick: () => show(point), title: `Show ${sweep.describe(point)}` },
          label(point),
        );
      return {
        title: axis.name,
        value: (point) => axis.numbers?.[sweep.index(axis, point)] ?? label(point),
        cell: at === 0 ? link : label,
        named: true,
      };
    }),
    ...metrics
      .slice(0, MOST_METRICS)
      .map((metric): Column<number> => ({
        title: capital(words(metric.name)),
        unit: metric.unit,
        value: (point) => sweep.value(metric, point),
        ...(metric === latency && {
          bar: (point) => [[sweep.value(metric, point) ?? 0, sweep.feasible(point) ? "blue" : "grey"]],
        }),
      })),
    {
      title: "Note",
      optional: true,
      value: (point) =>
        sweep
          .faults(point)
          .map(([text]) => text)
          .join(),
      cell: (point) => el("span", {}, ...sweep.faults(point).map(([text, tone]) => badge(text, tone))),
    },
  ];
  return table(columns, points, {
    name,
    shown: points.length > 24 || sweep.data.goals.length > 0 ? 10 : 24,
    rowClass: (point) => (sweep.feasible(point) ? undefined : "excluded"),
  }).element;
}

export function tableCards(sweep: Sweep, show: (point: number) => void): Child[] {
  const { pareto, best, bestHeading } = sweep.data;
  const [title, hint = ""] = bestHeading.split(": ");
  const made = (name: string, note: string, points: number[], kind: string) => {
    if (points.length === 0) return null;
    const element = card(name, note, pointsTable(sweep, name, points, show));
    element.classList.add(kind);
    return element;
  };
  return [made("Designs on the front", "", pareto, "on-front"), made(title, hint && `${capital(hint)}.`, best, "best")];
}
