import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { PHONE, WIDE, assertAccessible, assertFits, painted, texts } from "./browser.mjs";
import { cells, chart, json, ledge, press, report, root, scratch, text } from "./reports.mjs";

const LARGE = "estimate mobilenet_v2 --size 640";
const SPLIT = "estimate mobilenet_v2 --cut filter_4";
const HOSTILE = "</script><b id=injected>";
const REAL = path.join(root, "../shared/models/zoo/mobilenet_v2_224.tflite.xz");

const UNITS = { ns: 1e-6, µs: 1e-3, ms: 1, s: 1e3, B: 1, KiB: 2 ** 10, MiB: 2 ** 20 };
/** In milliseconds or bytes. */
const amount = (words) => parseFloat(words) * (UNITS[/[\d.]+ ([a-zµ]+)/i.exec(words)?.[1]] ?? 0);
const assertNear = (value, expected) => assert.ok(Math.abs(value / expected - 1) < 0.006, `${value}, not ${expected}`);

function renamed(file, name) {
  writeFileSync(path.join(scratch, file), ledge("list text_reader").replace("name: flatten", `name: '${name}'`));
  return file;
}

async function openFolds(page) {
  await page.$$eval("details", (folds) => folds.forEach((fold) => (fold.open = true)));
  await painted(page);
  await painted(page);
}

test("layers have their bounds, and add up to the total", async () => {
  const page = await report(LARGE);
  const { layers, latency_ms: latency } = json(LARGE);
  const [other, total] = await cells(page, ".layers tfoot tr");
  assertNear(amount(total[1]), latency.steady);
  const first = await cells(page, ".layers tbody tr");
  assertNear(
    [...first, other].reduce((sum, row) => sum + amount(row[1]), 0),
    latency.steady,
  );

  await press(page, ".layers .table > button", "Show the other");
  await press(page, ".layers th button", "Layer");
  const rows = await cells(page, ".layers tbody tr");
  assert.equal(rows.length, layers.length + 1);
  assertNear(
    rows.reduce((sum, row) => sum + amount(row[1]), 0),
    latency.steady,
  );
  assert.match(rows[0][2], /^transfers\s+largest cost: /);
  assert.equal(layers[0].roofline.bound, "link");
  assert.deepEqual([rows[1][2], layers[1].roofline.bound], ["compute", "array"]);
});

test("the memory map opens on the tensors at the peak", async () => {
  const line = "estimate unet";
  const page = await report(line);
  assert.match(await text(page, ".held h3"), /^At the peak/);
  const held = await texts(page, ".held .shares .number");
  assertNear(
    held.reduce((sum, words) => sum + amount(words), 0),
    json(line).bytes.activation_peak_per_tile,
  );
  assert.match(await text(page, ".held .shares"), /\(1x\d+x\d+x\d+\)/);
  await page.focus(chart(page, "memory").area);
  await page.keyboard.press("Home");
  assert.match(await text(page, ".held h3"), /^At .* #0$/);
});

test("no memory holds more than its size", async () => {
  const page = await report("compare resnet50 -c gemmini,nvdla");
  await openFolds(page);
  const meters = await texts(page, ".meters .hint");
  assert.equal(meters.length, 4);
  for (const meter of meters) {
    const [used, size] = meter.replace("at most ", "").split(" of ").map(amount);
    assert.ok(used > 0 && used <= size, meter);
  }
});

test("the graph shows the slowest layer, what is fused and what the host runs, and follows the keys", async () => {
  const page = await report(LARGE);
  const { layers } = json(LARGE);
  assert.equal((await page.$$(".node")).length, layers.length);
  assert.match(await text(page, ".sheet .tag"), /\d+ fused, in \d+ bands/);
  assert.equal(await text(page, ".details h3"), `${layers[0].name} #0`);
  await page.focus(".node[aria-pressed=true]");
  await page.keyboard.press("ArrowDown");
  assert.equal(await text(page, ".node:focus b"), layers[1].name);
  await page.mouse.click(...(await chart(page, "graph").at(40)));
  assert.equal(await text(page, ".details h3"), `${layers[40].name} #40`);
  assert.ok(await (await page.$(".node[aria-pressed=true]")).isIntersectingViewport());

  const split = await report(SPLIT);
  const onHost = json(SPLIT).layers.filter(({ placement }) => placement === "host");
  assert.ok(onHost.length > 0);
  assert.equal((await split.$$(".node.host")).length, onHost.length);
});

test("a stage on an array shows its bands, its riders and what was chosen for them", async () => {
  const line = "estimate resnet50 -c systolic-32x32 --size 256 --set link.bandwidth=2GB/s";
  const page = await report(line);
  const { decisions } = json(line);
  const riders = decisions.filter(({ rule }) => rule === "riding");
  assert.ok(riders.length > 0);
  assert.equal((await page.$$(".node.rides")).length, riders.length);
  assert.ok((await texts(page, ".sheet .tag")).some((tag) => /\d+ fused, in \d+ bands of .*\d+ rows?$/.test(tag)));
  for (const rule of ["riding", "band_halos", "held_weights"]) {
    const { layer, message } = decisions.find((decision) => decision.rule === rule);
    await page.$$eval(
      ".node",
      (nodes, name) => nodes.find((node) => node.firstChild.textContent === name).click(),
      layer,
    );
    assert.ok((await texts(page, ".choices li")).includes(message), rule);
  }
  assert.match(await text(page, ".memory .plot-foot"), /bands of tensors/);
});

test("every level of memory has a map, and says how many instances it stands for", async () => {
  const page = await report("estimate small_cnn -c eyeriss");
  assert.deepEqual(await texts(page, ".meters .badge"), ["level 2", "level 2", "level 1", "level 1", "level 1"]);
  await press(page, ".meters button", "filter_pad");
  assert.match(await text(page, ".meters [aria-pressed=true]"), /of 448 B in each of 168/);
  assert.match(await text(page, ".held .shares"), /tiles of the weights of/);
});

test("a model of thousands of layers is drawn a stretch at a time", async () => {
  writeFileSync(
    path.join(scratch, "deep.yaml"),
    `input: 1x8x8x4\nlayers:\n${"- {op: conv, filters: 4, kernel: 1}\n".repeat(3000)}`,
  );
  const page = await report("estimate deep.yaml");
  await page.focus(chart(page, "graph").area);
  await page.keyboard.press("End");
  assert.match(await text(page, ".details h3"), /#2999$/);
  assert.equal((await page.$$(".node")).length, 250);
});

test("a comparison marks the fastest, and gives ratios and reasons", async () => {
  const line = "compare small_cnn -c gemmini,nvdla,coral-usb";
  const page = await report(line);
  const times = json(line).points.map((point) => point.latency_ms.steady);
  const rows = await cells(page, ".comparison tbody tr");
  assert.deepEqual(
    rows.map((row) => row[0].includes("fastest")),
    times.map((time) => time === Math.min(...times)),
  );
  assert.deepEqual(
    rows.map((row) => row[2]),
    times.map((time, at) => (at ? `×${(time / times[0]).toFixed(2)}` : "baseline")),
  );
  await press(page, "summary", "faster than gemmini");
  const [, total] = (await cells(page, ".explanation tfoot tr")).at(-1);
  assertNear(amount(total.slice(1)), times[0] - times[1]);
});

test("users' text stays text", async () => {
  const model = renamed("<img src=x id=injected>.yaml", HOSTILE);
  for (const line of ["estimate --width 801", "sweep --width 790:810", "compare --width 800,801"]) {
    const page = await report([...line.split(" "), model]);
    await openFolds(page);
    assert.ok((await text(page, "main")).includes(HOSTILE), line);
    assert.equal(await page.$("#injected"), null);
  }
});

async function assertLongNamesFit(line) {
  for (const viewport of [WIDE, PHONE]) {
    const page = await report(line, { viewport });
    await press(page, ".layers th button", "Layer");
    const step = Number(
      await page.$eval(".memory .marker:not(.hovered)", (marker) => marker.getBoundingClientRect().x),
    );
    await page.mouse.move(step, (await chart(page, "memory").at(0))[1]);
    const tip = await (await page.$(".memory .tip")).boundingBox();
    assert.ok(tip.x >= 0 && tip.x + tip.width <= viewport.width);
    await page.$$eval(".layers .table > button", (more) => more[0].click());
    await assertFits(page);
    const names = (await cells(page, ".layers tbody tr")).map((row) => row[0].split("\n")[0]);
    assert.equal(new Set(names).size, names.length);
  }
}

test("a long name fits the window", () =>
  assertLongNamesFit(`estimate ${renamed("long.yaml", "w".repeat(250))} --width 801`));

test("a real model's long names fit, and differ", { skip: !existsSync(REAL) && "needs ../shared" }, () => {
  writeFileSync(path.join(scratch, "real.tflite"), execFileSync("xz", ["-dc", REAL], { maxBuffer: 1e9 }));
  return assertLongNamesFit("estimate real.tflite --size 640");
});

for (const line of [
  "estimate text_reader --width 3001",
  SPLIT,
  "compare small_cnn -c gemmini,coral-usb",
  "sweep text_reader --width 2900:3100",
  "sweep unet --width 64:128:4 --height 64:128:8 --where latency<=1ms",
  "sweep small_cnn -c gemmini --set memories.scratchpad.size=128KiB,1MiB --set clock=1GHz,2GHz --pareto latency,area",
]) {
  test(`${line} fits 390 px, and axe-core finds nothing serious in light or dark`, async () => {
    for (const options of [{ viewport: PHONE, dark: true }, { viewport: WIDE }]) {
      const page = await report(line, options);
      await openFolds(page);
      await assertFits(page);
      await assertAccessible(page);
    }
  });
}

test("a report is small, and keeps the licences of its libraries", () => {
  ledge("estimate small_cnn --html small.html");
  const page = readFileSync(path.join(scratch, "small.html"), "utf8");
  assert.ok(page.length < 250_000);
  for (const name of ["uplot", "@dagrejs/dagre"]) assert.match(page, new RegExp(`^${name}\\n[^]*?Copyright`, "m"));
});

test("a decoder shows its phases, and its blocks once each", async () => {
  const sizes = { n_layer: 6, n_embd: 64, n_head: 4, n_positions: 128, vocab_size: 500 };
  writeFileSync(path.join(scratch, "config.json"), JSON.stringify({ model_type: "gpt2", ...sizes }));
  const line = "estimate config.json -c tpu-v1 --dim tokens=32";
  const page = await report(line);
  assert.match(await text(page, ".summary"), /To the first token\s+[\d.]+ .s\s+Tokens a second\s+\d/);
  assert.match(await text(page, ".layers"), /6 × FULLY_CONNECTED/);
  assert.match(await text(page, ".memory .plot-foot"), /keys and values/);
  assertNear(amount((await cells(page, ".layers tfoot tr")).at(-1)[1]), json(line).latency_ms.steady);
});
