// The messages between the page and a worker.

/** What `ledge_answer` in web/bridge takes. */
export type Question =
  | {
      /** A command line, without the program's name. */
      words: string[];
      /** Models that may be taken as an earlier question parsed them. */
      parsed?: string[];
      /** Whether to answer with the data that the command's view is drawn from. */
      pageData?: boolean;
    }
  | { describe: "catalogue" | "file" | "sizes" | "keys"; name?: string; settings?: string[] };

/** The folder in which a command runs, by file name. */
export type Files = ReadonlyMap<string, Blob | string>;

export interface Order {
  question: Question;
  /** The name of a file that the command writes, to send back. */
  collect?: string;
}

export interface Answer {
  /** The command's exit code. */
  status: number;
  output: string;
  messages: string;
  file?: Blob;
}

export type ToWorker = { module: WebAssembly.Module } | { order: Order; write: Files; remove: string[] };

export type FromWorker = { done: number; total: number } | { answer: Answer } | { failure: string };
