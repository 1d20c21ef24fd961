// Works the explorer's controls, for its tests and its benchmark.
import { fileURLToPath } from "node:url";
import { painted } from "./browser.mjs";

export const PAGE = process.env.LEDGE_PAGE ?? fileURLToPath(new URL("../../build-web/ledge.html", import.meta.url));

export const VIEWS = ["sweep", "explain", "layers", "graph", "memory", "advice", "hardware", "compare", "mapping"];

/** Waits until no work is under way, and the results are painted. */
export async function settled(page) {
  await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"), { polling: 20 });
  await painted(page);
}

export async function show(page, view) {
  await page.click(`#tab-${view}`);
  await settled(page);
}

export async function pick(page, selector, value) {
  await page.select(selector, value);
  await settled(page);
}

/** Types over a field's text. */
export async function write(page, selector, text) {
  await page.$eval(selector, (field) => (field.focus(), field.select()));
  await page.keyboard.type(String(text));
}

export async function enter(page, selector, text) {
  await write(page, selector, `${text}\n`);
  await settled(page);
}

export async function choose(page, ...files) {
  await (await page.$("input[type=file]")).uploadFile(...files);
  await settled(page);
}

/** Drags files from the desktop onto the page. */
export async function drop(page, ...files) {
  const session = await page.createCDPSession();
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 200,
      y: 200,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
  await painted(page);
  await settled(page);
}
