import { el } from "../views/dom";
import type { Job } from "./job";
import type { Scene, Workspace } from "./workspace";

export interface Panel {
  id: string;
  title: string;
  children: HTMLElement[];
  /** Called on every change, while the panel is on screen. */
  update(scene: Scene): void;
  /** Given up when the panel leaves the screen. */
  job?: Job;
}

export function tabs(workspace: Workspace, panels: Panel[]): HTMLElement {
  const chosen = (): number =>
    Math.max(
      0,
      panels.findIndex(({ id }) => id === workspace.settings.view),
    );
  const handles = panels.map(({ id, title }) =>
    el(
      "button",
      {
        type: "button",
        role: "tab",
        id: `tab-${id}`,
        "aria-controls": id,
        onclick: () => workspace.change({ view: id }),
      },
      title,
    ),
  );
  const pages = panels.map(({ id, children }) =>
    el("div", { role: "tabpanel", id, class: "stack", "aria-labelledby": `tab-${id}` }, ...children),
  );

  function onkeydown({ key }: KeyboardEvent): void {
    const targets = new Map([
      ["ArrowLeft", chosen() - 1],
      ["ArrowRight", chosen() + 1],
      ["Home", 0],
      ["End", -1],
    ]);
    const target = targets.get(key);
    if (target === undefined) return;
    const handle = handles.at(target % handles.length);
    handle?.focus();
    handle?.click();
  }

  workspace.onChange(() => {
    const { scene } = workspace;
    panels.forEach((panel, at) => {
      const shown = at === chosen();
      handles[at].ariaSelected = String(shown);
      handles[at].tabIndex = shown ? 0 : -1;
      pages[at].hidden = !shown;
      if (!shown || !scene) panel.job?.cancel();
    });
    if (scene) panels[chosen()].update(scene);
  });
  return el(
    "div",
    { class: "stack" },
    el("div", { role: "tablist", "aria-label": "Views", onkeydown }, ...handles),
    ...pages,
  );
}
