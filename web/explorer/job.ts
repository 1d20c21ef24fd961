// One view's work, with its progress, its Stop button and its errors.
import { type Child, button, el, fill, list } from "../views/dom";
import { format } from "../views/format";
import type { Control } from "./engine/engine";

export interface Progress extends Control {
  warn(warning: string): void;
}

export type Work = (progress: Progress) => Promise<void>;

/** Quicker work shows no progress, and is left to finish when the settings move on, as while a slider is dragged. */
const QUICK_MS = 300;

export const errorNotice = (error: unknown): HTMLElement =>
  el("p", { class: "notice bad message", role: "alert" }, error instanceof Error ? error.message : String(error));

export class Job {
  /** What the work draws in. */
  readonly result = el("div", { class: "result stack" });
  readonly element: HTMLElement;
  private readonly status = el("div", { class: "status" });
  private readonly warnings = el("div", { class: "notice warn", hidden: true });
  private key: string | undefined;
  private running?: { stop: AbortController; slow: boolean };
  private next?: Work;

  /** `activity` is as in "Sweeping". */
  constructor(private readonly activity: string) {
    this.element = el("div", { class: "job" }, this.result, this.status, this.warnings);
  }

  /** Does nothing if `key` is that of the work that is drawn or under way. */
  run(work: Work, key?: string): void {
    if (key !== undefined && key === this.key) return;
    this.key = key;
    this.next = work;
    if (!this.running) void this.drain();
    else if (this.running.slow) this.running.stop.abort();
  }

  /** Gives up work under way, so that it does not hold up another view's. */
  cancel(): void {
    if (!this.running) return;
    this.key = this.next = undefined;
    if (this.running.slow) this.running.stop.abort();
  }

  private async drain(): Promise<void> {
    this.element.ariaBusy = "true";
    for (let work = this.next; work; work = this.next) {
      this.next = undefined;
      await this.attempt(work);
    }
    this.running = undefined;
    this.element.ariaBusy = null;
  }

  private show(state: "done" | "slow" | "failed", ...children: Child[]): void {
    this.element.dataset.state = state;
    this.result.inert = state !== "done";
    fill(this.status, ...children);
  }

  private async attempt(work: Work): Promise<void> {
    const running = { stop: new AbortController(), slow: false };
    this.running = running;
    const wanted = this.key;
    const superseded = (): boolean => this.next !== undefined || this.key !== wanted;
    const [bar, count] = [el("progress", { "aria-label": this.activity }), el("span", { class: "hint" })];
    const timer = setTimeout(() => {
      running.slow = true;
      if (superseded()) return running.stop.abort();
      const stop = button("Stop", () => running.stop.abort());
      this.show("slow", el("div", { class: "progress card" }, el("b", {}, `${this.activity}…`), bar, count, stop));
    }, QUICK_MS);
    const warnings = new Set<string>();
    try {
      await work({
        signal: running.stop.signal,
        warn: (warning) => warnings.add(warning),
        progress(done, total) {
          bar.value = done / total;
          count.textContent = `${format(done, "count")} of ${format(total, "count")} points`;
        },
      });
      this.show("done");
    } catch (error) {
      if (!running.stop.signal.aborted) this.show("failed", errorNotice(error));
      else if (!superseded()) this.offerAgain(work);
    }
    clearTimeout(timer);
    this.warnings.hidden = warnings.size === 0;
    fill(this.warnings, list([...warnings]));
  }

  private offerAgain(work: Work): void {
    const { key } = this;
    const again = button("Run again", () => {
      this.key = undefined;
      this.run(work, key);
    });
    const focused = this.status.contains(document.activeElement);
    this.show("failed", el("div", { class: "progress card" }, el("b", {}, "Stopped"), again));
    if (focused) again.focus();
  }
}
