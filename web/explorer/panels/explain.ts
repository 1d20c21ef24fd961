// Why the current point differs from another, of any size and on any hardware.
import { type Explanation, explanationView } from "../../views";
import { card, el, fill } from "../../views/dom";
import { CommandBox } from "../command_box";
import { type Command, command, commandOnConfigs } from "../commands";
import type { Catalogue } from "../inputs";
import { Job } from "../job";
import { numberField } from "../size_control";
import type { Panel } from "../tabs";
import type { Scene, Workspace } from "../workspace";

/** Until the user gives one, it is the size before; or the same size, on other hardware. */
function otherExtent({ settings, slider }: Scene): number | undefined {
  if (!slider) return undefined;
  if (/^\d+$/.test(settings.against)) return Number(settings.against);
  return settings.againstConfig ? slider.extent : slider.extent + (slider.extent > slider.axis.least ? -1 : 1);
}

/** Nothing if the two are one point. */
function explainCommand(scene: Scene): Command | undefined {
  const { settings, slider } = scene;
  const other = otherExtent(scene);
  const varied =
    slider && other !== slider.extent ? { id: slider.axis.id, values: [other, slider.extent].map(String) } : undefined;
  if (settings.againstConfig) return commandOnConfigs("explain", settings, [settings.againstConfig, null], varied);
  return varied && command("explain", settings, varied);
}

function title(scene: Scene): string {
  const { settings, slider } = scene;
  const point = (extent: number | undefined, config: string): string =>
    [slider && `${slider.axis.title.toLowerCase()} ${extent}`, settings.againstConfig && config]
      .filter(Boolean)
      .join(" on ");
  const current = settings.set.size > 0 ? `the changed ${settings.config}` : settings.config;
  return `From ${point(otherExtent(scene), settings.againstConfig)} to ${point(slider?.extent, current)}`;
}

export function explainPanel(workspace: Workspace, catalogue: Catalogue): Panel {
  const job = new Job("Explaining");
  const box: CommandBox = new CommandBox(workspace, [
    { title: "JSON", ending: "explanation.json", make: (progress) => box.printed(["--json"], progress) },
  ]);
  const size = numberField("The other size", 0, (extent) => workspace.change({ against: String(extent) }));
  const lead = el("span");
  const select = el("select", { id: "against", onchange: () => workspace.change({ againstConfig: select.value }) });
  const controls = el(
    "div",
    { class: "row" },
    el("span", { class: "field" }, lead, size.input),
    el("label", { class: "field" }, "on", select),
  );
  let listed = "";

  return {
    id: "explain",
    title: "Explain",
    children: [controls, job.element, box.element],
    job,
    update(scene) {
      const { settings, slider } = scene;
      const configs = [...settings.hardware.keys(), ...catalogue.presets.map(({ name }) => name)];
      if (listed !== configs.join("/")) {
        listed = configs.join("/");
        fill(
          select,
          el("option", { value: "" }, "the same hardware"),
          ...configs.map((name) => el("option", { value: name }, name)),
        );
      }
      select.value = settings.againstConfig;
      lead.textContent = `Explain it against ${slider ? slider.axis.title.toLowerCase() : "the same model"}`;
      size.input.hidden = !slider;
      size.show(otherExtent(scene) ?? 0);

      const explain = explainCommand(scene);
      box.element.hidden = !explain;
      if (explain) box.show(explain);
      job.run(
        async (progress) => {
          if (!explain) return fill(job.result, el("p", { class: "notice" }, "Choose another size or other hardware."));
          const difference = await workspace.report<Explanation>(explain, progress);
          fill(job.result, card(title(scene), "", explanationView(difference)));
        },
        explain && workspace.keyOf(explain),
      );
    },
  };
}
