import type { Costs, Estimate, Layer } from "../data";
import { type View, card, el } from "../dom";
import { type Column, table } from "../table";
import { opWords, timeBar, timeKeys, timeOf } from "./time";

/** The row without a layer holds what belongs to none, such as the cost of each call. */
interface Row {
  id: number;
  costs: Costs;
  layer?: Layer;
}

function rowsOf({ layers, wholeModel }: Estimate): Row[] {
  const rows: Row[] = layers.map((layer, id) => ({ id, costs: layer, layer }));
  return Object.values(wholeModel).some(Boolean) ? [...rows, { id: layers.length, costs: wholeModel }] : rows;
}

function name({ id, layer }: Row): HTMLElement {
  if (!layer) return el("span", {}, "The whole model", el("small", {}, "the fixed cost of its calls"));
  return el(
    "span",
    { title: layer.fullName },
    layer.name,
    el("small", {}, `#${id} · ${opWords(layer)} · ${layer.shape}`),
  );
}

function bound({ layer }: Row): HTMLElement {
  const words = layer?.bound ?? (layer?.place === "folded" ? "folded away" : layer?.rides ? "rides along" : "–");
  return el(
    "span",
    {},
    words,
    layer?.cause !== words &&
      layer?.cause &&
      el("small", {}, layer.place === "host" ? layer.cause : `largest cost: ${layer.cause}`),
  );
}

const amount = (title: string, part: keyof Costs): Column<Row> => ({
  title,
  unit: part === "cycles" ? "count" : "bytes",
  value: (row) => row.costs[part],
  sums: true,
  optional: true,
});

const COLUMNS: Column<Row>[] = [
  { title: "Layer", value: (row) => row.id, cell: name },
  {
    title: "Time",
    unit: "nanoseconds",
    value: (row) => timeOf(row.costs),
    bar: (row) => timeBar(row.costs),
    sums: true,
  },
  { title: "Bound by", value: (row) => row.layer?.bound ?? null, cell: bound },
  amount("Cycles", "cycles"),
  amount("Cached", "cached"),
  amount("Streamed", "streamed"),
  amount("Instructions", "instructions"),
  amount("Spilled", "spill"),
];

export function layersView(first: Estimate): View<Estimate> {
  const rows = table(COLUMNS, rowsOf(first), { name: "Layers", sortBy: "Time", shown: 10 });
  const element = card("Layers", "", el("div", { class: "row" }, ...timeKeys()), rows.element);
  element.classList.add("layers");
  return { element, update: (estimate) => rows.update(rowsOf(estimate)) };
}
