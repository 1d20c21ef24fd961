// Runs ledge on a folder in memory, one question at a time.
import type { Answer, Files, FromWorker, Order, ToWorker } from "./protocol";

/** The part of Emscripten's module that web/bridge/CMakeLists.txt exports. */
interface Bridge {
  FS: {
    mkdir(path: string): void;
    chdir(path: string): void;
    unlink(path: string): void;
    writeFile(path: string, content: Uint8Array | string, options: { canOwn: boolean }): void;
    readFile(path: string): Uint8Array<ArrayBuffer>;
  };
  HEAPU8: Uint8Array;
  addFunction(callback: (done: number, total: number) => void, signature: "vdd"): number;
  ccall(name: "ledge_answer", result: "number", types: ["string", "number"], values: [string, number]): number;
  ccall(name: "ledge_messages", result: "string"): string;
  _ledge_output(): number;
  _ledge_output_bytes(): number;
  _ledge_forget(): void;
}

/** Defined by engine.js, which the build puts in front of this script. */
declare function createEngine(options: {
  instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void): void;
}): Promise<Bridge>;

const PROGRESS_INTERVAL_MS = 50;

function send(message: FromWorker): void {
  postMessage(message);
}

let progressSentAt = 0;

function sendProgress(done: number, total: number): void {
  if (performance.now() - progressSentAt < PROGRESS_INTERVAL_MS) return;
  progressSentAt = performance.now();
  send({ done, total });
}

async function start(module: WebAssembly.Module): Promise<{ bridge: Bridge; progress: number }> {
  const bridge = await createEngine({
    instantiateWasm(imports, receive) {
      receive(new WebAssembly.Instance(module, imports));
    },
  });
  bridge.FS.mkdir("/files");
  bridge.FS.chdir("/files");
  return { bridge, progress: bridge.addFunction(sendProgress, "vdd") };
}

async function bytesOf(name: string, file: Blob): Promise<Uint8Array> {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    throw new Error(`${name}: cannot be read; it may be a folder, or have changed since. Open the file again`);
  }
}

async function changeFiles(bridge: Bridge, write: Files, remove: string[]): Promise<void> {
  for (const name of remove) bridge.FS.unlink(name);
  for (const [name, content] of write) {
    bridge.FS.writeFile(name, typeof content === "string" ? content : await bytesOf(name, content), { canOwn: true });
  }
  if (write.size + remove.length > 0) bridge._ledge_forget();
}

/** Cuts the data out of a report. It holds no "<", so its element ends at the first. */
function pageData(page: string): string {
  if (!page.startsWith("<")) return page;
  const opening = '<script id="report" type="application/json">';
  const start = page.indexOf(opening) + opening.length;
  return page.slice(start, page.indexOf("<", start));
}

function answer(bridge: Bridge, progress: number, order: Order): Answer {
  const status = bridge.ccall(
    "ledge_answer",
    "number",
    ["string", "number"],
    [JSON.stringify(order.question), progress],
  );
  const start = bridge._ledge_output() >>> 0;
  const output = new TextDecoder().decode(bridge.HEAPU8.subarray(start, start + bridge._ledge_output_bytes()));
  const result: Answer = {
    status,
    output: "pageData" in order.question ? pageData(output) : output,
    messages: bridge.ccall("ledge_messages", "string"),
  };
  if (order.collect !== undefined && status === 0) {
    result.file = new Blob([bridge.FS.readFile(order.collect)]);
    bridge.FS.unlink(order.collect);
  }
  return result;
}

let started: ReturnType<typeof start>;

async function receive(message: ToWorker): Promise<void> {
  if ("module" in message) {
    started = start(message.module);
    return;
  }
  const { bridge, progress } = await started;
  await changeFiles(bridge, message.write, message.remove);
  send({ answer: answer(bridge, progress, message.order) });
}

addEventListener("message", (event: MessageEvent<ToWorker>) => {
  receive(event.data).catch((error: unknown) => {
    send({ failure: error instanceof Error ? error.message : "the engine stopped unexpectedly" });
  });
});
