// The bytes of each point of a line, stacked.
import type { Metric } from "../data";
import { best, bytes, sum } from "../format";
import { type Scene, fromZero } from "../plot/scene";
import type { Strip } from "./strip";
import type { Sweep } from "./sweep";

export interface StackPart {
  name: string;
  colour: string;
  metric: Metric;
}

const PARTS = [
  ["cached_parameters", "weights cached", "green"],
  ["streamed_parameters", "weights streamed", "purple"],
  ["instructions", "instructions", "amber"],
  ["spill", "activations spilled", "pink"],
];

/** Those that any point has. */
export function stackParts(sweep: Sweep): StackPart[] {
  return PARTS.flatMap(([metricName, name, colour]) => {
    const metric = sweep.metric(metricName);
    return metric?.values.some(Boolean) ? { name, colour, metric } : [];
  });
}

export function stackScene(sweep: Sweep, strip: Strip, parts: StackPart[]): Scene {
  const start = sweep.moved(sweep.selected, strip.axis, 0);
  const total = (point: number) => sum(parts, ({ metric }) => sweep.value(metric, point) ?? 0);
  const fullest = (points: number[]) => best(points, total) ?? start;
  return {
    x: strip.scale,
    y: { unit: "bytes", range: (inView) => fromZero(total(fullest(strip.inView(start, inView)))) },
    paint(brush) {
      const { ctx } = brush;
      const points = strip.inView(start, brush.xRange);
      const slot = brush.x(strip.x(1)) - brush.x(strip.x(0));
      const together = Math.ceil(1 / slot);
      const inset = slot < 5 ? 0 : Math.max(slot * 0.12, (slot - 56) / 2);
      for (let at = 0; at < points.length; at += together) {
        const some = points.slice(at, at + together);
        const left = Math.round(brush.x(strip.xOf(some[0])) - slot / 2 + inset);
        const width = Math.round(brush.x(strip.xOf(some[some.length - 1])) + slot / 2 - inset) - left;
        const point = fullest(some);
        let below = 0;
        for (const { metric, colour } of parts) {
          const [bottom, top] = [brush.y(below), brush.y((below += sweep.value(metric, point) ?? 0))];
          ctx.fillStyle = brush.colour(colour);
          ctx.fillRect(left, top, width, bottom - top);
        }
      }
    },
    itemAt(left, _, brush) {
      const [first, last] = [left - 0.5, left + 0.5].map((x) => start + strip.indexAt(brush.xAt(x)));
      return fullest(Array.from({ length: last - first + 1 }, (_, at) => first + at));
    },
    place: (point) => [strip.xOf(point), sweep.works(point) ? total(point) : null],
    neighbour: (point, right) => sweep.stepped(point, strip.axis, right),
    describe: (point) =>
      !sweep.works(point)
        ? sweep.tip(point, [])
        : [
            sweep.describe(point),
            ...parts.map(({ name, metric }) => `${name} ${bytes(sweep.value(metric, point) ?? 0)}`),
          ],
  };
}
