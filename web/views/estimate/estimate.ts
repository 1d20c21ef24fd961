import type { Estimate } from "../data";
import { type View, el } from "../dom";
import { graphView } from "./graph";
import { layersView } from "./layers";
import { memoryView } from "./memory";
import { causesView, partsView, remarksView, summaryView } from "./summary";

/** Every view of one estimate, from the verdict down to the details. */
export function estimateView(first: Estimate): View<Estimate> {
  const views = [summaryView, causesView, remarksView, graphView, layersView, memoryView, partsView].map((view) =>
    view(first),
  );
  return {
    element: el("div", { class: "stack" }, ...views.map((view) => view.element)),
    update: (estimate) => views.forEach((view) => view.update(estimate)),
  };
}
