// Choosing the model and the hardware, from a list or from files.
import { type Child, button, el, fill } from "../views/dom";
import { bytes } from "../views/format";
import { asPath } from "./commands";
import type { Files } from "./engine/protocol";
import { Job, type Progress, errorNotice } from "./job";
import { FOR_NEW_MODEL, withEntry } from "./settings";
import type { Workspace } from "./workspace";

interface Entry {
  name: string;
  description: string;
}

/** From `describe_catalogue` in web/bridge. */
export interface Catalogue {
  presets: Entry[];
  examples: Entry[];
}

/** `limits::kModelFileBytes`. A larger file is refused before it is copied into a worker. */
const LARGEST_FILE = 2 ** 31 - 1;

/** In the order in which they are taken, since a new model clears the mapping. */
const KINDS = ["model", "hardware", "mapping"] as const;
type Kind = (typeof KINDS)[number];

/** If the file is bad, this throws the command's message and nothing changes. */
async function take(workspace: Workspace, file: File, kind: Kind, folder: Files, progress: Progress): Promise<void> {
  const { name } = file;
  if (kind === "mapping") {
    workspace.change({ mapping: await file.text(), view: "mapping" });
  } else if (kind === "hardware") {
    await workspace.describe({ describe: "keys", name }, progress, folder);
    const hardware = withEntry(workspace.settings.hardware, name, await file.text());
    workspace.change({ hardware, config: name, set: new Map() });
  } else {
    await workspace.describe({ describe: "sizes", name: asPath(name) }, progress, folder);
    workspace.addModel(name, file);
    workspace.change(name === workspace.settings.model ? {} : { ...FOR_NEW_MODEL, model: name });
  }
}

/** Takes each file for what it holds, and returns the errors of those that are bad. */
async function openFiles(workspace: Workspace, files: File[], progress: Progress): Promise<unknown[]> {
  const errors: unknown[] = [];
  const note = (error: unknown): void => {
    progress.signal.throwIfAborted();
    errors.push(error);
  };
  const kinds = new Map<File, Kind | void>();
  for (const file of files) {
    const { name, size } = file;
    if (size > LARGEST_FILE) note(`${name}: ${bytes(size)} is past the limit of 2 GiB for a model`);
    else
      kinds.set(
        file,
        await workspace.describe<Kind>({ describe: "file", name }, progress, new Map([[name, file]])).catch(note),
      );
  }
  const ofKind = (kind: Kind): File[] => files.filter((file) => kinds.get(file) === kind);
  // One hardware file may extend another.
  const hardware = [...workspace.settings.hardware, ...ofKind("hardware").map((file) => [file.name, file] as const)];
  for (const kind of KINDS) {
    for (const file of ofKind(kind)) {
      await take(
        workspace,
        file,
        kind,
        new Map<string, Blob | string>([...hardware, [file.name, file]]),
        progress,
      ).catch(note);
    }
  }
  return errors;
}

/** Calls `onFiles` with those that are dropped anywhere on the page. */
function acceptDrops(onFiles: (files: File[]) => void): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    onFiles([...(event.dataTransfer?.files ?? [])]);
  });
}

/** A list of the user's own files and of built-in ones, with the description of the chosen one. */
function picker(id: string, title: string, builtInTitle: string, onPick: (name: string) => void) {
  const select = el("select", { id, onchange: () => onPick(select.value) });
  const hint = el("p", { class: "hint" });
  const group = (label: string, names: string[]): Child =>
    names.length > 0 && el("optgroup", { label }, ...names.map((name) => el("option", { value: name }, name)));
  let drawn = "";
  return {
    select,
    hint,
    label: el("label", { for: id }, title),
    show(chosen: string, own: string[], builtIn: Entry[], note: string): void {
      const names = builtIn.map(({ name }) => name);
      const files = [...own, ...names].includes(chosen) ? own : [chosen, ...own];
      const key = JSON.stringify([files, names]);
      if (key !== drawn) fill(select, group("Your files", files), group(builtInTitle, names));
      drawn = key;
      select.value = chosen;
      const text = [builtIn.find(({ name }) => name === chosen)?.description, note].filter(Boolean).join("; ");
      if (hint.textContent !== text) hint.textContent = text;
    },
  };
}

export function inputs(workspace: Workspace, catalogue: Catalogue): HTMLElement {
  const opening = new Job("Opening");
  function open(files: File[]): void {
    opening.run(async (progress) => {
      fill(opening.result);
      fill(opening.result, ...(await openFiles(workspace, files, progress)).map(errorNotice));
    });
  }
  acceptDrops(open);
  const chooser = el("input", { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", () => {
    open([...(chooser.files ?? [])]);
    chooser.value = ""; // The same file may be opened again, after an edit.
  });

  const model = picker("model", "Model", "Examples", (name) => {
    fill(opening.result);
    workspace.change({ ...FOR_NEW_MODEL, model: name });
  });
  const config = picker("config", "Hardware", "Presets", (name) => {
    fill(opening.result);
    workspace.change({ config: name, set: new Map() });
  });
  const quantized = el("input", { type: "checkbox", id: "quantized" });
  quantized.addEventListener("change", () => workspace.change({ quantized: quantized.checked }));
  const flags = el("input", {
    type: "text",
    id: "flags",
    placeholder: "--no-fusion --weights int4",
    spellcheck: "false",
  });
  flags.addEventListener("change", () => workspace.change({ flags: flags.value.trim() }));
  const options = el(
    "div",
    { id: "options", class: "row", hidden: true },
    el("label", { class: "field" }, quantized, "Price a float model as int8"),
    el("label", { class: "field" }, "Other flags", flags),
  );
  const more = el("button", { type: "button", "aria-controls": "options", "aria-expanded": "false" }, "Options");
  function showOptions(shown: boolean): void {
    options.hidden = !shown;
    more.ariaExpanded = String(shown);
  }
  more.addEventListener("click", () => showOptions(more.ariaExpanded === "false"));
  const missing = el("p", { class: "notice warn" });

  workspace.onChange(() => {
    const { settings, models, lacksModel } = workspace;
    const file = models.get(settings.model);
    const changes = [...settings.set.keys()].join(", ");
    model.show(settings.model, [...models.keys()], catalogue.examples, file ? `Your file, of ${bytes(file.size)}` : "");
    config.show(settings.config, [...settings.hardware.keys()], catalogue.presets, changes && `changed: ${changes}`);
    quantized.checked = settings.quantized;
    if (document.activeElement !== flags) flags.value = settings.flags;
    if (settings.quantized || settings.flags !== "") showOptions(true);
    missing.hidden = !lacksModel;
    if (lacksModel)
      missing.textContent = `These settings are for ${settings.model}. An address holds no model, so open that file.`;
  });

  const openButton = button("Open a file…", () => chooser.click());
  openButton.className = "primary";
  return el(
    "section",
    { class: "inputs card", "aria-label": "Model and hardware" },
    el(
      "div",
      { class: "pickers" },
      el(
        "div",
        { class: "opener" },
        openButton,
        chooser,
        el("p", { class: "hint" }, "or drop a .tflite, .onnx, config.json or YAML file"),
      ),
      el("div", { class: "picker" }, model.label, model.select, model.hint),
      el("div", { class: "picker" }, config.label, config.select, config.hint),
      more,
    ),
    options,
    opening.element,
    workspace.reading.element,
    missing,
  );
}
