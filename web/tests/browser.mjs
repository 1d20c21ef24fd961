// What the browser tests share: a headless browser, pages that report their errors, and axe-core.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const WIDE = { width: 1200, height: 900 };
export const PHONE = { width: 390, height: 800, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };

/** How long anything may take. It only ends a test that hangs, so it leaves room for a slow and busy machine. */
export const PATIENCE_MS = 300_000;

const PROGRAMS = { chrome: ["chromium", "chromium-browser", "google-chrome"], firefox: ["firefox-esr", "firefox"] };

/** The path of "chrome" or "firefox", if it is on PATH. */
export function findBrowser(name) {
  const folders = process.env.PATH.split(path.delimiter);
  return PROGRAMS[name].flatMap((program) => folders.map((folder) => path.join(folder, program))).find(existsSync);
}

export function launch(name = "chrome") {
  const quiet = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  const args = name === "chrome" ? [...quiet, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])] : [];
  return puppeteer.launch({
    browser: name,
    executablePath: findBrowser(name),
    args,
    timeout: PATIENCE_MS,
    protocolTimeout: PATIENCE_MS,
  });
}

/** Waits until what was asked for has been painted. */
export const painted = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Opens a file from disk. `page.problems` gathers its errors, and any request that it makes of a network. */
export async function open(browser, file, { viewport = WIDE, dark = false, hash = "" } = {}) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(String(error)));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("request", (request) => /^(http|ws)/.test(request.url()) && page.problems.push(request.url()));
  await page.setViewport(viewport);
  if (dark) await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await page.goto(pathToFileURL(file).href + hash);
  await painted(page);
  return page;
}

/** The visible text of each element that matches. */
export const texts = (page, selector) => page.$$eval(selector, (nodes) => nodes.map((node) => node.innerText.trim()));

export async function assertAccessible(page) {
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}: ${nodes[0].failureSummary}`),
    [],
  );
}

/** Neither the page nor any table in it scrolls sideways. */
export async function assertFits(page) {
  const wider = await page.evaluate((width) => {
    const tables = [...document.querySelectorAll(".scroll")].filter((box) => box.scrollWidth > box.clientWidth + 1);
    const names = tables.map((box) => box.ariaLabel);
    return document.documentElement.scrollWidth > width ? ["the page", ...names] : names;
  }, page.viewport().width);
  assert.deepEqual(wider, []);
}
