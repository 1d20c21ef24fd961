// The script of an HTML report. It draws the data that report/html/page.cpp put in the page.
import { type Report, comparisonView, estimateView, sweepView } from "./views";
import { el, fill } from "./views/dom";
import { counted } from "./views/format";

function draw(report: Report): [string, HTMLElement] {
  switch (report.kind) {
    case "estimate":
      return ["estimate", estimateView(report).element];
    case "sweep":
      return [`sweep · ${counted(report.states.length, "point")}`, sweepView(report).element];
    case "comparison":
      return ["compare", comparisonView(report)];
  }
}

const report = JSON.parse(document.getElementById("report")?.textContent ?? "") as Report;
const [command, view] = draw(report);
document.title = `${report.title} – ledge`;
const header = el("header", {}, el("p", { class: "brand" }, `ledge ${command}`), el("h1", {}, report.title));
fill(document.querySelector("main") ?? document.body, header, view);
