// A view's command line, and its downloads.
import { type Child, button, el, fill } from "../views/dom";
import { type Command, shellText, withWords } from "./commands";
import { Job, type Progress } from "./job";
import type { Workspace } from "./workspace";

export function save(name: string, content: Blob | string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** "net.tflite" and "sweep.csv" give "net_sweep.csv". */
export const nameAfter = (model: string, ending: string): string => `${model.replace(/\.\w+$/, "")}_${ending}`;

/** A command that wraps only before a flag, and neither after its dashes nor before its value. */
export const unbroken = (line: string): Child[] =>
  line.split(/ (?=-)/).flatMap((part, at) => [at > 0 && " ", el("span", {}, part)]);

export interface Download {
  title: string;
  /** The end of the file's name. */
  ending: string;
  make(progress: Progress): Promise<string> | string;
}

export class CommandBox {
  readonly element: HTMLElement;
  private readonly line = el("code");
  private readonly madeFiles = el("span", { class: "row" });
  private readonly job = new Job("Preparing the file");
  private command: Command = { words: [] };

  constructor(
    private readonly workspace: Workspace,
    downloads: Download[] = [],
  ) {
    const copy = button("Copy", () => void this.copy(copy), "Copy the command");
    const buttons = downloads.map((download) =>
      button(download.title, () => {
        const name = nameAfter(workspace.settings.model, download.ending);
        this.job.run(async (progress) => save(name, await download.make({ ...progress, warn: () => undefined })));
      }),
    );
    const row = el("div", { class: "row" }, this.line, el("span", { class: "row" }, copy, ...buttons), this.madeFiles);
    this.element = el("div", { class: "command" }, row, this.job.element);
  }

  /** A download of what a command prints; by default, of this box's command. */
  printed(flags: string[], progress: Progress, command = this.command): Promise<string> {
    return this.workspace.run(withWords(command, ...flags), progress).then(({ output }) => output);
  }

  show(command: Command): void {
    this.command = command;
    fill(this.line, ...unbroken(shellText(command)));
    const named = [...this.workspace.settings.hardware].filter(([name]) => command.words.includes(name));
    fill(
      this.madeFiles,
      ...[...named, ...(command.files ?? [])].map(([name, text]) => button(`Download ${name}`, () => save(name, text))),
    );
  }

  private async copy(copy: HTMLElement): Promise<void> {
    getSelection()?.selectAllChildren(this.line);
    try {
      await navigator.clipboard.writeText(shellText(this.command));
    } catch {
      return; // It stays selected, for the user's own keys.
    }
    copy.textContent = "Copied";
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  }
}
