// How time is split, named and coloured in every view.
import type { Costs, Layer } from "../data";
import { key } from "../dom";

export const TIME_PARTS = [
  { part: "compute", name: "on the chip", colour: "blue" },
  { part: "link", name: "transfers", colour: "orange" },
  { part: "host", name: "on the host", colour: "purple" },
] as const;

export const timeKeys = (): HTMLElement[] => TIME_PARTS.map(({ name, colour }) => key(colour, name));

export const timeOf = (costs: Costs): number => costs.compute + costs.link + costs.host;

export const timeBar = (costs: Costs): [number, string][] =>
  TIME_PARTS.map(({ part, colour }) => [costs[part], colour]);

export const layerTitle = (layers: Layer[], id: number): string => `${layers[id].name} #${id}`;

/** "CONV_2D", or "32 × CONV_2D" for one in each of a stack of blocks. */
export const opWords = ({ op, repeats }: Layer): string => (repeats ? `${repeats} × ${op}` : op);
