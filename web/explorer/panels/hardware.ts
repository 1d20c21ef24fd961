// The hardware as a form, whose changes are `--set` flags, and as YAML, which becomes a file.
import { button, card, el, fill } from "../../views/dom";
import { capital, words } from "../../views/format";
import { CommandBox } from "../command_box";
import { editedYaml, hardwareWords, unusedName } from "../commands";
import { Job } from "../job";
import { type Settings, withEntry } from "../settings";
import type { Panel } from "../tabs";
import type { HardwareKey, Scene, Workspace } from "../workspace";

const OPEN_AT_FIRST = ["", "array"];

function keyRow(workspace: Workspace, { key, meaning, choices }: HardwareKey) {
  const id = `key-${key}`;
  const set = (value?: string): void => workspace.change({ set: withEntry(workspace.settings.set, key, value) });
  const input = choices
    ? el("select", { id }, ...choices.map((choice) => el("option", {}, choice)))
    : el("input", { id, type: "text", spellcheck: "false", autocapitalize: "off" });
  input.addEventListener("change", () => set(input.value.trim() || undefined));
  const reset = button(
    "Reset",
    () => {
      set();
      input.focus();
    },
    `Reset ${key}`,
  );
  reset.className = "link";
  const label = el("label", { for: id }, capital(words(key.slice(key.lastIndexOf(".") + 1))));
  const element = el(
    "div",
    { class: "setting" },
    el("div", {}, label, reset),
    input,
    el("p", { class: "hint" }, meaning),
  );
  let shown: string | undefined;
  return {
    element,
    show(value: string, changed: boolean): void {
      if (value !== shown || input.value === "") input.value = shown = value;
      reset.hidden = !changed;
      element.classList.toggle("changed", changed);
    },
  };
}

/** Its rows outlive a change, so that the keyboard keeps its place. */
function form(workspace: Workspace): { element: HTMLElement; update(scene: Scene): void } {
  const element = el("div", { class: "stack tight" });
  const rows = new Map<string, ReturnType<typeof keyRow>>();
  const open = new Set(OPEN_AT_FIRST);
  let drawn = "";

  function draw(keys: HardwareKey[]): void {
    const focused = document.activeElement?.id ?? "";
    const sections = new Map<string, HTMLElement[]>();
    rows.clear();
    for (const key of keys) {
      const [row, section] = [keyRow(workspace, key), key.key.slice(0, Math.max(0, key.key.lastIndexOf(".")))];
      rows.set(key.key, row);
      sections.set(section, [...(sections.get(section) ?? []), row.element]);
    }
    fill(
      element,
      ...[...sections].map(([section, children]) => {
        const title = section === "" ? "General" : capital(words(section).replaceAll(".", ": "));
        const details = el(
          "details",
          { open: open.has(section) },
          el("summary", {}, title),
          el("div", { class: "settings" }, ...children),
        );
        details.addEventListener("toggle", () => (details.open ? open.add(section) : open.delete(section)));
        return details;
      }),
    );
    if (focused.startsWith("key-")) document.getElementById(focused)?.focus();
  }

  return {
    element,
    update({ keys, settings: { set } }) {
      // A changed key stays in reach even once it has no effect.
      const idle = [...set]
        .filter(([key]) => !keys.some((known) => known.key === key))
        .map(([key, value]) => ({ key, value, meaning: "It has no effect on this hardware." }));
      const all = [...keys, ...idle];
      const names = all.map(({ key }) => key).join();
      if (names !== drawn) draw(all);
      drawn = names;
      for (const { key, value } of all) rows.get(key)?.show(set.get(key) ?? value, set.has(key));
    },
  };
}

function editor(workspace: Workspace): { element: HTMLElement; update(settings: Settings): void } {
  const job = new Job("Reading");
  const text = el("textarea", {
    id: "yaml",
    rows: 10,
    spellcheck: "false",
    wrap: "off",
    "aria-label": "Hardware YAML",
  });
  let shown = "";
  const use = button("Use this YAML", () =>
    job.run(async (progress) => {
      const { config, hardware } = workspace.settings;
      // Text that extends the current file cannot replace it.
      const replaces = hardware.has(config) && workspace.settings.set.size === 0;
      const name = replaces ? config : unusedName("my-hardware.yaml", hardware);
      const content = text.value;
      await workspace.describe({ describe: "keys", name }, progress, workspace.files().set(name, content));
      workspace.change({ hardware: withEntry(hardware, name, content), config: name, set: new Map() });
    }),
  );
  use.className = "primary";
  const expand = button("Show every key", () =>
    job.run(async (progress) => {
      text.value = (
        await workspace.run({ words: ["config", "show", ...hardwareWords(workspace.settings)] }, progress)
      ).output;
    }),
  );
  return {
    element: card(
      "As YAML",
      "It joins the list of hardware, and can stand beside others under Compare.",
      text,
      el("div", { class: "row" }, use, expand),
      job.element,
    ),
    update(settings) {
      const own = settings.set.size === 0 ? settings.hardware.get(settings.config) : undefined;
      const current = own ?? editedYaml(settings);
      if (current !== shown) text.value = shown = current;
    },
  };
}

export function hardwarePanel(workspace: Workspace): Panel {
  const [fields, yaml, box] = [form(workspace), editor(workspace), new CommandBox(workspace)];
  const formCard = card(
    "Change the hardware",
    "These keys have an effect on it. Write units, as in 2 MiB.",
    fields.element,
  );
  return {
    id: "hardware",
    title: "Hardware",
    children: [el("div", { class: "form-and-yaml" }, formCard, yaml.element), box.element],
    update(scene) {
      fields.update(scene);
      yaml.update(scene.settings);
      box.show({ words: ["config", "show", ...hardwareWords(scene.settings)] });
    },
  };
}
