// The two charts along the innermost axis, which zoom together.
import { card, choice, el, key, retitle, toggle } from "../dom";
import { capital, words } from "../format";
import { Plot } from "../plot/plot";
import { lineScene, overlaidAxis } from "./line";
import { stackParts, stackScene } from "./stack";
import { Strip } from "./strip";
import type { Axis, Chart, Sweep } from "./sweep";

const AROUND = 20;
const HINT = "Choose a point to see what it pays for. Drag or pinch to zoom; the arrow keys step.";
const CROWDED = 300;
const CROWDED_HINT = "Where points share a pixel, the largest is drawn.";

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

  const at = (...left: (Axis | undefined)[]) => {
    const fixed = sweep.axes.filter((other) => !left.includes(other));
    return fixed.length === 0 ? "" : `For ${sweep.settingWords(sweep.selected, fixed)}. `;
  };
  const label = () => {
    retitle(element, `${capital(words(metric.name))} against ${axis.name}`, at(axis, overlaidAxis(sweep)) + HINT);
    retitle(stackCard, `Bytes against ${axis.name}`, at(axis) + (axis.count > CROWDED ? CROWDED_HINT : ""));
  };
  const redraw = () => {
    const [scene, legend] = lineScene(sweep, strip, metric, log);
    curve.show(scene);
    curve.setLegend(...legend);
    label();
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
  const element = card("", "", controls, curve.element);
  element.classList.add("line");

  const stackCard = card("", "", stack.element);
  stackCard.classList.add("bytes");
  label();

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
