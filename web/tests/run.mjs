// Runs one file of browser tests for CTest. It exits with 77, which CTest shows as skipped, if a tool is missing.
import { existsSync } from "node:fs";

const installed = existsSync(new URL("../node_modules/puppeteer-core", import.meta.url));
if (!installed || !(await import("./browser.mjs")).findBrowser("chrome")) {
  console.log("skipped: needs Chromium, and `npm ci` in web/");
  process.exit(77);
}
await import(`./${process.argv[2]}`);
