// Checks a pasted mapping, and prices it beside the mapper's.
import { type Child, badge, button, card, el, fill, list } from "../../views/dom";
import { counted } from "../../views/format";
import { table } from "../../views/table";
import { CommandBox } from "../command_box";
import { type Command, command, withWords } from "../commands";
import { Job } from "../job";
import { LONGEST_TEXT_IN_ADDRESS, type Settings } from "../settings";
import type { Panel } from "../tabs";
import type { Workspace } from "../workspace";

interface Price {
  cycles: number;
  off_chip_bytes: number;
  energy_pj?: number;
  latency_ms?: number;
}

/** What `ledge check --mapping --json` prints. */
type Check = { executed_layers: number; unexecuted_layers: string[] } & (
  | { valid: false; violations: { layer: string; message: string }[] }
  | {
      valid: true;
      given: Price;
      best: Price;
      lower_bound: Price;
      layers: { name: string; cycles: { given: number; best: number; lower_bound: number } }[];
    }
);

const FILE = "mapping.yaml";

const EXAMPLE = `stages:
  - layers: [conv1, conv2]
    band_rows: 4`;

function checkView(check: Check): HTMLElement {
  if (!check.valid) {
    return card(
      "This mapping is broken",
      "",
      el("div", {}, badge(counted(check.violations.length, "fault"), "bad")),
      list(check.violations.map(({ layer, message }) => el("span", {}, layer && el("b", {}, `${layer}: `), message))),
    );
  }
  const prices: [string, Price][] = [
    ["This mapping", check.given],
    ["The mapper's", check.best],
    ["Lower bound", check.lower_bound],
  ];
  const totals = table<[string, Price]>(
    [
      { title: "Tiling", value: ([name]) => name },
      {
        title: "Cycles",
        unit: "count",
        value: ([, price]) => price.cycles,
        bar: ([, price]) => [[price.cycles, "blue"]],
      },
      { title: "Off-chip traffic", unit: "bytes", value: ([, price]) => price.off_chip_bytes },
      { title: "Energy", unit: "picojoules", value: ([, price]) => price.energy_pj ?? null, optional: true },
      {
        title: "Latency",
        unit: "seconds",
        value: ([, { latency_ms }]) => (latency_ms === undefined ? null : latency_ms / 1e3),
      },
    ],
    prices,
    { name: "Totals" },
  );
  const layers: Child =
    check.layers.length > 0 &&
    table<(typeof check.layers)[number]>(
      [
        { title: "Layer", value: ({ name }) => name },
        { title: "Its cycles", unit: "count", value: ({ cycles }) => cycles.given },
        { title: "The mapper's", unit: "count", value: ({ cycles }) => cycles.best },
        { title: "Lower bound", unit: "count", value: ({ cycles }) => cycles.lower_bound },
        { title: "Lost", unit: "count", signed: true, value: ({ cycles }) => cycles.given - cycles.best },
      ],
      check.layers,
      { name: "Cycles by layer", sortBy: "Lost" },
    ).element;
  const unrun = check.unexecuted_layers.length > 0 ? ` Not run on data: ${check.unexecuted_layers.join(", ")}.` : "";
  const run = `Run on seeded data, ${counted(check.executed_layers, "layer")} matched the untiled reference.`;
  return card("This mapping is valid", run + unrun, totals.element, layers);
}

function checkCommand(settings: Settings): Command {
  return { ...withWords(command("check", settings), "--mapping", FILE), files: new Map([[FILE, settings.mapping]]) };
}

export function mappingPanel(workspace: Workspace): Panel {
  const [job, emitting, box] = [new Job("Checking"), new Job("Mapping"), new CommandBox(workspace)];
  const text = el("textarea", {
    id: "mapping-text",
    rows: 10,
    spellcheck: "false",
    wrap: "off",
    "aria-label": "Mapping YAML",
    placeholder: EXAMPLE,
  });
  const check = button("Check", () => workspace.change({ mapping: text.value }));
  check.className = "primary";
  const start = button("Start from ledge's own", () =>
    emitting.run(async (progress) => {
      const emit = withWords(command("estimate", workspace.settings), "--emit-mapping", "-");
      text.value = (await workspace.run(emit, progress)).output;
      workspace.change({ mapping: text.value });
    }),
  );
  const tooLong = el("span", { class: "hint" }, "It is too long to be kept in the address.");
  const editor = card(
    "Check a mapping",
    "Paste or drop one. Whatever it leaves out, the mapper chooses.",
    text,
    el("div", { class: "row" }, check, start, tooLong),
    emitting.element,
  );
  let shown = "";

  return {
    id: "mapping",
    title: "Mapping",
    children: [editor, job.element, box.element],
    job,
    update({ settings }) {
      if (settings.mapping !== shown) text.value = shown = settings.mapping;
      tooLong.hidden = shown.length <= LONGEST_TEXT_IN_ADDRESS;
      const checking = checkCommand(settings);
      box.show(settings.mapping === "" ? { words: checking.words } : checking);
      job.run(async (progress) => {
        fill(job.result, settings.mapping.trim() !== "" && checkView(await workspace.json<Check>(checking, progress)));
      }, workspace.keyOf(checking));
    },
  };
}
