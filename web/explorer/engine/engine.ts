import type { Answer, Files, FromWorker, Order, ToWorker } from "./protocol";

/** How a caller follows and stops its work. */
export interface Control {
  signal: AbortSignal;
  progress?: (done: number, total: number) => void;
}

export interface Program {
  module: WebAssembly.Module;
  workerUrl: string;
}

/** Compiles the gzipped WebAssembly that the build put in the page, once for all workers. */
export async function loadProgram(base64: string, workerScript: string): Promise<Program> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const unpacked = new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
  return {
    module: await WebAssembly.compile(await unpacked.arrayBuffer()),
    workerUrl: URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" })),
  };
}

/**
 * ledge in a worker, which takes orders in turn.
 *
 * A page opened from disk has no shared memory, so nothing can signal a running command. Stopping one ends its worker,
 * and a new one takes its place.
 */
export class Engine {
  private worker: Worker;
  private written: Files = new Map();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly program: Program) {
    this.worker = this.startWorker();
  }

  /** Rejects if the work is stopped or the worker fails. A command's own error is an answer. */
  ask(order: Order, files: Files, control: Control): Promise<Answer> {
    const answer = this.turn.then(() => this.exchange(order, files, control));
    this.turn = answer.catch(() => undefined);
    return answer;
  }

  private startWorker(): Worker {
    const worker = new Worker(this.program.workerUrl);
    worker.postMessage({ module: this.program.module } satisfies ToWorker);
    return worker;
  }

  private exchange(order: Order, files: Files, { signal, progress }: Control): Promise<Answer> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const fail = (message: string): void => {
        signal.removeEventListener("abort", stop);
        this.worker.onmessage = null;
        this.worker.terminate();
        this.worker = this.startWorker();
        this.written = new Map();
        reject(new Error(message));
      };
      const stop = (): void => {
        fail("stopped");
      };
      signal.addEventListener("abort", stop);
      this.worker.onerror = (event) => {
        fail(event.message);
      };
      this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
        if ("failure" in data) {
          fail(data.failure);
        } else if ("answer" in data) {
          signal.removeEventListener("abort", stop);
          resolve(data.answer);
        } else {
          progress?.(data.done, data.total);
        }
      };
      const write = new Map([...files].filter(([name, content]) => this.written.get(name) !== content));
      const remove = [...this.written.keys()].filter((name) => !files.has(name));
      this.written = files;
      this.worker.postMessage({ order, write, remove } satisfies ToWorker);
    });
  }
}
