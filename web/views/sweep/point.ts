// The card of the selected point: its figures, what it pays for, and how that differs from another point.
import type { Metric } from "../data";
import { type Child, badge, button, choice, el, fill, fold } from "../dom";
import { reasons } from "../explanation";
import { best, capital, format, words } from "../format";
import { type Share, change, figure, figures, shareList } from "../shares";
import { goalMetrics, standing } from "./front";
import type { Axis, Chart, Cliff, Sweep } from "./sweep";

/** The metrics on the card, unless they are 0. */
const FIGURES = [
  "latency",
  "compiled_file",
  "streamed_parameters",
  "spill",
  "host_operators",
  "energy",
  "area",
  "utilisation",
];

interface RuleCost {
  rule: number;
  layer: number;
  time: number;
  file: number;
}

function costsOf({ data }: Sweep, point: number | undefined): RuleCost[] {
  const runs = (point !== undefined && data.shares[point - data.first]) || [];
  return Array.from({ length: runs.length / 4 }, (_, at) => {
    const [rule, layer, time, file] = runs.slice(4 * at, 4 * at + 4);
    return { rule, layer, time, file };
  });
}

function costLists(sweep: Sweep, point: number, other: number | undefined): Child[] {
  const [own, theirs] = [costsOf(sweep, point), costsOf(sweep, other)];
  if (own.length === 0) {
    return [
      el(
        "p",
        { class: "hint" },
        "This page has no causes for this point. ",
        el("code", {}, "ledge estimate"),
        " gives them.",
      ),
    ];
  }
  const shares = (name: "time" | "file") =>
    [...new Set([...own, ...theirs].map((cost) => cost.rule))].map((rule): Share => {
      const [now, before] = [own, theirs].map((costs) => costs.find((cost) => cost.rule === rule));
      return {
        name: sweep.data.rules[rule],
        where: now && sweep.data.layers[sweep.modelOf(point)][now.layer],
        value: now?.[name] ?? 0,
        before: theirs.length > 0 ? (before?.[name] ?? 0) : undefined,
      };
    });
  return [
    shareList("Its latency goes to", shares("time"), "nanoseconds", "blue", 4),
    shareList("Its compiled file holds", shares("file"), "bytes", "green", 2),
  ];
}

/** A cliff bears the name of the rule that set it off, though another may cost more. */
function cliffWords(sweep: Sweep, { point, from, finding }: Cliff): string {
  const moved = new Map<number, number>();
  for (const { rule, time } of costsOf(sweep, point)) moved.set(rule, time);
  for (const { rule, time } of costsOf(sweep, from)) moved.set(rule, (moved.get(rule) ?? 0) - time);
  const rule = best(moved, ([, time]) => Math.abs(time))?.[0];
  const known = rule !== undefined && costsOf(sweep, from).length > 0 && costsOf(sweep, point).length > 0;
  const other = known && !finding.heading.startsWith(sweep.data.rules[rule]);
  return `${finding.heading}.${other ? ` The latency moves most with: ${sweep.data.rules[rule]}.` : ""}`;
}

function pointFigures(sweep: Sweep, point: number, other: number | undefined): HTMLElement {
  const usual = FIGURES.flatMap((name) => sweep.metric(name) ?? []).filter((metric) => sweep.matters(metric, point));
  const tile = (metric: Metric) => {
    const [value, before] = [sweep.value(metric, point) ?? 0, other === undefined ? null : sweep.value(metric, other)];
    const note = before !== null && change(before, value, metric.unit);
    return Boolean(value || before) && figure(capital(words(metric.name)), format(value, metric.unit), note);
  };
  return figures(...[...new Set([...goalMetrics(sweep), ...usual])].map(tile));
}

/** A field for each axis, so that any point can be named. */
function axisField(sweep: Sweep, axis: Axis, pick: (point: number) => void): Chart {
  if (axis.kind !== "extent") {
    const element = choice(axis.name, axis.labels, 0, (index) => pick(sweep.moved(sweep.selected, axis, index)));
    const select = element.querySelector("select") as HTMLSelectElement;
    return { element, follow: () => (select.selectedIndex = sweep.index(axis, sweep.selected)) };
  }
  const [min, max] = [axis.labels[0], axis.labels[axis.count - 1]];
  const input = el("input", {
    type: "number",
    min,
    max,
    step: axis.step,
    onchange: () => {
      const index = sweep.index(axis, sweep.selected);
      // The field's own arrows move by 1, which must reach the next of a list of extents.
      const by = input.valueAsNumber - Number(axis.labels[index]);
      pick(Math.abs(by) === 1 ? sweep.stepped(sweep.selected, axis, by) : sweep.nearest(input.valueAsNumber, axis));
    },
  });
  const follow = () => (input.value = axis.labels[sweep.index(axis, sweep.selected)]);
  return { element: el("label", { class: "field" }, axis.name, input), follow };
}

export function pointCard(sweep: Sweep, pick: (point: number) => void): Chart {
  let pinned: number | undefined;
  let whyIsOpen = false;
  const sized = sweep.axes.length <= 2 && sweep.axes.every((axis) => axis.kind === "extent");
  const fields = sweep.axes.map((axis) => axisField(sweep, axis, pick));
  const [title, body, against] = [el("h2"), el("div", { class: "stack" }), el("span", { class: "hint" })];
  const pin = button("", () => {
    pinned = pinned === undefined ? sweep.selected : undefined;
    follow();
  });
  const element = el(
    "section",
    { class: "card point" },
    title,
    el("div", { class: sized ? "row" : "row many" }, ...fields.map((field) => field.element)),
    body,
    el("div", { class: "row" }, pin),
  );

  /** The point that the selected one is set against. */
  function reference(point: number): number | undefined {
    if (pinned !== undefined) return pinned === point || !sweep.works(pinned) ? undefined : pinned;
    if (sweep.data.goals.length > 0) return standing(sweep, point).rival;
    const before = sweep.cliffs.get(point)?.from ?? sweep.stepped(point, sweep.line, -1);
    return before !== point && sweep.works(before) ? before : undefined;
  }

  function why(point: number): Child {
    const [cliff, explanation] = [sweep.cliffs.get(point), sweep.data.explanations[point]];
    if (!cliff || !explanation) return null;
    const details = fold(`Why it differs from ${sweep.describe(cliff.from, point)}`, () => reasons(explanation));
    details.open = whyIsOpen;
    details.addEventListener("toggle", () => (whyIsOpen = details.open));
    return details;
  }

  function follow(): void {
    const point = sweep.selected;
    for (const field of fields) field.follow();
    title.textContent = sized ? capital(sweep.describe(point)) : "The chosen point";
    pin.textContent =
      pinned === undefined ? "Set others against this point" : `Stop setting against ${sweep.describe(pinned)}`;
    pin.hidden = sweep.points.length < 2 || (pinned === undefined && !sweep.works(point));
    const faults = el("div", { class: "row" }, ...sweep.faults(point).map(([text, tone]) => badge(text, tone)));
    if (!sweep.works(point))
      return fill(body, faults, sweep.data.errors[point] && el("p", {}, sweep.data.errors[point]));
    const [cliff, other] = [sweep.cliffs.get(point), reference(point)];
    against.textContent = other === undefined ? "" : `Changes are from ${sweep.describe(other, point)}.`;
    fill(
      body,
      faults,
      sweep.data.goals.length > 0 && el("p", { class: "standing" }, standing(sweep, point).words),
      cliff &&
        el(
          "p",
          { class: "cliff" },
          el("b", {}, `A cliff from ${sweep.describe(cliff.from, point)}: `),
          cliffWords(sweep, cliff),
        ),
      el("div", { class: "stack tight" }, pointFigures(sweep, point, other), other !== undefined && against),
      ...costLists(sweep, point, other),
      why(point),
    );
  }

  return { element, follow };
}
