import type { Change, Explanation, Unit } from "./data";
import { type Child, el, list } from "./dom";
import { brief, capital, counted } from "./format";
import { change, figure, figures } from "./shares";
import { type Column, table } from "./table";

/** A sentence such as "[width 800] It is free. [width 801] It is not.", as a paragraph for each side. */
export function sides(message: string, names: string[]): HTMLElement[] {
  const marks = names.flatMap((name) => [`[${name}] `, `[only ${name}] `]);
  const pattern = new RegExp(`(${marks.map((mark) => mark.replace(/[^\w ]/g, "\\$&")).join("|")})`);
  const [lead, ...parts] = message.split(pattern);
  const paragraphs = lead ? [el("p", {}, lead)] : [];
  for (let at = 0; at < parts.length; at += 2) {
    paragraphs.push(el("p", {}, el("b", {}, `${parts[at].slice(1, -2)}: `), parts[at + 1]));
  }
  return paragraphs;
}

function reason(cause: Change, explanation: Explanation): HTMLElement {
  const sites = cause.sites.flatMap((site, at): Child[] => [
    el("p", { class: "hint" }, `${capital(site.where)}: ${site.change}`),
    // Later layers would repeat the first one's sentence with other numbers.
    ...(at === 0 ? sides(site.message, [explanation.before, explanation.after]) : []),
  ]);
  const title = capital(cause.rule) + (cause.layers > 1 ? `, at ${counted(cause.layers, "layer")}` : "");
  return el("div", { class: "reason" }, el("h3", {}, title), ...sites);
}

function causesTable(causes: Change[]): HTMLElement {
  const delta = (title: string, name: "time" | "file" | "streamed" | "spill", unit: Unit): Column<Change> => ({
    title,
    unit,
    value: (cause) => cause[name],
    signed: true,
    sums: true,
    optional: name !== "time",
  });
  return table<Change>(
    [
      { title: "Cause", value: (cause) => capital(cause.rule) },
      { ...delta("Latency", "time", "nanoseconds"), bar: ({ time }) => [[Math.abs(time), time > 0 ? "red" : "green"]] },
      delta("Compiled file", "file", "bytes"),
      delta("Streamed", "streamed", "bytes"),
      delta("Spilled", "spill", "bytes"),
      { title: "Layers", unit: "count", value: (cause) => cause.layers },
    ],
    causes,
    { name: "All causes of the change", shown: 6 },
  ).element;
}

/** The reasons in words alone. */
export function reasons(explanation: Explanation): Child[] {
  const { causes, knockOns } = explanation;
  return [
    ...causes.filter((cause) => cause.sites.length > 0).map((cause) => reason(cause, explanation)),
    knockOns.length > 0 && el("div", { class: "reason" }, el("h3", {}, "Knock-on effects"), list(knockOns)),
  ];
}

/** Why two points differ. */
export function explanationView(explanation: Explanation): HTMLElement {
  const { causes, summary } = explanation;
  const tiles = explanation.figures.map(({ name, unit, before, after }) =>
    figure(name, brief(after, unit), `${change(before, after, unit)}, from ${brief(before, unit)}`),
  );
  const same = causes.length === 0 && el("p", {}, "The compiler decides the same for both, and they cost the same.");
  return el(
    "div",
    { class: "stack explanation" },
    same,
    summary.length > 0 && list(summary),
    figures(...tiles),
    ...reasons(explanation),
    causes.length > 0 && causesTable(causes),
  );
}
