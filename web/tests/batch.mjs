// `node batch.mjs LEDGE_JS` runs that script once for each line of input, a JSON list of arguments, and answers with a
// line of its status and streams. Each run has a fresh instance; they share only Node's start and the compiled code.
import fs from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(import.meta.url);
const source = fs.readFileSync(process.argv[2], "utf8").replace(/^#!.*/, "");
const script = new Function("Module", "require", "process", "WebAssembly", "__dirname", "__filename", "module", source);

let compiled;
const keepingModule = Object.create(WebAssembly, {
  instantiate: {
    async value(bytes, imports) {
      compiled = await WebAssembly.compile(bytes);
      return { instance: new WebAssembly.Instance(compiled, imports) };
    },
  },
});

async function run(words) {
  const streams = { 1: [], 2: [] };
  function writeSync(descriptor, bytes, ...rest) {
    if (!streams[descriptor]) return fs.writeSync(descriptor, bytes, ...rest);
    streams[descriptor].push(Buffer.from(bytes));
    return bytes.length;
  }
  const ownRequire = (name) => (name.endsWith("fs") ? { ...fs, writeSync } : require(name));
  const instantiateWasm = (imports, receive) => WebAssembly.instantiate(compiled, imports).then(receive);
  const status = await new Promise((exit) => {
    const ownProcess = Object.create(process, {
      argv: { value: ["node", "ledge.js", ...words] },
      exitCode: { set: exit },
    });
    script(compiled ? { instantiateWasm } : {}, ownRequire, ownProcess, keepingModule, ".", "ledge.js", {});
  });
  return { status, stdout: Buffer.concat(streams[1]).toString(), stderr: Buffer.concat(streams[2]).toString() };
}

for await (const line of createInterface({ input: process.stdin }))
  console.log(JSON.stringify(await run(JSON.parse(line))));
