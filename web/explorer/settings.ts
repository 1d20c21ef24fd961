// All that the user has chosen, and its form in the address. A model's contents are never part of it.

export interface Settings {
  /** An example, or the name of a file that was opened. */
  model: string;
  /** By axis: "width", "height", "size", "batch" or "dim.NAME". Others keep the file's own. */
  sizes: ReadonlyMap<string, number>;
  /** The axis on the slider, and its sweep as "A:B" or "A:B:STEP". Empty for the model's default. */
  axis: string;
  range: string;
  /** A preset, or one of `hardware`. */
  config: string;
  /** The keys changed in the form. */
  set: ReadonlyMap<string, string>;
  /** The text of the user's hardware files, by name. */
  hardware: ReadonlyMap<string, string>;
  quantized: boolean;
  /** Further flags, as typed. */
  flags: string;
  view: string;
  /** The size and the config that the current point is explained against. Empty for the size before, and its own. */
  against: string;
  againstConfig: string;
  /** The configs that stand beside the current one. */
  beside: readonly string[];
  mapping: string;
}

const PLAIN: Settings = {
  model: "",
  sizes: new Map(),
  axis: "",
  range: "",
  config: "coral-usb",
  set: new Map(),
  hardware: new Map(),
  quantized: false,
  flags: "",
  view: "sweep",
  against: "",
  againstConfig: "",
  beside: ["coral-pcie", "nvdla"],
  mapping: "",
};

/** What a change of model leaves behind. */
export const FOR_NEW_MODEL: Partial<Settings> = { sizes: new Map(), axis: "", range: "", against: "", mapping: "" };

const OPENING: Settings = { ...PLAIN, model: "text_reader", sizes: new Map([["width", 801]]), range: "400:1200" };

const TEXTS = ["model", "axis", "range", "config", "flags", "view", "against", "againstConfig", "mapping"] as const;

/** Browsers and chat programs cut longer addresses, so a longer text stays out. */
export const LONGEST_TEXT_IN_ADDRESS = 20_000;

export function toAddress(settings: Settings): string {
  const entries = new URLSearchParams();
  const add = (name: string, text: string): void => {
    if (text.length <= LONGEST_TEXT_IN_ADDRESS) entries.append(name, text);
  };
  for (const name of TEXTS) if (settings[name] !== PLAIN[name]) add(name, settings[name]);
  for (const [axis, extent] of settings.sizes) add(axis, String(extent));
  for (const [key, value] of settings.set) add(`set.${key}`, value);
  for (const [name, text] of settings.hardware) add(`file.${name}`, text);
  if (settings.quantized) add("quantized", "yes");
  if (settings.beside !== PLAIN.beside) add("beside", settings.beside.join("/"));
  return `#${entries.toString()}`;
}

export function fromAddress(hash: string): Settings {
  const entries = new URLSearchParams(hash.slice(1));
  const settings = { ...(entries.has("model") ? PLAIN : OPENING) };
  const under = (prefix: string): Map<string, string> =>
    new Map(
      [...entries].filter(([name]) => name.startsWith(prefix)).map(([name, text]) => [name.slice(prefix.length), text]),
    );
  for (const name of TEXTS) settings[name] = entries.get(name) ?? settings[name];
  const sizes = [...entries].filter(
    ([name, text]) => /^(width|height|size|batch|dim\..+)$/.test(name) && /^\d+$/.test(text),
  );
  if (sizes.length > 0) settings.sizes = new Map(sizes.map(([axis, text]) => [axis, Number(text)]));
  return {
    ...settings,
    set: under("set."),
    hardware: new Map([...under("file.")].filter(([name]) => /^[^/]+\.\w+$/.test(name))),
    quantized: entries.has("quantized"),
    beside: entries.get("beside")?.split("/").filter(Boolean) ?? PLAIN.beside,
  };
}

/** A copy of `map` in which `key` has `value`, or is gone. */
export function withEntry<Value>(map: ReadonlyMap<string, Value>, key: string, value?: Value): Map<string, Value> {
  const copy = new Map(map);
  if (value === undefined) copy.delete(key);
  else copy.set(key, value);
  return copy;
}
