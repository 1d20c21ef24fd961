// One metric along the innermost axis. Points are dots, joined only where no cliff lies between, so that sizes which
// take turns between cheap and dear make two curves and not one wedge.
import type { Finding, Metric } from "../data";
import { type Child, key } from "../dom";
import { best, clamp, counted, indices } from "../format";
import {
  type Brush,
  type Range,
  type Scene,
  SERIES_COLOURS,
  caption,
  dot,
  fromZero,
  limitLine,
  seriesColour,
  stroke,
} from "../plot/scene";
import type { Strip } from "./strip";
import type { Axis, Cliff, Sweep } from "./sweep";

/** The least room, in pixels, that a finding's cliffs need on average to be marked one by one. */
const CLIFF_ROOM = 9;
const MOST_BRACKETS = 2;
const SHADES = [
  ["at_risk", "amber", "may not compile"],
  ["fails", "red", "fails to compile"],
] as const;

/** The axis whose lines are drawn together: the innermost that has a colour for each value. */
export function overlaidAxis({ axes }: Sweep): Axis | undefined {
  return axes.slice(0, -1).findLast((axis) => axis.count <= SERIES_COLOURS.length);
}

/** The pattern of the severest finding that comes and goes on these points. */
function patternOn(sweep: Sweep, points: number[]): Finding["spares"] {
  const present = new Set(points.map((point) => sweep.cliffs.get(point)?.finding));
  return sweep.data.findings.find((finding) => finding.spares && present.has(finding))?.spares;
}

/** Each column of pixels is as dark as the share of its points that are at risk, or that fail. */
function paintShades(brush: Brush, sweep: Sweep, strip: Strip, points: number[]): void {
  const slot = brush.x(strip.x(1)) - brush.x(strip.x(0));
  const together = Math.ceil(1 / slot);
  for (const [state, colour] of SHADES) {
    brush.ctx.fillStyle = brush.colour(colour);
    for (let at = 0; at < points.length; at += together) {
      const some = points.slice(at, at + together);
      const edge = (point: number, side: number) => Math.round(brush.x(strip.xOf(point)) + (side * slot) / 2);
      const [left, right] = [edge(some[0], -1), edge(some[some.length - 1], 1)];
      const working = some.filter((point) => sweep.works(point));
      brush.ctx.globalAlpha =
        (0.17 * working.filter((point) => sweep.state(point) === state).length) / (working.length || 1);
      brush.ctx.fillRect(left, 0, right - left, brush.height);
    }
  }
  brush.ctx.globalAlpha = 1;
  brush.ctx.fillStyle = brush.colour("grey");
  for (const point of points) {
    if (sweep.state(point) === "error") brush.ctx.fillRect(brush.x(strip.xOf(point)) - 0.75, brush.height - 5, 1.5, 5);
  }
}

/** A mark for each cliff, or a bracket for all of a finding's where they crowd. */
function paintCliffs(brush: Brush, strip: Strip, cliffs: Cliff[]): void {
  const { ctx } = brush;
  let brackets = 0;
  for (const finding of new Set(cliffs.map((cliff) => cliff.finding))) {
    const xs = cliffs.filter((cliff) => cliff.finding === finding).map((cliff) => brush.x(strip.xOf(cliff.point)));
    const [left, right] = [Math.max(xs[0], 1), Math.min(xs[xs.length - 1], brush.width - 1)];
    if (right - left > 80 && xs.length * CLIFF_ROOM > right - left && brackets < MOST_BRACKETS) {
      const y = 18 + 15 * brackets++;
      stroke(
        brush,
        [
          [left, y + 4],
          [left, y],
          [right, y],
          [right, y + 4],
        ],
        "red",
        1,
      );
      const texts = [`${counted(xs.length, "cliff")}: ${finding.heading}`, counted(xs.length, "cliff")];
      const text = texts.find((words) => ctx.measureText(words).width < right - left - 24) ?? texts[1];
      caption(brush, text, left + 12, y, "bad");
      continue;
    }
    ctx.fillStyle = brush.colour("red");
    for (const x of new Set(xs.map(Math.round))) ctx.fill(new Path2D(`M${x - 4} 0h8l-4 8z`));
  }
}

export function lineScene(sweep: Sweep, strip: Strip, metric: Metric, log: boolean): [Scene, Child[]] {
  const { axis } = strip;
  const own = sweep.moved(sweep.selected, axis, 0);
  const overlaid = overlaidAxis(sweep);
  const starts = overlaid ? indices(overlaid.count).map((index) => sweep.moved(own, overlaid, index)) : [own];
  const whole = indices(axis.count, own);
  const pattern = overlaid ? undefined : patternOn(sweep, whole);
  const limits = sweep.data.limits.filter((limit) => limit.metric === metric.name);

  function colourOf(point: number): string {
    if (overlaid) return seriesColour(sweep.index(overlaid, point));
    if (!pattern) return "blue";
    const past = (value: number) => (((value - pattern.first) % pattern.period) + pattern.period) % pattern.period;
    return past(axis.numbers?.[sweep.index(axis, point)] ?? 0) <= past(pattern.last) ? "blue" : "orange";
  }

  function heights(inView: Range): Range {
    let [low, high] = [Infinity, 0];
    for (const point of starts.flatMap((start) => strip.inView(start, inView))) {
      const value = sweep.value(metric, point);
      if (value) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    for (const { value } of limits)
      if (value > 0 && value < 2 * high) [low, high] = [Math.min(low, value), Math.max(high, value)];
    if (!log) return fromZero(high, sweep.cliffs.size > 0 ? 1.2 : 1.08);
    return high === 0 ? [1, 10] : [low / 1.5, high * Math.max(1.5, (high / low) ** 0.2)];
  }

  function paintSeries(brush: Brush, start: number): void {
    const { ctx } = brush;
    const points = strip.inView(start, brush.xRange).filter((point) => sweep.works(point));
    const at = (point: number): Range => [
      brush.x(strip.xOf(point)),
      Math.min(brush.y(sweep.value(metric, point) ?? 0), brush.height),
    ];
    const room = brush.width / points.length;
    if (room > 2.5 && axis.kind !== "model" && axis.kind !== "config") {
      const lastOf = new Map<string, number>();
      for (const point of points) {
        const [colour, last] = [colourOf(point), lastOf.get(colourOf(point))];
        lastOf.set(colour, point);
        if (last === undefined) continue;
        const jumps = sweep.cliffs.get(point)?.from === last;
        ctx.globalAlpha = jumps ? 0.4 : 0.7;
        stroke(brush, [at(last), at(point)], colour, jumps ? 1 : 1.5, jumps ? [3, 3] : []);
      }
    }
    for (const point of points) {
      ctx.globalAlpha = 1;
      ctx.fillStyle = brush.colour(sweep.feasible(point) ? colourOf(point) : "grey");
      dot(brush, ...at(point), clamp(room / 2.5, 1.1, 4));
    }
  }

  const scene: Scene = {
    x: strip.scale,
    y: { unit: metric.unit, log, range: heights },
    paint(brush) {
      const points = strip.inView(own, brush.xRange);
      paintShades(brush, sweep, strip, points);
      for (const limit of limits) limitLine(brush, "y", limit.value);
      for (const start of [...starts.filter((other) => other !== own), own]) paintSeries(brush, start);
      paintCliffs(
        brush,
        strip,
        points.flatMap((point) => sweep.cliffs.get(point) ?? []),
      );
    },
    itemAt(left, top, brush) {
      const near: Range = [brush.xAt(left - 4), brush.xAt(left + 4)];
      // Height counts for little: it only chooses among the curves.
      return best(
        starts.flatMap((start) => strip.inView(start, near)),
        (point) => {
          const value = sweep.value(metric, point);
          const up = Math.abs((value === null ? brush.height : brush.y(value)) - top);
          return -(Math.abs(brush.x(strip.xOf(point)) - left) + Math.min(up / 20, 4) + up / 1e4);
        },
      );
    },
    place: (point) => [strip.xOf(point), sweep.value(metric, point)],
    neighbour: (point, right, up) => sweep.stepped(sweep.stepped(point, axis, right), overlaid, up),
    describe: (point) => sweep.tip(point, [metric]),
  };

  const some = (test: (point: number) => boolean) => whole.some(test);
  const legend = [
    ...(overlaid?.labels.map((label, index) =>
      key(
        seriesColour(index),
        overlaid.kind === "model" || overlaid.kind === "config" ? label : `${overlaid.name} ${label}`,
        "dot",
      ),
    ) ?? []),
    pattern && key("blue", `${axis.name} is ${pattern.words}`, "dot"),
    pattern && key("orange", "any other", "dot"),
    sweep.points.some((point) => sweep.works(point) && !sweep.feasible(point)) && key("grey", "not feasible", "dot"),
    ...limits.map((limit) => key("red", sweep.limitWords(limit), "dash")),
    some((point) => sweep.cliffs.has(point)) && key("red", "cliff", "peak"),
    ...SHADES.map(
      ([state, colour, name]) => some((point) => sweep.state(point) === state) && key(colour, name, "wash"),
    ),
    some((point) => sweep.state(point) === "error") && key("grey", "cannot work", "tick"),
  ];
  return [scene, legend];
}
