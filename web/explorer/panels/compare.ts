import { type Comparison, comparisonView } from "../../views";
import { el, fill } from "../../views/dom";
import { CommandBox } from "../command_box";
import { commandOnConfigs } from "../commands";
import type { Catalogue } from "../inputs";
import { Job } from "../job";
import type { Settings } from "../settings";
import type { Panel } from "../tabs";
import type { Workspace } from "../workspace";

/** Once the form has changed the current config, its original is another one. */
const isCurrent = (name: string, { config, set }: Settings): boolean => name === config && set.size === 0;

function sideBySide(name: string, settings: Settings) {
  return commandOnConfigs(name, settings, [null, ...settings.beside.filter((other) => !isCurrent(other, settings))]);
}

export function comparePanel(workspace: Workspace, catalogue: Catalogue): Panel {
  const job = new Job("Comparing");
  const box: CommandBox = new CommandBox(workspace, [
    {
      title: "Download CSV",
      ending: "comparison.csv",
      make: (progress) => box.printed(["--csv", "-"], progress, sideBySide("sweep", workspace.settings)),
    },
    { title: "Report", ending: "comparison.html", make: (progress) => box.printed(["--html", "-"], progress) },
  ]);
  const choices = el("div", { class: "chips", role: "group", "aria-label": "Hardware to set beside the current one" });
  let boxes: HTMLInputElement[] = [];

  function checkbox(name: string): HTMLInputElement {
    return el("input", {
      type: "checkbox",
      value: name,
      onchange: () => {
        const { beside } = workspace.settings;
        workspace.change({
          beside: beside.includes(name) ? beside.filter((other) => other !== name) : [...beside, name],
        });
      },
    });
  }

  return {
    id: "compare",
    title: "Compare",
    children: [choices, job.element, box.element],
    job,
    update({ settings }) {
      const presets = catalogue.presets.map(({ name }) => name);
      const names = [...new Set([...settings.hardware.keys(), ...presets, ...settings.beside])];
      if (names.join("/") !== boxes.map(({ value }) => value).join("/")) {
        boxes = names.map(checkbox);
        fill(choices, ...boxes.map((input) => el("label", {}, input, input.value)));
      }
      for (const input of boxes) {
        input.disabled = isCurrent(input.value, settings);
        input.checked = input.disabled || settings.beside.includes(input.value);
      }
      const compare = sideBySide("compare", settings);
      box.show(compare);
      job.run(async (progress) => {
        if (boxes.every(({ checked, disabled }) => disabled || !checked)) {
          return fill(job.result, el("p", { class: "notice" }, "Tick the hardware to set beside the current one."));
        }
        fill(job.result, comparisonView(await workspace.report<Comparison>(compare, progress)));
      }, workspace.keyOf(compare));
    },
  };
}
