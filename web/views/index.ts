// The views that the HTML reports and the explorer share.
import "uplot/dist/uPlot.min.css";
import "./style.css";
import "./views.css";

export type * from "./data";
export type { View } from "./dom";
export { comparisonView } from "./comparison";
export { estimateView } from "./estimate/estimate";
export { graphView } from "./estimate/graph";
export { layersView } from "./estimate/layers";
export { memoryView } from "./estimate/memory";
export { causesView, partsView, remarksView, summaryView } from "./estimate/summary";
export { explanationView } from "./explanation";
export { type SweepView, sweepView } from "./sweep/view";
