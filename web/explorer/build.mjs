// `node build.mjs BUILD LICENCE...` puts the page, its workers and the WebAssembly of BUILD into BUILD/ledge.html.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { bundle } from "../bundle.mjs";

const MOST_BYTES = 8_000_000;

const [build, ...licences] = process.argv.slice(2);
const source = (name) => fileURLToPath(new URL(name, import.meta.url));
const engine = path.join(build, "web", "bridge", "engine");

const parts = {
  ...bundle(source("main.ts")),
  worker: readFileSync(`${engine}.js`, "utf8") + bundle(source("engine/worker.ts")).script,
  wasm: gzipSync(readFileSync(`${engine}.wasm`), { level: 9 }).toString("base64"),
  licences: licences.map((file) => readFileSync(file, "utf8")).join("\n\n"),
};
for (const [name, text] of Object.entries(parts)) {
  if (/<\/(script|style)|<!--/i.test(text)) throw new Error(`the ${name} would end its element early`);
}
const page = Buffer.from(readFileSync(source("page.html"), "utf8").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]));
if (page.length > MOST_BYTES) throw new Error(`the page has ${page.length} bytes, and may have ${MOST_BYTES}`);
writeFileSync(path.join(build, "ledge.html"), page);
console.log(`${path.join(build, "ledge.html")}: ${(page.length / 1e6).toFixed(1)} MB`);
