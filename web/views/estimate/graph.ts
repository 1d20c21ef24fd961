// The model: a bar of time for each layer, the graph, and the chosen layer's figures.
import type { Estimate } from "../data";
import { type Child, type View, badge, card, el, fill, key, list } from "../dom";
import { best, bytes, clamp, format, share, time } from "../format";
import { Plot } from "../plot/plot";
import { type Scene, fromZero } from "../plot/scene";
import { figure, figures, shareList } from "../shares";
import { Diagram, drawnLayers, stageWords, stagesOf } from "./diagram";
import { TIME_PARTS, layerTitle, opWords, timeBar, timeKeys, timeOf } from "./time";

/** Its items are places in `ids`. */
function profileScene(estimate: Estimate, ids: number[]): Scene {
  const { layers, steps, stages } = estimate;
  const within = (at: number) => clamp(Math.round(at), 0, ids.length - 1);
  const places = new Map(ids.map((id, at) => [id, at]));
  const slowest = ([from, to]: [number, number]) =>
    ids.slice(within(from), within(to) + 1).reduce((most, id) => Math.max(most, timeOf(layers[id])), 0);
  return {
    x: { unit: "count", labels: ids.map((id) => `#${id}`), range: [-0.5, ids.length - 0.5], least: 4 },
    y: { unit: "nanoseconds", range: (inView) => fromZero(slowest(inView)) },
    paint(brush) {
      const { ctx } = brush;
      const slot = brush.x(1) - brush.x(0);
      Object.assign(ctx, { fillStyle: brush.colour("green"), globalAlpha: 0.16 });
      for (const { first, last } of stages) {
        const [from, to] = [places.get(steps[first]) ?? 0, places.get(steps[last]) ?? 0];
        ctx.fillRect(brush.x(from - 0.5) + 1, 0, Math.max((to - from + 1) * slot - 2, 1), brush.height);
      }
      ctx.globalAlpha = 1;
      const width = clamp(slot * 0.75, 1, 48);
      for (let at = within(brush.xRange[0]); at <= within(brush.xRange[1]); at++) {
        let below = 0;
        for (const [part, colour] of timeBar(layers[ids[at]])) {
          const [bottom, top] = [brush.y(below), brush.y((below += part))];
          ctx.fillStyle = brush.colour(colour);
          ctx.fillRect(brush.x(at) - width / 2, top, width, bottom - top);
        }
      }
    },
    itemAt: (left, _, brush) => within(brush.xAt(left)),
    place: (at) => [at, timeOf(layers[ids[at]])],
    neighbour: (at, right) => within(at + right),
    describe: (at) => [layerTitle(layers, ids[at]), `${layers[ids[at]].op}, ${time(timeOf(layers[ids[at]]))}`],
  };
}

function layerDetails(estimate: Estimate, id: number): Child[] {
  const layer = estimate.layers[id];
  const stage = stagesOf(estimate).get(id);
  const place = { chip: "on the chip", host: "on the host", folded: "folded away" }[layer.place];
  const why =
    layer.place === "host"
      ? `What keeps it on the host: ${layer.cause}.`
      : layer.bound &&
        `It is bound by ${layer.bound}.${layer.cause === layer.bound ? "" : ` Its largest cost is ${layer.cause}.`}`;
  const amounts = {
    Cached: layer.cached,
    Streamed: layer.streamed,
    Instructions: layer.instructions,
    Spilled: layer.spill,
  };
  return [
    el(
      "div",
      { class: "stack tight" },
      el("h3", {}, layerTitle(estimate.layers, id)),
      el("p", { class: "hint" }, `${opWords(layer)}, giving ${layer.shape}`),
      el(
        "div",
        { class: "row" },
        badge(place, layer.place === "host" ? "warn" : "plain"),
        stage && badge(stageWords(stage), "good"),
        layer.rides && badge("rides along", "good"),
      ),
    ),
    why && el("p", {}, why),
    figures(
      figure("Time", time(timeOf(layer)), `${share(timeOf(layer), estimate.time.steady)} of the whole`),
      layer.cycles > 0 && figure("Cycles", format(layer.cycles, "count")),
      ...Object.entries(amounts).map(([name, value]) => value > 0 && figure(name, bytes(value))),
    ),
    shareList(
      "Its time",
      TIME_PARTS.map(({ part, name }) => ({ name, value: layer[part] })),
      "nanoseconds",
      "grey",
    ),
    layer.choices && el("div", { class: "stack tight choices" }, el("h3", {}, "What was decided"), list(layer.choices)),
    layer.fullName && el("p", { class: "hint" }, "In the file: ", el("code", {}, layer.fullName)),
  ];
}

export function graphView(first: Estimate): View<Estimate> {
  let estimate = first;
  let ids = drawnLayers(estimate);
  /** Until the user picks one, the slowest layer is chosen. */
  let picked: number | undefined;
  const pick = (id: number) => {
    picked = id;
    showLayer();
  };
  const profile = new Plot(profileScene(estimate, ids), {
    name: "Time by layer",
    height: 150,
    onPick: (at) => pick(ids[at]),
  });
  const diagram = new Diagram(pick);
  const details = el("div", { class: "stack details" });
  const element = card(
    "The model, layer by layer",
    "",
    profile.element,
    el("div", { class: "beside" }, diagram.element, details),
  );
  element.classList.add("graph");

  function showLayer(): void {
    const id = picked !== undefined && ids.includes(picked) ? picked : best(ids, (at) => timeOf(estimate.layers[at]));
    element.hidden = id === undefined;
    if (id === undefined) return;
    profile.setLegend(...timeKeys(), estimate.stages.length > 0 && key("green", "fused, or run in bands", "wash"));
    profile.select(ids.indexOf(id));
    diagram.show(estimate, id);
    fill(details, ...layerDetails(estimate, id));
  }

  showLayer();
  return {
    element,
    update(next) {
      [estimate, ids] = [next, drawnLayers(next)];
      profile.select(undefined);
      profile.show(profileScene(estimate, ids));
      showLayer();
    },
  };
}
