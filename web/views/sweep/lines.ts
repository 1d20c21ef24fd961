// The two charts along the innermost axis, which zoom together.
import { card, choice, el, key, toggle } from "../dom";
import { capital, words } from "../format";
import { Plot } from "../plot/plot";
import { lineScene } from "./line";
import { stackParts, stackScene } from "./stack";
import { Strip } from "./strip";
import type { Axis, Chart, Sweep } from "./sweep";

const AROUND = 20;
const HINT = "Choose a point to see what it pays for. Drag or pinch to zoom; the arrow keys step.";

export interface LineCharts extends Chart {
  stack: HTMLElement | undefined;
  zoomAround(point: number): void;
}

export function lineCharts(sweep: Sweep, axis: Axis, pick: (point: number) => void): LineCharts {
  const strip = new Strip(sweep, axis);
  const metrics = sweep.varyingMetrics();
  const parts = stackParts(sweep);
  const hidden = new Set<string>();
  let [metric, log] = [metrics[0], false];
  const lineOf = () => sweep.moved(sweep.selected, axis, 0);
  const stacked = () =>
    stackScene(
      sweep,
      strip,
      parts.filter((part) => !hidden.has(part.name)),
    );
  let shown = lineOf();

  const [firstScene, firstLegend] = lineScene(sweep, strip, metric, log);
  const curve: Plot = new Plot(firstScene, {
    name: `Along ${axis.name}`,
    height: 340,
    onPick: pick,
    onZoom: (range) => stack.zoomTo(range),
  });
  const stack: Plot = new Plot(stacked(), {
    name: `Bytes along ${axis.name}`,
    height: 190,
    onPick: pick,
    onZoom: (range) => curve.zoomTo(range),
  });
  curve.setLegend(...firstLegend);
  stack.setLegend(
    ...parts.map(({ name, colour }) =>
      toggle(key(colour, name), true, (on) => {
        hidden[on ? "delete" : "add"](name);
        stack.show(stacked());
      }),
    ),
  );

  const title = () => `${capital(words(metric.name))} against ${axis.name}`;
  const redraw = () => {
    const [scene, legend] = lineScene(sweep, strip, metric, log);
    curve.show(scene);
    curve.setLegend(...legend);
    element.querySelector("h2")?.replaceChildren(title());
  };
  const controls = el(
    "div",
    { class: "row" },
    metrics.length > 1 &&
      choice(
        "Show",
        metrics.map(({ name }) => words(name)),
        0,
        (index) => {
          metric = metrics[index];
          redraw();
        },
      ),
    toggle("Log scale", log, (on) => {
      log = on;
      redraw();
    }),
  );
  const element = card(title(), HINT, controls, curve.element);
  element.classList.add("line");
  const crowded = axis.count > 300 ? "Where points share a pixel, the largest is drawn." : "";
  const stackCard = card(`Bytes against ${axis.name}`, crowded, stack.element);
  stackCard.classList.add("bytes");

  return {
    element,
    stack: parts.length > 0 ? stackCard : undefined,
    follow() {
      if (shown !== lineOf()) {
        shown = lineOf();
        redraw();
        stack.show(stacked());
      }
      curve.select(sweep.selected);
      stack.select(sweep.selected);
    },
    zoomAround(point) {
      const index = sweep.index(axis, point);
      for (const plot of [curve, stack]) plot.zoomTo([strip.x(index - AROUND), strip.x(index + AROUND)]);
    },
  };
}
