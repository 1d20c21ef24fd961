// One metric over the two innermost axes, as colours.
import type { Metric } from "../data";
import { type Child, card, choice, el, key, retitle } from "../dom";
import { capital, clamp, format, indices, words } from "../format";
import { Plot } from "../plot/plot";
import { type Brush, type Range, type Scene, caption } from "../plot/scene";
import type { Axis, Chart, Sweep } from "./sweep";

/** From little to much. It darkens steadily, so it reads without colour too. */
const RAMP = [
  [250, 240, 170],
  [140, 208, 150],
  [52, 160, 172],
  [46, 98, 170],
  [58, 36, 110],
];
const OUTLINE = [226, 48, 60];
const HATCH = [120, 130, 145];
const SPECK = [232, 130, 12];
/** Past this ratio of the most to the least, the colours follow the logarithm. */
const WIDE_RATIO = 30;

const SHADES = indices(256).map((step) => {
  const position = (step / 255) * (RAMP.length - 1);
  const stop = Math.min(Math.floor(position), RAMP.length - 2);
  return RAMP[stop].map((from, part) => Math.round(from + (RAMP[stop + 1][part] - from) * (position - stop)));
});

interface Colours {
  low: number;
  high: number;
  log: boolean;
  shareOf: (value: number) => number;
}

function coloursFor(values: (number | null)[]): Colours {
  const low = values.reduce<number>((least, value) => Math.min(least, value ?? least), Infinity);
  const high = values.reduce<number>((most, value) => Math.max(most, value ?? most), 0);
  const log = low > 0 && high / low > WIDE_RATIO;
  const spread = (value: number) => (log ? Math.log(value) : value);
  const shareOf = (value: number) => (high > low ? (spread(value) - spread(low)) / (spread(high) - spread(low)) : 0);
  return { low: Math.min(low, high), high, log, shareOf };
}

function colourBar(sweep: Sweep, metric: Metric, { low, high, log, shareOf }: Colours): HTMLElement {
  const marks = sweep.data.limits
    .filter((limit) => limit.metric === metric.name && limit.value >= low && limit.value <= high)
    .map((limit) => el("i", { style: `left: ${100 * shareOf(limit.value)}%` }));
  const style = `background: linear-gradient(to right, ${RAMP.map((rgb) => `rgb(${rgb.join()})`).join()})`;
  return el(
    "span",
    { class: "key colour-bar" },
    format(low, metric.unit),
    el("span", { style }, ...marks),
    format(high, metric.unit),
    log && " (log scale)",
  );
}

function mapScene(sweep: Sweep, rows: Axis, columns: Axis, metric: Metric): [Scene, Child[]] {
  const corner = sweep.moved(sweep.moved(sweep.selected, columns, 0), rows, 0);
  const cells = indices(rows.count * columns.count, corner);
  const colours = coloursFor(cells.map((point) => sweep.value(metric, point)));
  const within = (position: number, axis: Axis) => clamp(Math.round(position), 0, axis.count - 1);
  const pointAt = (column: number, row: number) => corner + within(row, rows) * columns.count + within(column, columns);
  const excluded = (point: number) => sweep.works(point) && !sweep.feasible(point);

  /** Pixel by pixel, so that it costs the same for any number of points. */
  function paint(brush: Brush): void {
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.ceil(brush.width * ratio), Math.ceil(brush.height * ratio)];
    const across = indices(width).map((x) => within(brush.xAt((x + 0.5) / ratio), columns));
    const starts = indices(height).map((y) => pointAt(0, brush.yAt((y + 0.5) / ratio)));
    const picture = new ImageData(width, height);
    const edge = Math.round(2 * ratio);
    // An outline round every cell would hide the cells.
    const outlined =
      width / (brush.xRange[1] - brush.xRange[0]) > 1.5 * edge || !sweep.data.findings.some((f) => f.spares);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const point = starts[y] + across[x];
        const value = sweep.value(metric, point);
        if (value === null) continue;
        let [shade, alpha] = [SHADES[Math.round(255 * colours.shareOf(value))], 255];
        if (!sweep.feasible(point)) {
          const beside = (dx: number, dy: number) =>
            sweep.feasible((starts[y + dy] ?? starts[y]) + (across[x + dx] ?? across[x]));
          if (outlined && (beside(-edge, 0) || beside(edge, 0) || beside(0, -edge) || beside(0, edge))) shade = OUTLINE;
          else [shade, alpha] = (x + y) % (8 * ratio) < 1.5 * ratio ? [HATCH, 130] : [shade, 90];
        }
        const speck = x % (3 * edge) < edge && y % (3 * edge) < edge;
        if (speck && sweep.state(point) === "at_risk") [shade, alpha] = [SPECK, 255];
        const at = 4 * (y * width + x);
        [picture.data[at], picture.data[at + 1], picture.data[at + 2], picture.data[at + 3]] = [
          shade[0],
          shade[1],
          shade[2],
          alpha,
        ];
      }
    }
    const sheet = el("canvas", { width, height });
    sheet.getContext("2d")?.putImageData(picture, 0, 0);
    brush.ctx.clearRect(0, 0, brush.width, brush.height);
    brush.ctx.drawImage(sheet, 0, 0, width / ratio, height / ratio);
    if (brush.x(1) - brush.x(0) > 64 && brush.y(0) - brush.y(1) > 36) writeValues(brush);
  }

  function writeValues(brush: Brush): void {
    const inView = ([from, to]: Range, axis: Axis) =>
      indices(within(to, axis) - within(from, axis) + 1, within(from, axis));
    for (const row of inView(brush.yRange, rows)) {
      for (const column of inView(brush.xRange, columns)) {
        const value = sweep.value(metric, pointAt(column, row));
        if (value !== null)
          caption(brush, format(value, metric.unit), brush.x(column - 0.5) + 8, brush.y(row + 0.5) + 11, "ink");
      }
    }
  }

  const scale = ({ name, labels, count }: Axis) => ({
    title: name,
    unit: "count" as const,
    labels,
    range: [-0.5, count - 0.5] as Range,
    least: 2,
  });
  const scene: Scene = {
    x: scale(columns),
    y: scale(rows),
    paint,
    itemAt: (left, top, brush) => pointAt(brush.xAt(left), brush.yAt(top)),
    place: (point) => [sweep.index(columns, point), sweep.index(rows, point)],
    neighbour: (point, right, up) => sweep.stepped(sweep.stepped(point, columns, right), rows, up),
    describe: (point) => sweep.tip(point, [metric]),
  };
  const limits = sweep.data.limits.map((limit) => sweep.limitWords(limit)).join(", ");
  return [
    scene,
    [
      colourBar(sweep, metric, colours),
      cells.some(excluded) && key("red", limits ? `the limit: ${limits}` : "the limit of what compiles", "line"),
      cells.some(excluded) && key("grey", "not feasible", "hatch"),
      cells.some((point) => sweep.state(point) === "at_risk") && key("orange", "may not compile", "specks"),
      cells.some((point) => sweep.state(point) === "error") && key("grey", "cannot work", "blank"),
    ],
  ];
}

export function mapChart(sweep: Sweep, rows: Axis, columns: Axis, pick: (point: number) => void): Chart {
  const metrics = sweep.varyingMetrics();
  let metric = metrics[0];
  const planeOf = () => Math.floor(sweep.selected / (rows.count * columns.count));
  const title = () => `${capital(words(metric.name))} over ${columns.name} and ${rows.name}`;
  const hint = () =>
    sweep.axes.length > 2 ? `For ${sweep.settingWords(sweep.selected, sweep.axes.slice(0, -2))}.` : "";
  let shown = planeOf();
  const [firstScene, firstLegend] = mapScene(sweep, rows, columns, metric);
  const plot = new Plot(firstScene, { name: `Over ${columns.name} and ${rows.name}`, height: 380, onPick: pick });
  plot.setLegend(...firstLegend);
  const redraw = () => {
    const [scene, legend] = mapScene(sweep, rows, columns, metric);
    plot.show(scene);
    plot.setLegend(...legend);
    retitle(element, title(), hint());
  };
  const chooser = choice(
    "Colour by",
    metrics.map(({ name }) => words(name)),
    0,
    (index) => {
      metric = metrics[index];
      redraw();
    },
  );
  const element = card(title(), hint(), el("div", { class: "row" }, chooser), plot.element);
  element.classList.add("map");
  return {
    element,
    follow() {
      if (shown !== planeOf()) redraw();
      shown = planeOf();
      plot.select(sweep.selected);
    },
  };
}
