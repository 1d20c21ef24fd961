import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, painted, texts } from "./browser.mjs";
import { cells, chart, json, ledge, press, report, swipe, text } from "./reports.mjs";

const WIDTHS = "sweep text_reader --width 32:5000";
const MAP = "sweep small_cnn --width 32:512:16 --height 32:512:16 --where latency<=1.5ms";
const ARRAY = "-c systolic-32x32 --set array.rows=8,16,32,64 --set memories.scratchpad.size=1MiB,2MiB,128KiB";

const title = (page) => text(page, ".point h2");

async function goTo(page, width) {
  await page.click(".point input", { count: 3 });
  await page.keyboard.type(`${width}\n`);
}

test("good and bad widths are two thin curves, under no bar of cliffs", async () => {
  const page = await report(WIDTHS);
  for (const width of [1000, 2000, 2600]) {
    const runs = (await chart(page, "line").column(width)).filter(({ name }) => name !== "grey");
    const curves = runs.filter(({ name }) => name !== "red");
    assert.deepEqual([...new Set(curves.map(({ name }) => name))], ["blue", "orange"], `at ${width}`);
    assert.ok(
      runs.every(({ name, length }) => length <= (name === "red" ? 2 : 12)),
      JSON.stringify(runs),
    );
  }
  assert.match(await text(page, ".line"), /width is a multiple of 4/);
});

test("each width has its own causes, latency and file size", async () => {
  const page = await report(WIDTHS);
  const line = chart(page, "line");
  const click = async (width) => {
    await goTo(page, width - 3);
    await page.focus(line.area);
    for (const key of "0+++++++") await page.keyboard.press(key);
    await page.mouse.click(...(await line.at(width)));
    assert.equal(await title(page), `Width ${width}`);
    const own = json(`estimate text_reader --width ${width}`);
    const [latency, file] = await texts(page, ".point .figures dd");
    assert.equal(parseFloat(latency), Number(own.latency_ms.steady.toPrecision(3)));
    assert.equal(parseFloat(file), Number((own.bytes.compiled_file / 2 ** 20).toPrecision(3)));
    return texts(page, ".point .shares li");
  };
  assert.match((await click(801))[0], /^Relayout matrix\s[^]*most at RESHAPE 'flatten' #7/);
  assert.match(await text(page, ".point"), /A cliff from width 800/);
  assert.doesNotMatch(await page.$eval(".point", (card) => card.textContent), /4997/);
  assert.match((await click(1277))[0], /^Cache full/);
  assert.match(await text(page, ".point .cliff"), /moves most with: cache full/);
  await click(802);
  assert.doesNotMatch(await text(page, ".point"), /A cliff/);
});

test("a cliff's fold speaks of that cliff", async () => {
  const page = await report("sweep text_reader --width 796:812");
  await goTo(page, 801);
  await press(page, ".point summary", "Why it differs from width 800");
  assert.match(await text(page, ".point details"), /width 801: .*1x12x1x801/);
});

test("any two points can be set against each other", async () => {
  const page = await report(WIDTHS);
  await goTo(page, 1277);
  await press(page, ".point button", "Set others against");
  await goTo(page, 800);
  assert.match(await text(page, ".point"), /Changes are from width 1277/);
  assert.match((await texts(page, ".point .shares li")).join("|"), /Cache full\s+0\s*−17\.\d ms/);
});

test("hiding a series makes a new stack", async () => {
  const page = await report(WIDTHS);
  const stack = chart(page, "bytes");
  const colours = async () => (await stack.column(1100)).map(({ name }) => name).filter((name) => name !== "grey");
  assert.deepEqual(await colours(), ["green", "amber"]);
  await press(page, ".bytes label", "weights cached");
  await press(page, ".bytes label", "weights streamed");
  assert.deepEqual(await colours(), ["amber"]);
  const most = Math.max(...json("sweep text_reader --width 4990:5000").points.map(({ bytes }) => bytes.instructions));
  assert.ok((await stack.range())[3] < 1.3 * most);
});

test("sizes at risk are marked among the best, and shaded", async () => {
  const page = await report(WIDTHS);
  const { points, best } = json(WIDTHS);
  const risky = best.map((point) => points[point].compiles === "at_risk");
  assert.ok(risky.includes(true) && risky.includes(false));
  assert.deepEqual(
    (await cells(page, ".best tbody tr")).map((row) => row.at(-1) === "may not compile"),
    risky,
  );
  const shade = async (width) => (await chart(page, "line").pixel(width, 0.033))[3];
  assert.equal(await shade(700), 0);
  assert.ok((await shade(4900)) > 20);
});

test("the mouse zooms both charts, and resets them", async () => {
  const page = await report(WIDTHS);
  const [line, stack] = [chart(page, "line"), chart(page, "bytes")];
  const whole = await line.span();
  const [from, to] = [await line.at(700), await line.at(900)];
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
  assert.ok(Math.abs((await line.span()) - 200) < 15);
  assert.equal(await stack.span(), await line.span());
  await page.mouse.click(...to, { count: 2 });
  assert.equal(await stack.span(), whole);
  await press(page, ".finding button", "Show it");
  assert.equal(await line.span(), 40);
});

test("the keyboard reaches any point, zooms and resets", async () => {
  const page = await report(WIDTHS);
  const line = chart(page, "line");
  const whole = await line.span();
  while (!(await page.$(`${line.area}:focus`))) await page.keyboard.press("Tab");
  for (const key of ["Home", "PageDown", "ArrowRight", "ArrowRight", "ArrowLeft", "+", "+"])
    await page.keyboard.press(key);
  assert.equal(await title(page), "Width 58");
  assert.match(await page.$eval(".line [aria-live]", (node) => node.textContent), /^width 58\. latency/);
  assert.ok(Math.abs((await line.span()) - whole / 4) < 1);
  await page.keyboard.press("End");
  assert.ok((await line.range())[1] >= 5000, "the view follows the point");
  await page.keyboard.press("Escape");
  assert.equal(await line.span(), whole);
});

test("fingers pinch, pan, tap any point and reset", async () => {
  const page = await report(WIDTHS, { viewport: PHONE });
  const line = chart(page, "line");
  const whole = await line.span();
  const [x, y] = await line.at(2500);
  while ((await line.span()) > 30) {
    const span = await line.span();
    await swipe(
      page,
      [
        [x - 20, y],
        [x + 20, y],
      ],
      [
        [x - 100, y],
        [x + 100, y],
      ],
    );
    assert.ok((await line.span()) < span / 2);
  }
  const [before] = await line.range();
  await swipe(page, [[x + 60, y]], [[x - 60, y]]);
  const [after] = await line.range();
  assert.ok(after > before + 1);
  const width = Math.ceil(after) + 2;
  await page.touchscreen.tap(...(await line.at(width)));
  assert.equal(await title(page), `Width ${width}`);
  await page.tap(".line [aria-label=Next]");
  assert.equal(await title(page), `Width ${width + 1}`);
  await page.tap(".line .tools button:last-child");
  assert.equal(await line.span(), whole);
});

test("a map has a colour bar, draws the limit and fades what breaks it", async () => {
  const page = await report(MAP);
  const map = chart(page, "map");
  assert.match(await text(page, ".map .colour-bar"), /µs\s+.* ms/);
  assert.match(await text(page, ".map"), /latency ≤ 1.5 ms/);
  const last = json(MAP).points.filter(({ width }) => width === 512);
  const edge = last.findIndex(({ feasible }) => !feasible);
  assert.ok(edge > 2 && edge < 28);
  assert.equal((await map.pixel(30, edge - 2))[3], 255);
  assert.ok((await map.pixel(30, edge + 2))[3] < 200);
  const [red, green] = await map.pixel(30, edge - 0.4);
  assert.ok(red > 200 && green < 80);

  await page.mouse.click(...(await map.at(30, edge - 1)));
  assert.doesNotMatch(await text(page, ".point"), /breaks/);
  await page.keyboard.press("ArrowUp");
  assert.equal(await title(page), `Height ${last[edge].height}, width 512`);
  assert.match(await text(page, ".point"), /breaks latency ≤ 1.5 ms/);
});

test("a design off the front is named, with one that beats it", async () => {
  const line = `sweep small_cnn ${ARRAY} --pareto latency,area`;
  const page = await report(line);
  const { points, pareto } = json(line);
  const name = ({ set }) =>
    Object.entries(set)
      .map((pair) => pair.join(" "))
      .join(", ");
  for (const design of points.filter(({ point }) => !pareto.includes(point))) {
    await page.mouse.move(...(await chart(page, "front").at(design.latency_ms.steady / 1e3, design.area_mm2)));
    assert.equal(await text(page, ".front .tip b"), name(design));
    assert.match(await text(page, ".front .tip"), /Off the front: .* beats it/);
  }
  await page.mouse.down();
  await page.mouse.up();
  assert.match(await text(page, ".point .standing"), /beats it/);
});

test("each model's front has its own colour", async () => {
  const line = `sweep small_cnn text_reader ${ARRAY} --pareto latency,area`;
  const page = await report(line);
  if (await page.$(".front input:checked")) await press(page, ".front label", "Log scales");
  const { points, pareto } = json(line);
  const colours = new Map();
  for (const { model, latency_ms: latency, area_mm2: area } of pareto.map((point) => points[point])) {
    const pixel = await chart(page, "front").pixel(latency.steady / 1e3, area);
    colours.set(model, (colours.get(model) ?? new Set()).add(pixel.join()));
  }
  const [first, second] = [...colours.values()].map((set) => [...set]);
  assert.deepEqual([first.length, second.length], [1, 1]);
  assert.notEqual(first[0], second[0]);
});

test("a table marks what breaks a limit, and sorts sizes by value", async () => {
  const limit = Math.ceil(json(`sweep small_cnn ${ARRAY}`).points[0].area_mm2);
  const line = `sweep small_cnn ${ARRAY} --where area<=${limit}mm2`;
  const page = await report(line);
  const feasible = json(line).points.map((point) => point.feasible);
  assert.ok(feasible.includes(true) && feasible.includes(false));
  assert.deepEqual(
    (await cells(page, ".best tbody tr")).map((row) => row.at(-1) !== `breaks area ≤ ${limit} mm²`),
    feasible,
  );
  await press(page, ".best th button", "memories.scratchpad.size");
  assert.deepEqual(
    [...new Set((await cells(page, ".best tbody tr")).map((row) => row[1]))],
    ["128KiB", "1MiB", "2MiB"],
  );
});

test("a size that cannot work says why", async () => {
  const page = await report("sweep unet --width 64:128:4");
  await goTo(page, 68);
  assert.match(await text(page, ".point"), /cannot work\s+CONCATENATION /);
});

test("one point, a shard, stored rows and no working point each make a page", async () => {
  ledge("sweep text_reader --width 796:812 --csv stored.csv");
  const lines = {
    "sweep small_cnn": /Latency/,
    "sweep text_reader --width 700:900 --shard 1/3": /Its latency goes to/,
    "sweep text_reader --width 796:812 --csv stored.csv --resume": /no causes for this point/,
    "sweep unet --width 65:67 --pareto latency,width": /cannot work/,
  };
  for (const [line, expected] of Object.entries(lines)) {
    const page = await report(line);
    assert.match(await text(page, ".point"), expected, line);
    for (const button of await page.$$(".tools button:enabled")) await button.click();
    await painted(page);
  }
});

test("with call rates there is one front, of whole designs", async () => {
  const line = `sweep small_cnn text_reader --rates 300,100 ${ARRAY} --pareto load,area`;
  const page = await report(line);
  assert.doesNotMatch(await text(page, ".front .plot-foot"), /text_reader/);
  const { load, area_mm2: area } = json(line).designs.find((design) => design.feasible && !design.on_front);
  if (await page.$(".front input:checked")) await press(page, ".front label", "Log scales");
  await page.mouse.click(...(await chart(page, "front").at(load, area)));
  assert.match(await text(page, ".point .standing"), /beats it, with load .* and area/);
});
