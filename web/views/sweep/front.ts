// The Pareto plot, and why a design is on its front or off it.
import type { Metric } from "../data";
import { card, choice, el, key, toggle } from "../dom";
import { best, clamp, words } from "../format";
import { Plot } from "../plot/plot";
import { type Range, type Scene, dot, limitLine, seriesColour, stroke } from "../plot/scene";
import { change } from "../shares";
import type { Chart, Sweep } from "./sweep";

const WIDE_RATIO = 30;
const FEW_POINTS = 400;

export function goalMetrics(sweep: Sweep): Metric[] {
  return sweep.data.goals.flatMap((goal) => sweep.metric(goal.name) ?? []);
}

/** Whether all models have one front: with call rates, these goals are those of a whole design. */
function isOneFront(sweep: Sweep): boolean {
  const ofDesign = ["load", "power", "area", "leakage", ...sweep.axes.map((axis) => axis.name)];
  return sweep.metric("load") !== undefined && sweep.data.goals.every((goal) => ofDesign.includes(goal.name));
}

export interface Standing {
  words: string;
  rival?: number;
}

export function standing(sweep: Sweep, point: number): Standing {
  const { pareto, goals } = sweep.data;
  if (pareto.includes(point)) return { words: "On the front: no other design is as good in every goal." };
  if (!sweep.feasible(point)) return { words: `Off the front: ${sweep.faults(point).at(-1)?.[0]}.` };
  const metrics = goalMetrics(sweep);
  const gains = (other: number) =>
    metrics.map((metric, at) => {
      const [own, theirs] = [sweep.value(metric, point) ?? 0, sweep.value(metric, other) ?? 0];
      return ((goals[at].maximise ? 1 : -1) * (theirs - own)) / (Math.max(own, theirs) || 1);
    });
  // The one whose least gain is largest beats it most plainly.
  const rivals = pareto.filter((other) => sweep.modelOf(other) === sweep.modelOf(point));
  const rival = best(rivals, (other) => Math.min(...gains(other)));
  if (rival === undefined || Math.min(...gains(rival)) < 0)
    return { words: "Off the front, by the mean over the calls of all models." };
  const name = sweep.describe(rival, point);
  if (gains(rival).every((gain) => gain === 0))
    return { words: `Off the front: it ties with ${name}, which comes first.`, rival };
  const margins = metrics.map(
    (metric) =>
      `${words(metric.name)} ${change(sweep.value(metric, point) ?? 0, sweep.value(metric, rival) ?? 0, metric.unit)}`,
  );
  return { words: `Off the front: ${name} beats it, with ${margins.join(" and ")}.`, rival };
}

function spanOf(metric: Metric): Range {
  return metric.values.reduce<Range>(
    ([low, high], value) => [Math.min(low, value ?? low), Math.max(high, value ?? high)],
    [Infinity, 0],
  );
}

function scaleOf(sweep: Sweep, metric: Metric, wantsLog: boolean): Scene["x"] {
  const [least, most] = spanOf(metric);
  const limits = sweep.data.limits.filter(
    ({ metric: name, value }) => name === metric.name && value > least / 2 && value < 2 * most,
  );
  const ends = [Math.min(least, most), most, ...limits.map((limit) => limit.value)];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const log = wantsLog && low > 0;
  const [gap, factor] = [(high - low || high || 1) / 20, Math.max((high / low) ** 0.05, 1.05)];
  const range: Range = log ? [low / factor, high * factor] : [Math.max(low - gap, low > 0 ? 0 : -gap), high + gap];
  return { title: words(metric.name), unit: metric.unit, log, range };
}

function frontScene(sweep: Sweep, across: Metric, up: Metric, log: boolean): Scene {
  const { pareto, limits, goals } = sweep.data;
  const place = (point: number): Range => [sweep.value(across, point) ?? NaN, sweep.value(up, point) ?? NaN];
  const oneFront = isOneFront(sweep);
  const drawn = (point: number) => !oneFront || sweep.modelOf(point) === 0;
  const inOrder = (points: number[]) => points.sort((a, b) => place(a)[0] - place(b)[0] || place(a)[1] - place(b)[1]);
  const points = inOrder(sweep.points.filter((point) => sweep.works(point) && drawn(point)));
  const front = inOrder(pareto.filter(drawn));
  const models = [...new Set(front.map((point) => sweep.modelOf(point)))];
  return {
    x: scaleOf(sweep, across, log),
    y: scaleOf(sweep, up, log),
    paint(brush) {
      const { ctx } = brush;
      const at = (point: number): Range => [brush.x(place(point)[0]), brush.y(place(point)[1])];
      const radius = points.length > 5000 ? 1.2 : sweep.points.length > FEW_POINTS ? 2.2 : 3.2;
      for (const point of points) {
        ctx.globalAlpha = sweep.feasible(point) ? 0.4 : 0.6;
        ctx.fillStyle = brush.colour(sweep.feasible(point) ? seriesColour(sweep.modelOf(point)) : "grey");
        const [x, y] = at(point);
        if (sweep.feasible(point) || radius < 3) dot(brush, x, y, radius);
        else
          stroke(
            brush,
            [
              [x - 3, y - 3],
              [x + 3, y + 3],
              [x, y],
              [x + 3, y - 3],
              [x - 3, y + 3],
            ],
            "faint",
            1.2,
          );
      }
      ctx.globalAlpha = 1;
      for (const model of models) {
        const own = front.filter((point) => sweep.modelOf(point) === model).map(at);
        if (goals.length === 2) stroke(brush, own, seriesColour(model), 1.5);
        for (const [x, y] of own) {
          ctx.fillStyle = brush.colour("card");
          dot(brush, x, y, own.length > 60 ? 0 : 6);
          ctx.fillStyle = brush.colour(seriesColour(model));
          dot(brush, x, y, own.length > 60 ? 3 : 4.8);
        }
      }
      for (const limit of limits) {
        const scale = limit.metric === across.name ? "x" : limit.metric === up.name && "y";
        if (scale) limitLine(brush, scale, limit.value, sweep.limitWords(limit));
      }
    },
    itemAt(left, top, brush) {
      const distance = (point: number) => Math.hypot(brush.x(place(point)[0]) - left, brush.y(place(point)[1]) - top);
      // Where designs coincide, the one on the front comes first.
      return best([...front, ...points], (point) => -distance(point));
    },
    place,
    // Left and right visit every design; up and down keep to the front.
    neighbour(point, right, upward) {
      const ranked = upward === 0 ? points : [...new Set([...front, point])].sort((a, b) => place(a)[1] - place(b)[1]);
      const own = oneFront && !drawn(point) ? sweep.moved(point, sweep.axes[0], 0) : point;
      return ranked[clamp(ranked.indexOf(own) + right + upward, 0, ranked.length - 1)] ?? point;
    },
    describe: (point) => [
      sweep.describe(point),
      ...goalMetrics(sweep).map((metric) => sweep.reading(metric, point)),
      standing(sweep, point).words,
    ],
  };
}

export function frontChart(sweep: Sweep, pick: (point: number) => void): Chart {
  const goals = goalMetrics(sweep);
  const shown = goals.slice(0, 2);
  let log = shown.map(spanOf).some(([low, high]) => low > 0 && high / low > WIDE_RATIO);
  const plot = new Plot(frontScene(sweep, shown[0], shown[1], log), {
    name: "Pareto front",
    height: 400,
    onPick: pick,
  });
  const redraw = () => {
    plot.zoomTo(undefined);
    plot.show(frontScene(sweep, shown[0], shown[1], log));
  };
  const models = sweep.axes.at(0)?.kind === "model" && !isOneFront(sweep) ? sweep.axes[0].labels : [];
  plot.setLegend(
    ...models.map((name, at) => key(seriesColour(at), name, "dot")),
    key(models.length > 0 ? "faint" : "blue", "on the front", "large dot"),
    key(models.length > 0 ? "faint" : "blue", "beaten", "wash dot"),
    sweep.points.some((point) => sweep.works(point) && !sweep.feasible(point)) &&
      key("grey", "not feasible", sweep.points.length > FEW_POINTS ? "dot" : "cross"),
  );
  const choosers = ["Across", "Up"].map(
    (name, at) =>
      goals.length > 2 &&
      choice(
        name,
        goals.map((goal) => words(goal.name)),
        at,
        (index) => {
          shown[at] = goals[index];
          redraw();
        },
      ),
  );
  const logToggle = toggle("Log scales", log, (on) => {
    log = on;
    redraw();
  });
  const aims = sweep.data.goals.map(({ name, maximise }) => `the ${maximise ? "most" : "least"} ${words(name)}`);
  const element = card(
    "Pareto front",
    `For ${aims.join(" and ")}. Choose any design to see where it stands.`,
    el("div", { class: "row" }, ...choosers, logToggle),
    plot.element,
  );
  element.classList.add("front");
  return { element, follow: () => plot.select(sweep.selected) };
}
