// What `ledge advise` says, and the model that `ledge fix` writes.
import { type Child, badge, button, card, el, fill, list } from "../../views/dom";
import { bytes, capital, format, words } from "../../views/format";
import { type Column, table } from "../../views/table";
import { CommandBox, nameAfter, save, unbroken } from "../command_box";
import { asPath, command, unusedName, withWords } from "../commands";
import { Job } from "../job";
import type { Panel } from "../tabs";
import type { Workspace } from "../workspace";

// The parts of `advise --json` and `fix --json` that are drawn.
interface Summary {
  latency_ms: { steady: number };
  bytes: { compiled_file: number; streamed_parameters: number };
  operators: { host: number };
  compiles: "likely" | "at_risk" | "fails";
}
interface Message {
  message: string;
}
type Change = Summary & Message & { retraining: boolean; command?: string };
type Size = Summary & { extent: number };
interface Advice {
  baseline: Summary;
  plan: Summary & { changes: Message[]; commands: string[] };
  blockers: (Message & { op: string; layers: string[]; remedy: string })[];
  notes: Message[];
  changes: Change[];
  array_fit?: Message[];
  sizes?: { axis: string; retraining: boolean; best_near: Size[]; best_per_element?: Size };
}
interface Fix {
  before: Summary;
  after: Summary;
  changes: Message[];
  command?: string;
}

const seconds = (summary: Summary): number => summary.latency_ms.steady / 1e3;

const compiles = ({ compiles: verdict }: Summary): Child =>
  verdict !== "likely" &&
  badge(verdict === "fails" ? "does not compile" : "may not compile", verdict === "fails" ? "bad" : "warn");

const shellLine = (line: string): HTMLElement => el("code", { class: "shell" }, ...unbroken(line));

function beforeAndAfter(before: Summary, after: Summary): HTMLElement {
  const figure = (title: string, show: (summary: Summary) => string): Child =>
    show(before) !== show(after) &&
    el("div", {}, el("dt", {}, title), el("dd", {}, show(after), el("small", {}, `was ${show(before)}`)));
  return el(
    "dl",
    { class: "figures" },
    figure("Compiles", (summary) => words(summary.compiles)),
    figure("Latency", (summary) => format(seconds(summary), "seconds")),
    figure("Compiled file", (summary) => bytes(summary.bytes.compiled_file)),
    figure("Streamed weights", (summary) => bytes(summary.bytes.streamed_parameters)),
    figure("On the host", (summary) => format(summary.operators.host, "count")),
  );
}

const steps = (changes: Message[]): HTMLElement =>
  el("ol", { class: "sentences" }, ...changes.map(({ message }) => el("li", {}, message)));

const FIGURES: Column<Summary>[] = [
  { title: "Latency", unit: "seconds", value: seconds },
  { title: "File", unit: "bytes", value: (summary) => summary.bytes.compiled_file, optional: true },
  { title: "Streamed", unit: "bytes", value: (summary) => summary.bytes.streamed_parameters, optional: true },
  { title: "On the host", unit: "count", value: (summary) => summary.operators.host, optional: true },
];

function planCard({ plan, baseline }: Advice): HTMLElement {
  if (plan.changes.length === 0) return card("Best plan", "", el("p", {}, "No change helps without retraining."));
  return card(
    "Best plan",
    "It needs no retraining.",
    beforeAndAfter(baseline, plan),
    steps(plan.changes),
    ...plan.commands.map(shellLine),
  );
}

function changesCard({ changes }: Advice): Child {
  const cell = (change: Change): Child =>
    el(
      "div",
      { class: "wordy" },
      change.message,
      " ",
      change.retraining && badge("needs retraining", "warn"),
      compiles(change),
      change.command && shellLine(change.command),
    );
  return (
    changes.length > 0 &&
    card(
      "Each change alone",
      "",
      table<Change>([{ title: "Change", value: ({ message }) => message, cell }, ...FIGURES], changes, {
        name: "Changes",
      }).element,
    )
  );
}

function sizesCard({ sizes }: Advice, onPick: (axis: string, extent: number) => void): Child {
  if (!sizes || sizes.best_near.length === 0) return false;
  const { axis, best_near: near, best_per_element: densest } = sizes;
  const rows = densest && !near.some(({ extent }) => extent === densest.extent) ? [...near, densest] : near;
  const cell = (size: Size): Child => {
    const pick = button(String(size.extent), () => onPick(axis, size.extent), `Move to ${axis} ${size.extent}`);
    pick.className = "link";
    return el("span", {}, pick, " ", compiles(size), size.extent === densest?.extent && badge("least time an element"));
  };
  const hint = `No larger one is as fast, or much smaller.${sizes.retraining ? " Another size needs retraining." : ""}`;
  return card(
    "Better sizes nearby",
    hint,
    table<Size>([{ title: capital(axis), value: ({ extent }) => extent, cell }, ...FIGURES], rows, { name: "Sizes" })
      .element,
  );
}

function findingCards({ blockers, notes, array_fit: fit = [] }: Advice): Child[] {
  const blocked = blockers.map(({ op, layers, message, remedy }) =>
    el(
      "span",
      {},
      el("b", {}, `${op} '${layers[0]}'${layers.length > 1 ? ` and ${layers.length - 1} more` : ""}: `),
      `${message} ${remedy}`,
    ),
  );
  const messages = (items: Message[]): HTMLElement => list(items.map(({ message }) => message));
  return [
    blocked.length > 0 && card("What keeps it off the accelerator", "", list(blocked)),
    notes.length > 0 && card("Worth knowing", "", messages(notes)),
    fit.length > 0 && card("Fit to the array", "", messages(fit)),
  ];
}

function fixCard(workspace: Workspace): { element: HTMLElement; update(): void } {
  const [job, box] = [new Job("Writing the model"), new CommandBox(workspace)];
  const output = (): string => unusedName(nameAfter(workspace.settings.model, "fixed.tflite"), workspace.models);
  const fixing = () => withWords(command("fix", workspace.settings), "-o", asPath(output()));
  const download = button("Download the fixed model", () =>
    job.run(async (progress) => {
      const name = output();
      const { file, output: report } = await workspace.run(withWords(fixing(), "--json"), progress, { collect: name });
      const fix = JSON.parse(report) as Fix;
      if (file) save(name, file);
      fill(
        job.result,
        el(
          "p",
          {},
          `${name} has this size${fix.changes.length > 0 ? " and these changes:" : ", and no other change."}`,
        ),
        fix.changes.length > 0 && steps(fix.changes),
        beforeAndAfter(fix.before, fix.after),
        fix.command && shellLine(fix.command),
      );
    }),
  );
  download.className = "primary";
  const body = el("div", { class: "stack tight" }, el("div", {}, download), job.element, box.element);
  const other = el("p", {}, "Open a .tflite file to download it with the changes made.");
  let drawn = "";
  return {
    element: card(
      "The fixed model",
      "Your file at this size, with the changes that help and need no retraining.",
      body,
      other,
    ),
    update() {
      other.hidden = /\.tflite$/i.test(workspace.settings.model);
      body.hidden = !other.hidden;
      box.show(fixing());
      const key = workspace.keyOf(fixing());
      if (key !== drawn) job.run(() => Promise.resolve(fill(job.result)));
      drawn = key;
    },
  };
}

export function advicePanel(workspace: Workspace): Panel {
  const job = new Job("Trying changes and sizes");
  const box: CommandBox = new CommandBox(workspace, [
    { title: "JSON", ending: "advice.json", make: (progress) => box.printed(["--json"], progress) },
  ]);
  const fix = fixCard(workspace);
  return {
    id: "advice",
    title: "Advice",
    children: [job.element, box.element],
    job,
    update({ settings }) {
      const advise = command("advise", settings);
      box.show(advise);
      fix.update();
      job.run(async (progress) => {
        const advice = await workspace.json<Advice>(advise, progress);
        fill(
          job.result,
          planCard(advice),
          fix.element,
          ...findingCards(advice),
          changesCard(advice),
          sizesCard(advice, (axis, extent) => workspace.resize(axis, extent, { axis })),
        );
      }, workspace.keyOf(advise));
    },
  };
}
