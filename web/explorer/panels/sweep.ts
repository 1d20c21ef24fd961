import { type SweepData, sweepView } from "../../views";
import { el, fill } from "../../views/dom";
import { type Range, rangeText } from "../axes";
import { CommandBox } from "../command_box";
import { command } from "../commands";
import { Job } from "../job";
import { numberField } from "../size_control";
import type { Panel } from "../tabs";
import type { Workspace } from "../workspace";

export function sweepPanel(workspace: Workspace): Panel {
  const job = new Job("Sweeping");
  const box: CommandBox = new CommandBox(workspace, [
    { title: "Download CSV", ending: "sweep.csv", make: (progress) => box.printed(["--csv", "-"], progress) },
    { title: "Report", ending: "sweep.html", make: (progress) => box.printed(["--html", "-"], progress) },
  ]);

  /** A new end leaves the step to be chosen afresh. */
  function changeRange(part: keyof Range, value: number): void {
    const range = workspace.scene?.slider?.range;
    if (!range) return;
    const [first, last] =
      part === "first"
        ? [value, Math.max(value, range.last)]
        : part === "last"
          ? [Math.min(range.first, value), value]
          : [range.first, range.last];
    workspace.change({ range: part === "step" ? `${first}:${last}:${value}` : `${first}:${last}` });
  }
  const fields = (
    [
      ["first", "From", 0],
      ["last", "to", 1],
      ["step", "in steps of", 1],
    ] as const
  ).map(([part, title, least]) => ({
    part,
    title,
    field: numberField(title, least, (value) => changeRange(part, value)),
  }));
  const controls = el(
    "div",
    { class: "row range" },
    ...fields.map(({ title, field }) => el("label", { class: "field" }, title, field.input)),
  );

  let view: ReturnType<typeof sweepView> | undefined;
  let marked: number | undefined;
  function mark(): void {
    const extent = workspace.scene?.slider?.extent;
    if (view && extent !== undefined && extent !== marked) view.select(view.sweep.nearest(extent));
    marked = extent;
  }

  return {
    id: "sweep",
    title: "Sizes",
    children: [el("div", { class: "row" }, controls, box.element), job.element],
    job,
    update({ settings, slider }) {
      controls.hidden = !slider;
      if (slider) for (const { part, field } of fields) field.show(slider.range[part]);
      const sweep = command("sweep", settings, slider && { id: slider.axis.id, values: [rangeText(slider.range)] });
      box.show(sweep);
      mark();
      job.run(async (progress) => {
        const data = await workspace.report<SweepData>(sweep, progress);
        data.notes = data.notes.filter((note) => !workspace.verdictWarnings.includes(note));
        const onPick = (point: number): void => {
          if (!slider) return;
          // Typed flags may add axes, and the slider's need not be the last.
          const name = slider.axis.id.replace("dim.", "");
          const extent = Number(drawn.sweep.settings(point)[name] ?? slider.range.first);
          marked = extent;
          workspace.resize(slider.axis.id, extent);
        };
        const drawn = (view = sweepView(data, { onPick }));
        fill(job.result, drawn.element);
        marked = undefined;
        mark();
      }, workspace.keyOf(sweep));
    },
  };
}
