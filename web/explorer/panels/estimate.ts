// The verdict, and the views that share its estimate.
import {
  type Estimate,
  causesView,
  graphView,
  layersView,
  memoryView,
  partsView,
  remarksView,
  summaryView,
} from "../../views";
import { type View, el } from "../../views/dom";
import { time } from "../../views/format";
import { CommandBox } from "../command_box";
import { command, withWords } from "../commands";
import { Job } from "../job";
import type { Panel } from "../tabs";
import type { Workspace } from "../workspace";

type Draw = (estimate: Estimate) => View<Estimate>;

/** Draws views in `parent` from the first estimate that it is given, and has them follow each later one. */
function following(parent: HTMLElement, draws: Draw[]): (estimate: Estimate) => void {
  let views: View<Estimate>[] | undefined;
  let drawn: Estimate | undefined;
  return (estimate) => {
    if (estimate === drawn) return;
    drawn = estimate;
    if (views) return views.forEach((view) => view.update(estimate));
    views = draws.map((draw) => draw(estimate));
    parent.append(...views.map((view) => view.element));
  };
}

/** A spreadsheet would run text that looks like a formula. */
function csvCell(value: string | number): string {
  if (typeof value === "number") return String(value);
  const text = /^'*[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function layersCsv({ layers }: Estimate): string {
  const header = [
    "layer",
    "operator",
    "output",
    "runs_on",
    "bound",
    "compute_ns",
    "link_ns",
    "host_ns",
    "cycles",
    "cached_bytes",
    "streamed_bytes",
    "instruction_bytes",
    "spill_bytes",
  ];
  const rows = layers.map((layer) => [
    layer.fullName ?? layer.name,
    layer.op,
    layer.shape,
    layer.place,
    layer.bound ?? "",
    layer.compute,
    layer.link,
    layer.host,
    layer.cycles,
    layer.cached,
    layer.streamed,
    layer.instructions,
    layer.spill,
  ]);
  return [header, ...rows].map((row) => `${row.map(csvCell).join(",")}\n`).join("");
}

export function estimateViews(workspace: Workspace): { verdict: HTMLElement; panels: Panel[] } {
  const job = new Job("Estimating");
  const showSummary = following(job.result, [summaryView]);
  const verdictBox: CommandBox = new CommandBox(workspace, [
    { title: "JSON", ending: "estimate.json", make: (progress) => verdictBox.printed(["--json"], progress) },
  ]);
  let latest: Estimate | undefined;
  // A change far down a form still shows its effect.
  const reminder = el("p", { class: "reminder", "aria-hidden": "true", hidden: true });
  new IntersectionObserver((entries) => (reminder.hidden = entries.at(-1)?.isIntersecting ?? true)).observe(
    job.element,
  );

  function panel(id: string, title: string, draws: Draw[], flags: string[]): Panel {
    const result = el("div", { class: "stack" });
    const show = following(result, draws);
    const estimate = () => command("estimate", workspace.settings);
    const box: CommandBox = new CommandBox(workspace, [
      {
        title: "Download CSV",
        ending: "layers.csv",
        make: async (progress) => layersCsv(await workspace.report<Estimate>(estimate(), progress)),
      },
      {
        title: "Report",
        ending: "estimate.html",
        make: (progress) => box.printed(["--html", "-"], progress, estimate()),
      },
    ]);
    return {
      id,
      title,
      children: [result, box.element],
      update() {
        box.show(withWords(estimate(), ...flags));
        result.hidden = !latest;
        if (latest) show(latest);
      },
    };
  }

  const panels = [
    panel("layers", "Layers", [causesView, layersView, partsView, remarksView], ["--layers"]),
    panel("graph", "Graph", [graphView], ["--html", "estimate.html"]),
    panel("memory", "Memory", [memoryView], ["--html", "estimate.html"]),
  ];

  workspace.onChange(() => {
    if (!workspace.scene) return job.cancel();
    const estimate = command("estimate", workspace.scene.settings);
    verdictBox.show(estimate);
    job.run(async (progress) => {
      const warnings: string[] = [];
      try {
        latest = await workspace.report<Estimate>(
          estimate,
          { ...progress, warn: (text) => warnings.push(text) },
          "verdict",
        );
        showSummary(latest);
      } catch (error) {
        latest = undefined;
        throw error;
      } finally {
        workspace.verdictWarnings = warnings;
        for (const text of warnings) if (!latest?.caveats.some((caveat) => text.endsWith(caveat))) progress.warn(text);
        reminder.textContent = latest ? `${time(latest.time.steady)} an inference` : "No estimate: see above";
        if (workspace.scene) panels.find(({ id }) => id === workspace.settings.view)?.update(workspace.scene);
      }
    }, workspace.keyOf(estimate));
  });
  return {
    verdict: el("div", { id: "verdict", class: "stack tight" }, job.element, verdictBox.element, reminder),
    panels,
  };
}
