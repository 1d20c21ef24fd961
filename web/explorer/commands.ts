// The command line of each view, which is both what runs and what is shown.
import { resized } from "./axes";
import type { Settings } from "./settings";

/** A file that the page makes, and that a command names. */
export type MadeFiles = ReadonlyMap<string, string>;

export interface Command {
  words: string[];
  files?: MadeFiles;
}

/** A name that starts with a dash would pass for a flag. */
export const asPath = (name: string): string => (name.startsWith("-") ? `./${name}` : name);

/** One axis with other values in place of its extent: a range, or the pair that `explain` takes. */
export interface Varied {
  id: string;
  values: string[];
}

function sizeWords(settings: Settings, varied?: Varied): string[] {
  const sizes = varied ? resized(settings.sizes, varied.id, 0) : settings.sizes;
  return [...sizes]
    .sort(([a], [b]) => b.localeCompare(a))
    .flatMap(([id, extent]) => {
      const values = id === varied?.id ? varied.values : [String(extent)];
      if (!id.startsWith("dim.")) return [`--${id}`, ...values];
      return ["--dim", ...values.map((value) => `${id.slice("dim.".length)}=${value}`)];
    });
}

export const settingWords = ({ set }: Settings): string[] => [...set].map(([key, value]) => `${key}=${value}`);

export function hardwareWords(settings: Settings): string[] {
  return ["--config", asPath(settings.config), ...settingWords(settings).flatMap((setting) => ["--set", setting])];
}

function otherWords({ quantized, flags }: Settings): string[] {
  const typed = flags.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return [...(quantized ? ["--assume-quantized"] : []), ...typed.map((word) => word.replace(/(["'])(.*?)\1/g, "$2"))];
}

/** `ledge NAME` for the current model, sizes and hardware. */
export function command(name: string, settings: Settings, varied?: Varied): Command {
  const { model } = settings;
  return {
    words: [name, asPath(model), ...sizeWords(settings, varied), ...hardwareWords(settings), ...otherWords(settings)],
  };
}

export function withWords({ words, files }: Command, ...more: string[]): Command {
  return { words: [...words, ...more], files };
}

/** The current config and the form's changes, as a hardware file. */
export function editedYaml({ config, set }: Settings): string {
  const name = /^[\w.-]+$/.test(config) ? config : JSON.stringify(config);
  return [`extends: ${name}\n`, ...[...set].map(([key, value]) => `${key}: ${value}\n`)].join("");
}

/** `name`, or the first like it that is free. */
export function unusedName(name: string, taken: { has(name: string): boolean }): string {
  let candidate = name;
  for (let number = 2; taken.has(candidate); number++) candidate = name.replace(/\.\w+$/, `-${number}$&`);
  return candidate;
}

/** The same on several configs, with `null` for the current one. Its `--set` would change all, so it is a file. */
export function commandOnConfigs(
  name: string,
  settings: Settings,
  configs: (string | null)[],
  varied?: Varied,
): Command {
  const edited = settings.set.size > 0 ? unusedName("edited.yaml", settings.hardware) : undefined;
  const words = configs.flatMap((config) => ["--config", asPath(config ?? edited ?? settings.config)]);
  return {
    words: [name, asPath(settings.model), ...sizeWords(settings, varied), ...words, ...otherWords(settings)],
    files: edited ? new Map([[edited, editedYaml(settings)]]) : undefined,
  };
}

/** Double quotes mean the same to every shell, Windows' too, as long as the word has none of the signs they expand. */
function quoted(word: string): string {
  if (/^[\w.,:=/+-]+$/.test(word)) return word;
  return /["$`\\!%]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

export const shellText = ({ words }: Command): string => ["ledge", ...words.map(quoted)].join(" ");
