// Times build-web/ledge.html in Chromium, from disk. Each run starts a new browser, so nothing is cached or warm.
// usage: node benchmarks/explorer.mjs [--mobilenet FILE] [--large-model FILE] [--runs N]
import path from "node:path";
import { parseArgs } from "node:util";
import { launch, open, texts } from "../web/tests/browser.mjs";
import { PAGE, choose, enter, pick, settled } from "../web/tests/explorer.mjs";

const { values: options } = parseArgs({
  options: { mobilenet: { type: "string" }, "large-model": { type: "string" }, runs: { type: "string", default: "5" } },
});

const SIZES = Array.from({ length: 200 }, (_, at) => 300 + 23 * at);

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** In the page: its age at the first frame after it shows an element with this text. */
async function shownAt(selector, text) {
  const frame = () => new Promise(requestAnimationFrame);
  const shown = () => document.querySelector(selector)?.textContent.includes(text);
  while (!shown() || document.querySelector(selector).closest(".job")?.ariaBusy) await frame();
  await frame();
  return performance.now();
}

/** In the page: for each size, the time from the slider's event until the new verdict is laid out. */
async function slide(sizes) {
  const [slider, summary] = ["#slider", ".summary"].map((selector) => document.querySelector(selector));
  const times = [];
  for (const size of sizes) {
    await new Promise((idle) => requestAnimationFrame(() => setTimeout(idle)));
    const start = performance.now();
    await new Promise((drawn) => {
      new MutationObserver((_, observer) => drawn(observer.disconnect())).observe(summary, {
        childList: true,
        subtree: true,
      });
      slider.value = size;
      slider.dispatchEvent(new Event("input"));
    });
    summary.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}

/** The processor time of the browser's pages so far, over all their threads, in milliseconds. */
async function processorTime(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { type, cpuTime }) => sum + (type === "renderer" ? 1e3 * cpuTime : 0), 0);
}

/** For each task, the time that passed and the processor time. Only the second holds on a busy machine. */
async function run(browser) {
  const session = await browser.target().createCDPSession();
  const results = {};
  async function measure(name, act, repeats = 1) {
    const before = await processorTime(session);
    const wall = await act();
    results[name] = { wall, processor: ((await processorTime(session)) - before) / repeats };
  }

  let page;
  await measure("the first chart (target 1500)", async () => {
    page = await open(browser, PAGE);
    return page.evaluate(shownAt, ".line", "width");
  });
  const now = () => page.evaluate(() => performance.now());

  await (options.mobilenet ? choose(page, options.mobilenet) : pick(page, "#model", "mobilenet_v2"));
  await pick(page, "#axis", "width");
  await enter(page, ".range [aria-label=to]", 230);
  await measure("5000 widths of MobileNetV2, drawn (target 1500)", async () => {
    const start = await now();
    await page.$eval(".range [aria-label=to]", (field) => {
      field.value = 5031;
      field.dispatchEvent(new Event("change"));
    });
    return (await page.evaluate(shownAt, ".line", "width")) - start;
  });
  const command = await page.$eval("#sweep .command code", (code) => code.textContent);
  if (!command.includes("--width 32:5031 ")) throw new Error(`it ran ${command}`);

  let times;
  const median = async () => quantile((times = await page.evaluate(slide, SIZES)), 0.5);
  await measure("a new size of MobileNetV2, median (target 16)", median, SIZES.length);
  results["the same, 95th percentile"] = { wall: quantile(times, 0.95) };

  if (options["large-model"]) {
    const name = path.basename(options["large-model"]);
    await measure(`${name}, to its verdict`, async () => {
      const start = await now();
      await (await page.$("input[type=file]")).uploadFile(options["large-model"]);
      await page.evaluate(shownAt, "#verdict code", name);
      return (await page.evaluate(shownAt, ".summary", "an inference")) - start;
    });
    await settled(page);
  }
  const problems = [...(await texts(page, "[role=alert]")), ...page.problems];
  if (problems.length > 0) throw new Error(problems.join("\n"));
  return results;
}

const runs = [];
while (runs.length < Number(options.runs)) {
  const browser = await launch();
  runs.push(await run(browser).finally(() => browser.close()));
}
for (const name of Object.keys(runs[0])) {
  const figure = (kind, share) =>
    quantile(
      runs.map((results) => results[name][kind]),
      share,
    )?.toFixed(1);
  const spread = `(${figure("wall", 0)} to ${figure("wall", 1)})`;
  const processor = figure("processor", 0.5);
  console.log(
    `${name.padEnd(48)} ${figure("wall", 0.5).padStart(7)} ms  ${spread.padEnd(22)}`,
    processor ? `processor ${processor.padStart(7)} ms` : "",
  );
}
