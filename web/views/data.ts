// What report/html/ writes into a page's <script id="report">. It is private to one build: nothing stores it.
// Times are whole nanoseconds unless a unit says otherwise, so that parts add up exactly.

export type Unit =
  | "count"
  | "bytes"
  | "bytes_per_second"
  | "hertz"
  | "seconds"
  | "nanoseconds"
  | "picojoules"
  | "square_millimetres"
  | "watts"
  | "share";

export type Report = Estimate | SweepData | Comparison;

export interface Figure {
  name: string;
  unit: Unit;
  value: number;
}

/** Sentences under a heading. */
export interface Remarks {
  title: string;
  items: string[];
}

export interface Estimate {
  kind: "estimate";
  title: string;
  hardware: string;
  /** Null on hardware without a vendor's compiler. */
  compiles: "likely" | "at_risk" | "fails" | null;
  /** Why it may not compile. */
  doubts: string[];
  /** Why operators stay on the host, and what to do about it. */
  blockers: string[];
  /** Why the figures may be wrong. */
  caveats: string[];
  /** `compute`, `link` and `host` add up to `steady`, which is expected between `low` and `high`. */
  time: { steady: number; first: number; low: number; high: number; compute: number; link: number; host: number };
  figures: Figure[];
  /** The time and the compiled file by rule, slowest first. */
  causes: Cause[];
  remarks: Remarks[];
  /** By operator of the source. With `wholeModel` they add up to the totals. */
  layers: Layer[];
  wholeModel: Costs;
  /** The layer of each step, in the order in which they run. */
  steps: number[];
  stages: Stage[];
  memories: Memory[];
  parts: Part[];
}

export interface Cause {
  rule: string;
  where: string;
  time: number;
  file: number;
}

export interface Costs {
  compute: number;
  link: number;
  host: number;
  cycles: number;
  cached: number;
  streamed: number;
  instructions: number;
  spill: number;
}

export interface Layer extends Costs {
  /** Short, and unique in the model. */
  name: string;
  fullName?: string;
  op: string;
  shape: string;
  /** It stands for this many, one in each of a stack of equal blocks. Its costs are those of all. */
  repeats?: number;
  /** A folded layer has no step. */
  place: "chip" | "host" | "folded";
  /** It works on each tile of the product before it, which has its time and its traffic. */
  rides?: true;
  /** A sentence on each thing that the compiler chose for it, beyond the usual. */
  choices?: string[];
  /** What holds it back, such as "transfers"; absent if it takes no time. */
  bound?: string;
  /** The rule that keeps it on the host, or else the one that costs it the most time. */
  cause?: string;
  /** The layers whose results it reads. */
  reads: number[];
}

/** Steps `first` to `last` run band by band. Only those that fuse steps or cut bands are listed. */
export interface Stage {
  first: number;
  last: number;
  bands: number;
  /** The size of one, such as "4 rows"; empty where it is not known. */
  band: string;
}

export interface Memory {
  name: string;
  /** Of one instance, as are its buffers. */
  size: number;
  /** Level 1 is beside the array. */
  level: number;
  instances: number;
  perCore: boolean;
  buffers: Buffer[];
}

export interface Buffer {
  name: string;
  holds: "tensor" | "band" | "cache" | "weights" | "tiles" | "scratch";
  /** Steps. */
  first: number;
  last: number;
  bytes: number;
  /** Absent where the vendor's compiler places it. */
  address?: number;
  /** How much of it lies, in its first step, over inputs that end there. */
  inPlace?: number;
}

/** Picojoules and square millimetres. */
export interface Part {
  name: string;
  energy: number;
  area: number;
}

export interface Explanation {
  /** "width 800" and "width 801". */
  before: string;
  after: string;
  figures: { name: string; unit: Unit; before: number; after: number }[];
  summary: string[];
  /** They add up to the whole change. Only the major ones have `sites`. */
  causes: Change[];
  knockOns: string[];
}

export interface Change {
  rule: string;
  layers: number;
  time: number;
  file: number;
  streamed: number;
  spill: number;
  sites: { where: string; change: string; message: string }[];
}

export interface Comparison {
  kind: "comparison";
  title: string;
  points: ComparedPoint[];
}

export interface ComparedPoint {
  model: string;
  variant: string;
  /** Either this or `estimate`. */
  error?: string;
  estimate?: Estimate;
  /** The point that it is set against; itself for a baseline. */
  baseline: number;
  difference?: Explanation;
  partChanges: Part[];
}

/** Points are numbered with the last axis running fastest. Lists by point start at point `first`. */
export interface SweepData {
  kind: "sweep";
  title: string;
  notes: string[];
  first: number;
  /** Those that vary. */
  axes: AxisData[];
  /** Null where the point cannot work. */
  metrics: Metric[];
  /** A letter for each point: likely to compile, at risk, fails to, or an error. */
  states: string;
  /** A 0 or a 1 for each point. */
  feasible: string;
  /** By point; a long sweep keeps only the first. */
  errors: Record<number, string | undefined>;
  limits: Limit[];
  /** For each point, runs of four: rule, layer (-1 for none), time and bytes of the compiled file. May be empty. */
  shares: number[][];
  rules: string[];
  /** By model, the title of each layer. */
  layers: string[][];
  findings: Finding[];
  /** The point after, the point before, and the place in `findings`. */
  cliffs: [number, number, number][];
  /** Of a few cliffs, by the point after. */
  explanations: Record<number, Explanation | undefined>;
  bestHeading: string;
  best: number[];
  goals: { name: string; maximise: boolean }[];
  pareto: number[];
}

export interface AxisData {
  name: string;
  kind: "model" | "config" | "setting" | "extent";
  count: number;
  /** Evenly spaced extents. */
  first?: number;
  step?: number;
  /** Other extents, or the values of settings that are numbers. */
  numbers?: number[];
  /** Of all but extents. */
  labels?: string[];
}

export interface Metric {
  name: string;
  unit: Unit;
  values: (number | null)[];
}

export interface Limit {
  metric: string;
  relation: "<=" | ">=" | "<" | ">" | "=";
  value: number;
}

export interface Finding {
  /** After its largest cliff. */
  point: number;
  cliffs: number;
  heading: string;
  pattern: string;
  jump: string;
  cause: string;
  /** It spares the extents whose remainders run from `first` to `last`, which may wrap round. */
  spares?: { period: number; first: number; last: number; words: string };
}
