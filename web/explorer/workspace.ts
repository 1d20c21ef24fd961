// The explorer's state: the settings, the files that were opened, and the two workers that run commands on them.
import { type Axis, type ModelSizes, type Range, axesOf, extentOf, rangeOf, resized } from "./axes";
import { type Command, asPath, settingWords, withWords } from "./commands";
import { type Control, Engine, type Program } from "./engine/engine";
import type { Answer, Files, Order, Question } from "./engine/protocol";
import { Job, type Progress } from "./job";
import type { Settings } from "./settings";

/** From `describe_keys` in web/bridge. */
export interface HardwareKey {
  key: string;
  value: string;
  meaning: string;
  choices?: string[];
}

/** The settings, with what the engine says of their model and hardware. */
export interface Scene {
  settings: Settings;
  axes: Axis[];
  /** The size on the slider; absent if the model has none. */
  slider?: { axis: Axis; extent: number; range: Range };
  keys: HardwareKey[];
}

/** A point costs microseconds on a Coral, and milliseconds where a mapper searches. */
const MOST_POINTS = { searched: 200, other: 5000 };

const FIRST_ERROR_STATUS = 2;

/** Passes on the warnings, and throws the command's own message if it failed. */
function checked(answer: Answer, warn?: Progress["warn"]): Answer {
  const messages = answer.messages
    .split(/^ledge: /m)
    .map((message) => message.trim())
    .filter(Boolean);
  const isWarning = (message: string): boolean => message.startsWith("warning: ");
  for (const warning of messages.filter(isWarning)) warn?.(warning.slice("warning: ".length));
  const errors = messages.filter((message) => !isWarning(message));
  if (answer.status >= FIRST_ERROR_STATUS || (answer.status !== 0 && answer.output === "")) {
    throw new Error(errors.join("\n"));
  }
  return answer;
}

export class Workspace {
  /** The model files that were opened, by name. */
  readonly models = new Map<string, Blob>();
  /** Reads a new model or hardware. */
  readonly reading = new Job("Reading");
  /** Absent while the settings name a file that has not been opened. */
  scene?: Scene;
  /** What the verdict warns of, which no other view repeats. */
  verdictWarnings: string[] = [];
  // The verdict has a worker of its own, and so follows the slider while a sweep runs.
  private readonly engines: Record<"verdict" | "view", Engine>;
  private readonly listeners: (() => void)[] = [];
  private described = { key: "", axes: [] as Axis[], keys: [] as HardwareKey[] };
  private revision = 0;

  constructor(
    program: Program,
    public settings: Settings,
  ) {
    this.engines = { verdict: new Engine(program), view: new Engine(program) };
  }

  get lacksModel(): boolean {
    return this.settings.model.includes(".") && !this.models.has(this.settings.model);
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  addModel(name: string, file: Blob): void {
    this.models.set(name, file);
    this.revision++;
  }

  change(changes: Partial<Settings>): void {
    if (changes.hardware) this.revision++;
    const settings = (this.settings = { ...this.settings, ...changes });
    const key = JSON.stringify([settings.model, settings.config, [...settings.set], this.revision]);
    if (this.lacksModel || key === this.described.key) {
      this.reading.cancel();
      return this.announce();
    }
    this.reading.run(async (progress) => {
      // An error here is the verdict's too, which shows it.
      const quietly = <Data>(question: Question): Promise<Data | undefined> =>
        this.describe<Data>(question, progress, this.files(settings)).catch(() => undefined);
      const sizes = await quietly<ModelSizes>({ describe: "sizes", name: asPath(settings.model) });
      const keys =
        (await quietly<HardwareKey[]>({ describe: "keys", name: settings.config, settings: settingWords(settings) })) ??
        (await quietly<HardwareKey[]>({ describe: "keys", name: settings.config }));
      progress.signal.throwIfAborted();
      this.described = { key, axes: sizes ? axesOf(sizes) : [], keys: keys ?? [] };
      this.change({});
    }, key);
  }

  resize(id: string, extent: number, more: Partial<Settings> = {}): void {
    this.change({ sizes: resized(this.settings.sizes, id, extent), ...more });
  }

  /** Equal for commands that have the same result. */
  keyOf({ words, files }: Command): string {
    return JSON.stringify([words, [...(files ?? [])], this.revision]);
  }

  /** The folder in which commands run. */
  files({ model, hardware }: Settings = this.settings): Map<string, Blob | string> {
    const file = this.models.get(model);
    return new Map<string, Blob | string>([...hardware, ...(file ? [[model, file] as const] : [])]);
  }

  async describe<Data>(question: Question, control: Control, files: Files = this.files()): Promise<Data> {
    return JSON.parse(checked(await this.engines.verdict.ask({ question }, files, control)).output) as Data;
  }

  /** Runs a command as the command line would. */
  async run(
    command: Command,
    progress: Progress,
    order: Partial<Order> = {},
    engine = this.engines.view,
  ): Promise<Answer> {
    const files = new Map([...this.files(), ...(command.files ?? [])]);
    const answer = await engine.ask({ question: { words: command.words }, ...order }, files, progress);
    return checked(answer, (warning) => {
      if (engine === this.engines.verdict || !this.verdictWarnings.includes(warning)) progress.warn(warning);
    });
  }

  async json<Data>(command: Command, progress: Progress): Promise<Data> {
    return JSON.parse((await this.run(withWords(command, "--json"), progress)).output) as Data;
  }

  /** The data of the command's view, which all but `explain` put in their `--html` report. */
  async report<Data>(command: Command, progress: Progress, engine: "verdict" | "view" = "view"): Promise<Data> {
    const { words } = command.words[0] === "explain" ? command : withWords(command, "--html", "-");
    // Typed flags may change how the file is read.
    const parsed = this.settings.flags === "" ? [asPath(this.settings.model)] : [];
    const order = { question: { words, parsed, pageData: true } };
    return JSON.parse((await this.run(command, progress, order, this.engines[engine])).output) as Data;
  }

  private announce(): void {
    const {
      settings,
      described: { axes, keys },
    } = this;
    const axis =
      axes.find(({ id }) => id === settings.axis) ?? axes.find(({ id }) => settings.sizes.has(id)) ?? axes.at(0);
    const searched = keys.some(({ key, value }) => key === "mapping" && value === "search");
    const slider = axis && {
      axis,
      extent: extentOf(axis, settings),
      range: rangeOf(axis, settings.range, MOST_POINTS[searched ? "searched" : "other"]),
    };
    // An address may give a size and no range.
    if (slider && settings.range === "" && slider.extent > slider.range.last) {
      return this.change({ range: `${slider.range.first}:${slider.extent}` });
    }
    this.scene = this.lacksModel ? undefined : { settings, axes, slider, keys };
    for (const listener of this.listeners) listener();
  }
}
