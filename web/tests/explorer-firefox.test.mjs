import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { findBrowser, launch, open, texts } from "./browser.mjs";
import { PAGE, VIEWS, choose, enter, settled, show } from "./explorer.mjs";

if (!findBrowser("firefox")) {
  console.log("skipped: needs Firefox");
  process.exit(77);
}

test("in Firefox it opens from disk, follows the size, draws every view, and reads good and bad files", async (t) => {
  const browser = await launch("firefox");
  t.after(() => browser.close());
  const page = await open(browser, PAGE);
  await settled(page);
  assert.match((await texts(page, ".point"))[0], /A cliff from width 800/);
  const latency = async () => parseFloat((await texts(page, ".latency b"))[0]);
  const slow = await latency();
  await enter(page, "#extent", 800);
  assert.ok((await latency()) < slow / 1.5);
  for (const view of VIEWS) {
    await show(page, view);
    assert.ok(await page.$(`#${view} .card`), view);
    assert.deepEqual(await texts(page, "[role=alert]"), [], view);
  }
  await choose(page, fileURLToPath(import.meta.url));
  assert.match((await texts(page, "[role=alert]"))[0], /^explorer-firefox\.test\.mjs: /);
  await choose(page, fileURLToPath(new URL("../../tests/fuzz/seeds/tflite_operators.tflite", import.meta.url)));
  assert.match((await texts(page, "#verdict"))[0], /an inference[^]*ledge estimate tflite_operators\.tflite/);
  assert.deepEqual(page.problems, []);
});
