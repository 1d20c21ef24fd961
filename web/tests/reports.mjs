// Makes reports with the command that LEDGE names, and works their charts.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, afterEach, before } from "node:test";
import { fileURLToPath } from "node:url";
import { launch, open, painted } from "./browser.mjs";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const scratch = mkdtempSync(path.join(tmpdir(), "ledge-reports-"));

export const command = process.env.LEDGE ?? path.join(root, "build/ledge");
const words = (line) => (Array.isArray(line) ? line : line.split(" "));
export const ledge = (line) => execFileSync(command, words(line), { cwd: scratch, encoding: "utf8", maxBuffer: 1e9 });
export const json = (line) => JSON.parse(ledge([...words(line), "--json"]));

let browser;
const files = new Map();
const pages = [];

before(async () => (browser = await launch()));
afterEach(async () => {
  const problems = pages.flatMap((page) => page.problems);
  await Promise.all(pages.splice(0).map((page) => page.close()));
  assert.deepEqual(problems, []);
});
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Opens a file until the test ends, and fails the test if the page has problems. */
export async function visit(file, options) {
  pages.push(await open(browser, file, options));
  return pages.at(-1);
}

/** Opens the report of a command line. */
export async function report(line, options) {
  if (!files.has(String(line))) {
    const file = path.join(scratch, `${files.size}.html`);
    ledge([...words(line), "--html", file]);
    files.set(String(line), file);
  }
  return visit(files.get(String(line)), options);
}

export const text = (page, selector) => page.$eval(selector, (node) => node.innerText);

/** Clicks the first element that matches and has this text. */
export async function press(page, selector, label) {
  const found = await page.evaluateHandle(
    (query, wanted) => [...document.querySelectorAll(query)].find((node) => node.textContent.includes(wanted)),
    selector,
    label,
  );
  await found.click();
  await painted(page);
}

/** The visible text of a table's cells, row by row. */
export const cells = (page, rows) =>
  page.$$eval(rows, (all) => all.map((row) => [...row.cells].map((cell) => cell.innerText.trim())));

/** The chart in the card with this class. Its scales must be linear. */
export function chart(page, card) {
  const area = `.${card} .plot-area`;
  const range = async () => {
    await painted(page);
    return page.$eval(area, (node) => node.dataset.range.split(" ").map(Number));
  };
  return {
    area,
    /** From and to across, then from and to upwards. */
    range,
    span: async () => range().then(([from, to]) => to - from),
    /** Where in the window these values are drawn. */
    async at(x, y) {
      await page.$eval(area, (node) => node.scrollIntoView({ block: "center" }));
      const [left, right, low, high] = await range();
      const box = await (await page.$(area)).boundingBox();
      const up = y === undefined ? 0.5 : (y - low) / (high - low);
      return [box.x + (box.width * (x - left)) / (right - left), box.y + box.height * (1 - up)];
    },
    /** Upwards through the canvas at `x`: each run of one theme's colour, as its name and its length in pixels. */
    async column(x) {
      const [left] = await this.at(x);
      return page.$eval(area, paintedRuns, left);
    },
    /** The red, green, blue and alpha that are painted at these values. */
    async pixel(x, y) {
      return page.$eval(area, paintedAt, await this.at(x, y));
    },
  };
}

function paintedAt(area, [x, y]) {
  const canvas = area.parentNode.querySelector("canvas");
  const box = canvas.getBoundingClientRect();
  return [...canvas.getContext("2d").getImageData(x - box.left, y - box.top, 1, 1).data];
}

function paintedRuns(area, x) {
  const canvas = area.parentNode.querySelector("canvas");
  const left = x - canvas.getBoundingClientRect().left;
  const { data } = canvas.getContext("2d").getImageData(left, area.offsetTop, 1, area.offsetHeight);
  const theme = ["blue", "orange", "green", "purple", "pink", "red", "amber", "grey"].map((name) => {
    const hex = getComputedStyle(area).getPropertyValue(`--${name}`).trim();
    return [name, [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16))];
  });
  const runs = [];
  for (let at = data.length - 4; at >= 0; at -= 4) {
    const name = theme.find(([, rgb]) => rgb.every((part, i) => Math.abs(part - data[at + i]) < 14))?.[0];
    if (runs.at(-1)?.name === name && runs.length > 0) runs.at(-1).length++;
    else runs.push({ name, length: 1 });
  }
  return runs.filter((run) => run.name);
}

/** Fingers move in a few steps from their places in `from` to those in `to`. */
export async function swipe(page, from, to) {
  const session = await page.createCDPSession();
  const touch = (type, points) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
  await touch("touchStart", from);
  for (const share of [0.2, 0.4, 0.6, 0.8, 1]) {
    await touch(
      "touchMove",
      from.map(([x, y], id) => [x + share * (to[id][0] - x), y + share * (to[id][1] - y)]),
    );
    await painted(page);
  }
  await touch("touchEnd", []);
}
