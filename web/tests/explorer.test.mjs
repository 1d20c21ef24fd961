// The explorer in Chromium, against the native command. The views' own behaviour is tested on the reports.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS, PHONE, WIDE, assertAccessible, assertFits, painted, texts } from "./browser.mjs";
import { PAGE, VIEWS, choose, drop, enter, pick, settled, show, write } from "./explorer.mjs";
import { cells, chart, command, json, ledge, press, root, scratch, swipe, text, visit } from "./reports.mjs";

const SHARED = process.env.LEDGE_SHARED ?? path.join(root, "../shared");
const needsShared = { skip: !existsSync(SHARED) && "needs ../shared" };
const MAPPING = "stages:\n  - {layers: [conv1, conv2], band_rows: 4}\n";
const WITH_MAPPING = `mapping=${encodeURIComponent(MAPPING)}`;

async function explorer(hash = "", options = {}) {
  const page = await visit(PAGE, { hash, ...options });
  await settled(page);
  return page;
}

function file(name, content) {
  writeFileSync(path.join(scratch, name), content);
  return path.join(scratch, name);
}

const seed = (name, as = name) => file(as, readFileSync(path.join(root, "tests/fuzz/seeds", name)));
const lineOf = (page, view) => page.$eval(`#${view} .command:not(.card *) code`, (code) => code.textContent);
const alerts = (page) => texts(page, "[role=alert]");

/** Runs a line that the page shows, as a user would who pasted it. */
const inShell = (line) =>
  spawnSync("sh", ["-c", `ledge() { "${command}" "$@"; }; ${line}`], {
    cwd: scratch,
    encoding: "utf8",
    maxBuffer: 1e9,
  });

/** The verdict is that of the command under it, which must be `line`. */
async function assertVerdict(page, line) {
  assert.equal(await lineOf(page, "verdict"), `ledge estimate ${line}`);
  const [figure, unit] = (await text(page, ".latency b")).split(" ");
  const expected = JSON.parse(inShell(`ledge estimate ${line} --json`).stdout).latency_ms.steady;
  assert.ok(Math.abs((figure * { µs: 1e-3, ms: 1, s: 1e3 }[unit]) / expected - 1) < 0.006, `${figure} ${unit}`);
}

async function download(page, view, label, name) {
  const downloadPath = mkdtempSync(path.join(scratch, "downloads-"));
  const session = await page.createCDPSession();
  await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath, eventsEnabled: true });
  const ended = new Promise((end) =>
    session.on("Browser.downloadProgress", ({ state }) => state !== "inProgress" && end(state)),
  );
  await press(page, `#${view} button`, label);
  await settled(page);
  assert.deepEqual(await alerts(page), []);
  assert.equal(await Promise.race([ended, sleep(PATIENCE_MS, "never began", { ref: false })]), "completed");
  return readFileSync(path.join(downloadPath, name));
}

test("it opens on the cliff from 800 to 801, drawn as two curves, and says that the model stays here", async () => {
  const page = await explorer();
  await assertVerdict(page, "text_reader --width 801 --config coral-usb");
  assert.match(await text(page, ".point"), /A cliff from width 800/);
  const colours = (await chart(page, "line").column(1000)).map(({ name }) => name);
  assert.ok(colours.includes("blue") && colours.includes("orange"), String(colours));
  assert.match(await text(page, "header"), /never leaves this machine/);
});

test("from a static host it asks for itself and nothing more", async (t) => {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(PAGE));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  t.after(() => server.close().closeAllConnections());
  const page = await explorer();
  const address = `http://127.0.0.1:${server.address().port}/ledge.html`;
  await page.goto(address);
  await settled(page);
  await choose(page, seed("tflite_operators.tflite"));
  await assertVerdict(page, "tflite_operators.tflite --config coral-usb");
  assert.deepEqual([requests, page.problems.splice(0)], [["/ledge.html"], [address]]);
});

test("the verdict follows the slider while it is dragged, and the chart moves the slider", async () => {
  const page = await explorer("#model=text_reader&width=801");
  const { x, y, width, height } = await (await page.$("#slider")).boundingBox();
  await page.mouse.move(x + 0.4 * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 0.9 * width, y + height / 2, { steps: 10 });
  await settled(page);
  const dragged = await page.$eval("#extent", (field) => field.valueAsNumber);
  assert.ok(dragged > 1700);
  await assertVerdict(page, `text_reader --width ${dragged} --config coral-usb`);
  assert.equal(await text(page, ".point h2"), `Width ${dragged}`);
  await page.mouse.up();

  const line = chart(page, "line");
  for (const [clicked, cause] of [
    [801, /^Relayout matrix/],
    [1277, /^Cache full/],
    [802, /^Relayout matrix/],
  ]) {
    await enter(page, "#extent", clicked - 3);
    await page.focus(line.area);
    for (const key of "0++++++") await page.keyboard.press(key);
    await page.mouse.click(...(await line.at(clicked)));
    await settled(page);
    await assertVerdict(page, `text_reader --width ${clicked} --config coral-usb`);
    assert.match(await text(page, ".point .shares li"), cause);
  }
});

test("the keyboard alone moves the size and reaches every view", async () => {
  const page = await explorer();
  async function tabTo(id) {
    for (let presses = 0; (await page.evaluate(() => document.activeElement.id)) !== id; presses++) {
      assert.ok(presses < 20, id);
      await page.keyboard.press("Tab");
    }
  }
  await tabTo("slider");
  await page.keyboard.press("ArrowLeft");
  await settled(page);
  await assertVerdict(page, "text_reader --width 800 --config coral-usb");
  await tabTo("tab-sweep");
  for (const view of [...VIEWS.slice(1), "sweep"]) {
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.$eval("[role=tabpanel]:not([hidden])", ({ id }) => id), view);
  }
});

test("fingers step the size, slide it, and tap a point and a view", async () => {
  const page = await explorer("", { viewport: PHONE });
  const extent = () => settled(page).then(() => page.$eval("#extent", (field) => field.valueAsNumber));
  await page.tap("[aria-label='One less']");
  assert.equal(await extent(), 800);
  const { x, y, width, height } = await (await page.$("#slider")).boundingBox();
  await swipe(page, [[x + 0.5 * width, y + height / 2]], [[x + width, y + height / 2]]);
  assert.equal(await extent(), 1200);
  await page.touchscreen.tap(...(await chart(page, "line").at(500)));
  const tapped = await extent();
  assert.ok(Math.abs(tapped - 500) < 40, String(tapped));
  await assertVerdict(page, `text_reader --width ${tapped} --config coral-usb`);
  await page.tap("#tab-layers");
  assert.match(await text(page, "#layers"), /flatten/);
});

test("a size past the sweep widens it, one that cannot work says why, and the sides part", async () => {
  const page = await explorer("#model=unet&size=64&range=32:128");
  await enter(page, "#extent", 30);
  assert.deepEqual(await alerts(page), [inShell("ledge estimate unet --size 30").stderr.replace("ledge: ", "").trim()]);
  assert.equal(await lineOf(page, "sweep"), "ledge sweep unet --size 30:128 --config coral-usb");
  await enter(page, "#extent", 40);
  await pick(page, "#axis", "width");
  await enter(page, "#extent", 48);
  await assertVerdict(page, "unet --width 48 --height 40 --config coral-usb");
  assert.deepEqual(await alerts(page), []);
});

test("TFLite, ONNX and YAML files are dropped, and one that was edited is read afresh", async () => {
  const page = await explorer();
  await drop(page, seed("tflite_operators.tflite", "-my modèle (1).tflite"));
  await assertVerdict(page, '"./-my modèle (1).tflite" --config coral-usb');
  await drop(page, seed("onnx_bodies.onnx"));
  await assertVerdict(page, "onnx_bodies.onnx --config coral-usb");
  const caveat = (await texts(page, "#verdict .notice li"))[0];
  assert.equal((await text(page, "main")).split(caveat).length, 2, "a warning is shown once");
  for (const filters of [8, 512]) {
    await drop(page, file("net.yaml", `\uFEFFinput: 1x64x64x3\r\nlayers:\r\n  - {op: conv, filters: ${filters}}\r\n`));
    await assertVerdict(page, "net.yaml --config coral-usb");
  }
  await pick(page, "#model", "onnx_bodies.onnx");
  await assertVerdict(page, "onnx_bodies.onnx --config coral-usb");
});

test("the views that share the estimate follow a new model and new hardware", async () => {
  for (const view of ["layers", "graph", "memory"]) {
    const page = await explorer(`#view=${view}`);
    assert.doesNotMatch(await text(page, `#${view}`), /conv\d/);
    await pick(page, "#model", "small_cnn");
    await pick(page, "#config", "gemmini");
    assert.match(await text(page, `#${view}`), /conv\d/);
    assert.doesNotMatch(await text(page, `#${view}`), /strokes|columns #/);
  }
});

test("a config.json has its tokens and its context as sizes", async () => {
  const page = await explorer("#config=tpu-v6e");
  await drop(page, seed("config_json.json", "config.json"));
  assert.deepEqual(await texts(page, "#axis option"), ["Tokens", "Context", "Batch"]);
  await enter(page, "#extent", 16);
  await pick(page, "#axis", "dim.context");
  await assertVerdict(page, "config.json --dim tokens=16 --dim context=0 --config tpu-v6e");
  await enter(page, "#extent", 512);
  await assertVerdict(page, "config.json --dim tokens=16 --dim context=512 --config tpu-v6e");
  assert.equal(await text(page, ".point h2"), "Context 512");
  await show(page, "explain");
  assert.match(await text(page, "#explain h2"), /context 511 to context 512/);
  assert.equal(inShell(await lineOf(page, "explain")).status, 0);
});

test("the verdict says what keeps operators on the host", async () => {
  const page = await explorer();
  await drop(page, seed("config_json.json", "config.json"));
  const { blockers } = json("advise config.json");
  const told = await text(page, "#verdict .notice");
  assert.ok(
    blockers.some(({ message }) => told.includes(message)),
    told,
  );
});

test("a bad file gets the command's own message, and the page lives on", async () => {
  const page = await explorer();
  const whole = readFileSync(seed("tflite_operators.tflite"));
  for (const [name, content, line] of [
    ["empty.tflite", "", "estimate"],
    ["cut.tflite", whole.subarray(0, whole.length / 2), "estimate"],
    ["noise.onnx", "not a model", "estimate"],
    ["typo.yaml", "input: 1x8x8x3\nlayers:\n  - {op: cnov}\n", "estimate"],
    ["chip.yaml", "extends: gemmini\narray: {rows: many}\n", "config show"],
    ["config.json", '{"model_type": "<b>unknown</b>"}', "estimate"],
  ]) {
    await choose(page, file(name, content));
    assert.deepEqual(await alerts(page), [inShell(`ledge ${line} ${name}`).stderr.replace("ledge: ", "").trim()]);
  }
  truncateSync(file("huge.tflite", ""), 2 ** 31);
  await choose(page, path.join(scratch, "huge.tflite"));
  assert.match((await alerts(page))[0], /huge.tflite: .* past the limit/);
  await drop(page, mkdtempSync(path.join(scratch, "folder")));
  assert.match((await alerts(page))[0], /cannot be read/);
  await enter(page, "#extent", 804);
  await assertVerdict(page, "text_reader --width 804 --config coral-usb");
});

test("a long sweep shows its progress, leaves the slider alive, stops, and gives way to the next", async () => {
  const page = await explorer("#model=resnet50&config=gemmini&axis=width&range=224:225");
  await write(page, ".range [aria-label=to]", "400000\n");
  await settled(page);
  await write(page, ".range [aria-label='in steps of']", "1\n");
  await page.waitForFunction(() => document.querySelector("#sweep progress")?.value > 0);
  assert.match(await text(page, "#sweep .progress"), /of 399,777 points/);
  await write(page, "#extent", "320\n");
  await page.waitForFunction(() => !document.querySelector("#verdict [aria-busy=true]"));
  await assertVerdict(page, "resnet50 --width 320 --config gemmini");
  await press(page, "#sweep button", "Stop");
  await settled(page);
  assert.match(await text(page, "#sweep .progress"), /Stopped/);
  await press(page, "#sweep button", "Run again");
  await page.waitForSelector("#sweep progress");
  await enter(page, ".range [aria-label=to]", 330);
  assert.equal(await text(page, ".point h2"), "Width 320");
});

test("hardware comes from the form, from YAML and from files, and stands side by side", async () => {
  const page = await explorer("#model=small_cnn&config=gemmini&view=hardware&beside=gemmini");
  const rows = "[id='key-array.rows']";
  await enter(page, rows, "lots");
  assert.match((await alerts(page))[0], /array\.rows/);
  await enter(page, rows, 8);
  await assertVerdict(page, "small_cnn --config gemmini --set array.rows=8");
  assert.equal(await page.evaluate(() => document.activeElement.id), "key-array.rows");

  await show(page, "compare");
  const configs = async () => (await cells(page, "#compare .card:first-child tbody tr")).map(([name]) => name);
  assert.match((await configs()).join(), /^edited\.yaml,gemmini\s+fastest$/);
  file("edited.yaml", await download(page, "compare", "Download edited.yaml", "edited.yaml"));
  const csv = await download(page, "compare", "Download CSV", "small_cnn_comparison.csv");
  assert.equal(String(csv), ledge("sweep small_cnn --config edited.yaml --config gemmini --csv -"));

  await show(page, "hardware");
  for (const yaml of ["extends: gemmini\nclok: 2 GHz\n", "extends: gemmini\nclock: 2 GHz\n"]) {
    await write(page, "#yaml", yaml);
    await press(page, "#hardware button", "Use this YAML");
    await settled(page);
    assert.equal((await alerts(page)).length, yaml.includes("clok") ? 1 : 0);
    file("my-hardware.yaml", yaml);
  }
  await assertVerdict(page, "small_cnn --config my-hardware.yaml");

  await drop(
    page,
    file("wide.yaml", "extends: base.yaml\narray: {columns: 32}\n"),
    file("base.yaml", "extends: nvdla\n"),
  );
  await pick(page, "#config", "wide.yaml");
  await assertVerdict(page, "small_cnn --config wide.yaml");
  await show(page, "compare");
  await page.click(".chips [value='my-hardware.yaml']");
  await settled(page);
  assert.deepEqual(
    (await configs()).map((name) => name.split(/\s/)[0]),
    ["wide.yaml", "gemmini", "my-hardware.yaml"],
  );
});

test("the point is explained against any size on any hardware", async () => {
  const page = await explorer("#view=explain");
  assert.match(await text(page, "#explain"), /From width 800 to width 801[^]*1x12x1x801/);
  await enter(page, "[aria-label='The other size']", 1277);
  assert.match(await text(page, "#explain"), /From width 1277 to width 801[^]*Cache full/);
  await pick(page, "#against", "coral-usb2");
  assert.match(await text(page, "#explain .card"), /^From width 1277 on coral-usb2 to width 801 on coral-usb\s/);
  assert.equal(
    await lineOf(page, "explain"),
    "ledge explain text_reader --width 1277 801 --config coral-usb2 --config coral-usb",
  );
});

test("a mapping is pasted, priced, broken, unreadable, and started from ledge's own", async () => {
  const page = await explorer("#model=small_cnn&config=gemmini&view=mapping");
  async function check(mapping) {
    file("mapping.yaml", mapping);
    await write(page, "#mapping-text", mapping);
    await press(page, "#mapping button", "Check");
    await settled(page);
    return inShell(`${await lineOf(page, "mapping")} --json`);
  }
  const { given, best } = JSON.parse((await check(MAPPING)).stdout);
  const cycles = (await cells(page, "[aria-label=Totals] tbody tr")).map((row) => Number(row[1].replaceAll(",", "")));
  assert.deepEqual(cycles.slice(0, 2), [given.cycles, best.cycles]);
  const { violations } = JSON.parse((await check(MAPPING.replace("4}", "4, bands: 2}"))).stdout);
  assert.ok(violations.length > 0);
  assert.deepEqual(
    await texts(page, "#mapping .result li"),
    violations.map(({ layer, message }) => `${layer}: ${message}`),
  );
  const { stderr } = await check(MAPPING.replace("conv2", "conv9"));
  assert.deepEqual(await alerts(page), [stderr.replace("ledge: ", "").trim()]);
  await press(page, "#mapping button", "Start from");
  await settled(page);
  assert.match(await text(page, "#mapping > .job"), /This mapping is valid/);
});

async function assertFixed(model, hash) {
  const name = path.basename(model, ".tflite");
  const page = await explorer(`#model=${name}.tflite&view=advice${hash}`);
  assert.match(await text(page, ".inputs"), /An address holds no model/);
  await choose(page, model);
  const fixed = await download(page, "advice", "Download the fixed model", `${name}_fixed.tflite`);
  assert.equal(inShell(await page.$eval("#advice .card .command code", (code) => code.textContent)).status, 0);
  assert.ok(fixed.equals(readFileSync(path.join(scratch, `${name}_fixed.tflite`))));
  return page;
}

test("advice has a plan and sizes to move to, and the fixed model is the command's", async () => {
  const page = await explorer("#view=advice");
  assert.ok((await text(page, "#advice")).includes(json("advise text_reader --width 801").plan.changes[0].message));
  await page.click("[aria-label='Move to width 804']");
  await settled(page);
  await assertVerdict(page, "text_reader --width 804 --config coral-usb");
  await assertFixed(seed("tflite_operators.tflite", "plain.tflite"), "");
});

test("a real model is fixed at the size in the address", needsShared, async () => {
  copyFileSync(path.join(SHARED, "models/cases/mobilenet_v3_uint8_io.tflite"), path.join(scratch, "v3.tflite"));
  const page = await assertFixed(path.join(scratch, "v3.tflite"), "&width=96");
  assert.match(
    await text(page, "#advice"),
    /v3_fixed.tflite has this size and these changes[^]*HARD_SWISH[^]*--width 96/,
  );
});

test("every view's command runs in a shell, and the downloads are the command's", async () => {
  const page = await explorer(
    "#model=small_cnn&config=gemmini&set.clock=2 GHz&width=48&range=40:50&flags=--objective energy&" + WITH_MAPPING,
  );
  file("mapping.yaml", MAPPING);
  file("edited.yaml", "extends: gemmini\nclock: 2 GHz\n");
  for (const view of VIEWS) {
    await show(page, view);
    assert.deepEqual(await alerts(page), [], view);
    const { status, stderr } = inShell(await lineOf(page, view));
    assert.equal(status, 0, stderr);
  }
  await show(page, "sweep");
  const line = 'ledge sweep small_cnn --width 40:50 --config gemmini --set "clock=2 GHz" --objective energy';
  assert.equal(await lineOf(page, "sweep"), line);
  assert.equal(
    String(await download(page, "sweep", "Download CSV", "small_cnn_sweep.csv")),
    inShell(`${line} --csv -`).stdout,
  );
  assert.equal(
    String(await download(page, "sweep", "Report", "small_cnn_sweep.html")),
    inShell(`${line} --html -`).stdout,
  );
});

test("the address brings everything back, and a damaged one still opens", async () => {
  const page = await explorer("#model=small_cnn&view=hardware");
  await drop(page, file("mine.yaml", "extends: gemmini # 100% & more\n"));
  await enter(page, "[id='key-array.rows']", 8);
  await enter(page, "#extent", 96);
  await drop(page, file("tiles.yaml", MAPPING));
  await page.waitForFunction(() => location.hash.includes("mapping=stages"));
  const before = await text(page, "main");
  assert.match(before, /This mapping is valid/);
  const again = await explorer(await page.evaluate(() => location.hash));
  assert.equal(await text(again, "main"), before);
  await assertVerdict(again, "small_cnn --size 96 --config mine.yaml --set array.rows=8");

  await again.evaluate(() => (location.hash = "#model=small_cnn&config=gemini&width=-3&range=9:x&view=none&axis=%"));
  await again.waitForSelector("#verdict [role=alert]");
  await pick(again, "#config", "gemmini");
  await assertVerdict(again, "small_cnn --config gemmini");
});

test("users' text stays text, in the page, in commands and in CSV", async () => {
  const page = await explorer("#view=layers");
  const layer = '=HYPERLINK("<img src=x>")';
  const name = "<i>it's $HOME.yaml";
  await choose(page, file(name, `input: 1x8x8x3\nlayers:\n  - {op: conv, filters: 4, name: '${layer}'}\n`));
  await assertVerdict(page, "'<i>it'\\''s $HOME.yaml' --config coral-usb");
  assert.ok((await text(page, "#layers")).includes(layer));
  const csv = String(await download(page, "layers", "Download CSV", "_i_it's $HOME_layers.csv")).split("\n");
  assert.ok(csv[1].startsWith(`"'=HYPERLINK(""<img src=x>"")",CONV_2D,1x8x8x4,chip,`), csv[1]);
});

async function assertEveryView(page, check) {
  for (const view of VIEWS) {
    await show(page, view);
    await painted(page);
    await check(page).catch((error) => assert.fail(`${view}: ${error.message}`));
  }
}

test("every view fits 390 px, and axe-core finds nothing serious in light or dark", async () => {
  const hash = `#model=small_cnn&width=65&range=60:70&set.clock=400 MHz&quantized=yes&${WITH_MAPPING}`;
  for (const options of [{ viewport: PHONE, dark: true }, { viewport: WIDE }]) {
    const page = await explorer(hash, options);
    await choose(page, file("empty.onnx", ""));
    await assertEveryView(page, () => assertFits(page).then(() => assertAccessible(page)));
  }
});

test("a real model's long names fit every view, wide and narrow", needsShared, async () => {
  const packed = path.join(SHARED, "models/zoo/mobilenet_v2_224.tflite.xz");
  const name = `${"mobilenet_v2_".repeat(8)}224.tflite`;
  const model = file(name, execFileSync("xz", ["-dc", packed], { maxBuffer: 1e9 }));
  for (const viewport of [PHONE, WIDE]) {
    const page = await explorer(`#model=${name}&size=640&range=600:680&beside=coral-pcie`, { viewport });
    await choose(page, model);
    await assertVerdict(page, `${name} --size 640 --config coral-usb`);
    await assertEveryView(page, assertFits);
  }
});
