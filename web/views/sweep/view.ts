import type { SweepData } from "../data";
import { el, list } from "../dom";
import { frontChart } from "./front";
import { lineCharts } from "./lines";
import { findingsCard, tableCards } from "./lists";
import { mapChart } from "./map";
import { pointCard } from "./point";
import { type Chart, Sweep } from "./sweep";

export interface SweepView {
  element: HTMLElement;
  sweep: Sweep;
  /** What `element` holds after the notes. `charts` has the point's card too. */
  parts: { charts: HTMLElement; findings: HTMLElement; tables: HTMLElement };
  /** Moves the markers and the card, without calling `onPick`. */
  select(point: number): void;
}

export function sweepView(data: SweepData, options: { onPick?(point: number): void } = {}): SweepView {
  const sweep = new Sweep(data);
  const select = (point: number) => {
    sweep.selected = point;
    for (const chart of [...charts, details]) chart.follow();
  };
  const pick = (point: number) => {
    select(point);
    options.onPick?.(point);
  };

  const [rows, line] = [sweep.axes.at(-2), sweep.line];
  const lines = line && lineCharts(sweep, line, pick);
  const front = data.goals.length > 0 && frontChart(sweep, pick);
  const map = rows && line && rows.kind !== "model" && rows.kind !== "config" && mapChart(sweep, rows, line, pick);
  const charts = [front, map, lines].filter((chart): chart is Chart => Boolean(chart));
  const details = pointCard(sweep, pick);

  const [leading, ...others] = charts.map((chart) => chart.element);
  const grid = el(
    "div",
    { class: leading ? "sweep-grid" : "stack" },
    leading,
    details.element,
    el("div", { class: "stack" }, ...others, lines?.stack),
  );
  const show = (point: number) => {
    pick(point);
    grid.scrollIntoView();
  };
  const showCliff = (point: number) => {
    lines?.zoomAround(point);
    pick(point);
    lines?.element.scrollIntoView();
  };
  const parts = {
    charts: el("div", { class: "sweep-charts" }, grid),
    findings: el("div", { class: "stack" }, findingsCard(sweep, showCliff)),
    tables: el("div", { class: "stack" }, ...tableCards(sweep, show)),
  };
  select(sweep.selected);
  const notes =
    data.notes.length > 0 &&
    el("div", { class: /[^l]/.test(data.states) ? "notice warn" : "notice" }, list(data.notes));
  const rest = front ? [parts.tables, parts.findings] : [parts.findings, parts.tables];
  return { element: el("div", { class: "stack" }, notes, parts.charts, ...rest), sweep, parts, select };
}
