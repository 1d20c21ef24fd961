// The explorer: ledge's commands in workers, behind controls, drawn by the reports' views.
import "../views";
import { el, fill } from "../views/dom";
import { loadProgram } from "./engine/engine";
import "./explorer.css";
import { type Catalogue, inputs } from "./inputs";
import { errorNotice } from "./job";
import { advicePanel } from "./panels/advice";
import { comparePanel } from "./panels/compare";
import { estimateViews } from "./panels/estimate";
import { explainPanel } from "./panels/explain";
import { hardwarePanel } from "./panels/hardware";
import { mappingPanel } from "./panels/mapping";
import { sweepPanel } from "./panels/sweep";
import { fromAddress, toAddress } from "./settings";
import { sizeControl } from "./size_control";
import { tabs } from "./tabs";
import { Workspace } from "./workspace";

/** Browsers refuse to rewrite the address as often as a slider moves. */
const ADDRESS_DELAY_MS = 200;

function keepInAddress(workspace: Workspace): void {
  let timer: number | undefined;
  workspace.onChange(() => {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", toAddress(workspace.settings)), ADDRESS_DELAY_MS);
  });
  addEventListener("hashchange", () => workspace.change(fromAddress(location.hash)));
}

async function start(main: Element): Promise<void> {
  const embedded = (id: string): string => document.getElementById(id)?.textContent ?? "";
  const workspace = new Workspace(await loadProgram(embedded("wasm"), embedded("worker")), fromAddress(location.hash));
  const catalogue = await workspace.describe<Catalogue>({ describe: "catalogue" }, new AbortController());
  const { verdict, panels } = estimateViews(workspace);
  const results = el(
    "div",
    { class: "stack", hidden: true },
    sizeControl(workspace),
    verdict,
    tabs(workspace, [
      sweepPanel(workspace),
      explainPanel(workspace, catalogue),
      ...panels,
      advicePanel(workspace),
      hardwarePanel(workspace),
      comparePanel(workspace, catalogue),
      mappingPanel(workspace),
    ]),
  );
  workspace.onChange(() => (results.hidden = !workspace.scene));
  fill(main, inputs(workspace, catalogue), results);
  keepInAddress(workspace);
  workspace.change({});
}

const main = document.querySelector("main") ?? document.body;
start(main)
  .catch((error: unknown) => {
    fill(
      main,
      el("p", {}, "ledge could not start. It needs a browser of 2023 or later, with WebAssembly."),
      errorNotice(error),
    );
  })
  .finally(() => (main.ariaBusy = null));
