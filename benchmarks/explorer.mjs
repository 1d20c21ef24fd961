// Times build-web/ledge.html in Chromium, from disk. Each run starts a new browser, so nothing is cached or warm.
// usage: node benchmarks/explorer.mjs [--mobilenet FILE] [--large-model FILE] [--runs N]
import path from "node:path";
import { parseArgs } from "node:util";
import { launch, open } from "../web/tests/browser.mjs";
import { PAGE, choose, enter, pick, settled } from "../web/tests/explorer.mjs";

const { values: options } = parseArgs({
  options: { mobilenet: { type: "string" }, "large-model": { type: "string" }, runs: { type: "string", default: "5" } },
});

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** In the page: its age at the first frame after it shows an element with this text. */
async function shownAt(selector, text) {
  const frame = () => new Promise(requestAnimationFrame);
  const shown = () => document.querySelector(selector)?.textContent.includes(text);
  while (!shown() || document.querySelector(selector).closest(".job")?.ariaBusy) await frame();
  await frame();
  return performance.now();
}

/** In the page: for each of 200 sizes, the time from the slider's event until the new verdict is laid out. */
async function slide() {
  const [slider, summary] = ["#slider", ".summary"].map((selector) => document.querySelector(selector));
  const times = [];
  for (let size = 300; size < 4900; size += 23) {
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

async function timed(page, act, selector, text) {
  const start = await page.evaluate(() => performance.now());
  await act();
  return (await page.evaluate(shownAt, selector, text)) - start;
}

async function run() {
  const browser = await launch();
  try {
    const page = await open(browser, PAGE);
    const times = { "the first chart (target 1500)": await page.evaluate(shownAt, ".line", "width") };
    await (options.mobilenet ? choose(page, options.mobilenet) : pick(page, "#model", "mobilenet_v2"));
    await pick(page, "#axis", "width");
    await enter(page, ".range [aria-label=to]", 230);
    const widen = () =>
      page.$eval(".range [aria-label=to]", (field) => {
        field.value = 5031;
        field.dispatchEvent(new Event("change"));
      });
    times["5000 widths of MobileNetV2, drawn (target 1500)"] = await timed(page, widen, ".line", "width");
    const command = await page.$eval("#sweep .command code", (code) => code.textContent);
    if (!command.includes("--width 32:5031 ")) throw new Error(`it ran ${command}`);
    const sizes = await page.evaluate(slide);
    times["a new size of MobileNetV2, median (target 16)"] = quantile(sizes, 0.5);
    times["the same, 95th percentile"] = quantile(sizes, 0.95);
    if (options["large-model"]) {
      const name = path.basename(options["large-model"]);
      const upload = async () => (await page.$("input[type=file]")).uploadFile(options["large-model"]);
      const start = await page.evaluate(() => performance.now());
      await upload();
      await page.evaluate(shownAt, "#verdict code", name);
      times[`${name}, to its verdict`] = (await page.evaluate(shownAt, ".summary", "an inference")) - start;
      await settled(page);
    }
    const alert = await page.$("[role=alert]");
    if (alert || page.problems.length > 0)
      throw new Error(`${await alert?.evaluate((node) => node.textContent)} ${page.problems}`);
    return times;
  } finally {
    await browser.close();
  }
}

const runs = [];
while (runs.length < Number(options.runs)) runs.push(await run());
for (const name of Object.keys(runs[0])) {
  const [least, median, most] = [0, 0.5, 1].map((share) =>
    quantile(
      runs.map((times) => times[name]),
      share,
    ).toFixed(1),
  );
  console.log(`${name.padEnd(52)} ${median.padStart(7)} ms   (${least} to ${most})`);
}
