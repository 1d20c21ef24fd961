// What each memory on the chip holds, step by step.
import type { Buffer, Estimate, Memory } from "../data";
import { type View, badge, button, card, choice, el, fill, key } from "../dom";
import { best, bytes, clamp, format, share } from "../format";
import { Plot } from "../plot/plot";
import { type Brush, type Scene, fromZero, limitLine } from "../plot/scene";
import { shareList } from "../shares";
import { bar } from "../table";
import { layerTitle, timeOf } from "./time";

const KINDS = {
  tensor: { name: "tensors", colour: "blue" },
  band: { name: "bands of tensors", colour: "purple" },
  cache: { name: "keys and values", colour: "pink" },
  weights: { name: "weights", colour: "green" },
  tiles: { name: "tiles in hand", colour: "orange" },
  scratch: { name: "working space", colour: "brown" },
};

const heldBy = (buffer: Buffer, step: number) => buffer.bytes - (step === buffer.first ? (buffer.inPlace ?? 0) : 0);

/** The bytes in use at each step. */
function usage({ buffers }: Memory, steps: number): number[] {
  const changes = new Array<number>(steps + 1).fill(0);
  for (const { first, last, bytes: size, inPlace = 0 } of buffers) {
    changes[first] += size - inPlace;
    changes[first + 1] += inPlace;
    changes[last + 1] -= size;
  }
  let running = 0;
  return changes.slice(0, steps).map((change) => (running += change));
}

function copiesWords({ instances, perCore }: Memory): string {
  if (instances > 1) return ` in each of ${format(instances, "count")}${perCore ? " a core" : ""}`;
  return perCore ? " a core" : "";
}

const peakOf = (used: number[]) => best(used.keys(), (step) => used[step]) ?? 0;

interface Block {
  buffer: Buffer;
  first: number;
  last: number;
  low: number;
  high: number;
}

/** Buffers lie at their addresses. Those without one are piled up, the longest-lived lowest. */
function blocksOf({ buffers }: Memory, steps: number): Block[] {
  if (buffers.every((buffer) => buffer.address !== undefined)) {
    return buffers.map((buffer) => {
      const { first, last, address: low = 0 } = buffer;
      return { buffer, first, last, low, high: low + buffer.bytes };
    });
  }
  const tops = new Array<number>(steps).fill(0);
  const blocks: Block[] = [];
  for (const buffer of [...buffers].sort((a, b) => b.last - b.first - (a.last - a.first))) {
    for (let step = buffer.first; step <= buffer.last; step++) {
      const [low, high] = [tops[step], (tops[step] += heldBy(buffer, step))];
      const open = blocks.at(-1);
      if (open?.buffer === buffer && open.low === low && open.high === high) open.last = step;
      else blocks.push({ buffer, first: step, last: step, low, high });
    }
  }
  return blocks;
}

function paintBlocks(brush: Brush, blocks: Block[], edges: number[]): void {
  const { ctx } = brush;
  for (const { buffer, first, last, low, high } of blocks) {
    const [left, right] = [Math.max(brush.x(edges[first]), -2), Math.min(brush.x(edges[last + 1]), brush.width + 2)];
    if (right < left) continue;
    const [top, width, height] = [brush.y(high), right - left, brush.y(low) - brush.y(high)];
    const [gapX, gapY] = [width > 4 ? 1 : 0, height > 4 ? 1 : 0];
    ctx.fillStyle = brush.colour(KINDS[buffer.holds].colour);
    ctx.globalAlpha = 0.72;
    ctx.fillRect(left, top, Math.max(width - gapX, 0.5), Math.max(height - gapY, 0.5));
    ctx.globalAlpha = 1;
    if (height < 16 || width < 30) continue;
    const label = [buffer.name, buffer.name.replace(/ \(.*/, "")].find(
      (text) => ctx.measureText(text).width < width - 6,
    );
    if (!label) continue;
    ctx.fillStyle = brush.colour("ink");
    ctx.fillText(label, left + 3, top + 9);
  }
}

function memoryScene(estimate: Estimate, memory: Memory, used: number[], byTime: boolean): Scene {
  const { steps, layers } = estimate;
  const edges = [byTime ? 0 : -0.5];
  for (const id of steps) edges.push(edges[edges.length - 1] + (byTime ? timeOf(layers[id]) : 1));
  const blocks = blocksOf(memory, steps.length);
  const top = blocks.reduce((most, block) => Math.max(most, block.high), 0);
  const range: [number, number] = [edges[0], Math.max(edges[steps.length], edges[0] + 1)];
  return {
    x: byTime
      ? { title: "time", unit: "nanoseconds", range }
      : { title: "layer", unit: "count", labels: steps.map((id) => `#${id}`), range, least: 2 },
    y: { unit: "bytes", range: () => fromZero(top > memory.size / 3 ? Math.max(top, memory.size) : top, 1.1) },
    paint(brush) {
      paintBlocks(brush, blocks, edges);
      if (memory.size < brush.yRange[1]) limitLine(brush, "y", memory.size, `its size, ${bytes(memory.size)}`);
    },
    itemAt: (left, _, brush) =>
      clamp(
        edges.findLastIndex((edge) => edge <= brush.xAt(left)),
        0,
        steps.length - 1,
      ),
    place: (step) => [(edges[step] + edges[step + 1]) / 2, null],
    neighbour: (step, right) => clamp(step + right, 0, steps.length - 1),
    describe: (step) => [layerTitle(layers, steps[step]), `${bytes(used[step])} of ${bytes(memory.size)} in use`],
  };
}

export function memoryView(first: Estimate): View<Estimate> {
  let estimate = first;
  let chosen: string | undefined;
  /** Until the user picks one, the step follows the peak. */
  let picked: number | undefined;
  let byTime = false;
  let plot: Plot | undefined;
  const [meters, holder, contents] = [el("div", { class: "meters" }), el("div"), el("div", { class: "held" })];
  const across = choice("Across", ["layers in order", "time"], 0, (index) => {
    byTime = index === 1;
    draw();
  });
  const element = card(
    "Memory map",
    "",
    meters,
    el(
      "div",
      { class: "beside" },
      el("div", { class: "stack tight" }, el("div", { class: "row" }, across), holder),
      contents,
    ),
  );
  element.classList.add("memory");

  function meter(memory: Memory, peak: number, pressed: boolean): HTMLElement {
    const choose = () => {
      [chosen, picked] = [memory.name, undefined];
      draw();
      meters.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
    };
    const words = `at most ${bytes(peak)} of ${bytes(memory.size)}${copiesWords(memory)}`;
    const levelled = estimate.memories.some(({ level }) => level !== memory.level);
    return el(
      "button",
      { type: "button", "aria-pressed": String(pressed), onclick: choose },
      el("span", {}, el("b", {}, memory.name), " ", levelled && badge(`level ${memory.level}`)),
      el("span", { class: "hint" }, words),
      bar([[peak, peak > memory.size ? "red" : "blue"]], Math.max(peak, memory.size)),
    );
  }

  function showStep(memory: Memory, used: number[]): void {
    const peak = peakOf(used);
    const step = Math.min(picked ?? peak, used.length - 1);
    const live = memory.buffers.filter((buffer) => buffer.first <= step && step <= buffer.last);
    const parts = live.map((buffer) => ({
      name: buffer.name,
      value: heldBy(buffer, step),
      literal: true,
      colour: KINDS[buffer.holds].colour,
    }));
    const title = `${step === peak ? "At the peak, in" : "At"} ${layerTitle(estimate.layers, estimate.steps[step])}`;
    const toPeak = () => {
      picked = undefined;
      showStep(memory, used);
    };
    plot?.select(step);
    fill(
      contents,
      shareList(title, parts, "bytes", "grey", 6) || el("h3", {}, title),
      el("p", { class: "hint" }, `${bytes(used[step])} in all, ${share(used[step], memory.size)} of this memory.`),
      step !== peak && button("Go to the peak", toPeak),
    );
  }

  let onPick: () => void;
  function draw(): void {
    const { steps } = estimate;
    const memories = estimate.memories.toSorted((a, b) => b.level - a.level);
    element.hidden = memories.length === 0;
    if (element.hidden) return;
    const usages = memories.map((memory) => usage(memory, steps.length));
    const has = (memory: Memory, kind: string) => Number(memory.buffers.some((buffer) => buffer.holds === kind));
    const interest = (memory: Memory) =>
      4 * Number(memory.name === chosen) + 2 * (has(memory, "tensor") || has(memory, "band")) + has(memory, "tiles");
    const at = best(memories.keys(), (i) => interest(memories[i])) ?? 0;
    const [memory, used] = [memories[at], usages[at]];
    fill(meters, ...memories.map((each, i) => meter(each, usages[i][peakOf(usages[i])], i === at)));
    const scene = memoryScene(estimate, memory, used, byTime);
    onPick = () => showStep(memory, used);
    if (plot) {
      plot.show(scene);
    } else {
      plot = new Plot(scene, {
        name: "Memory in use",
        height: 280,
        onPick(step) {
          picked = step;
          onPick();
        },
      });
      holder.append(plot.element);
    }
    const kinds = Object.entries(KINDS).filter(([kind]) => has(memory, kind));
    const piled = memory.buffers.some((buffer) => buffer.address === undefined);
    plot.setLegend(
      ...kinds.map(([, { name, colour }]) => key(colour, name)),
      el("span", { class: "hint" }, piled ? "Piled up: the addresses are not known." : "Each at its address."),
    );
    showStep(memory, used);
  }

  draw();
  return {
    element,
    update(next) {
      estimate = next;
      draw();
    },
  };
}
