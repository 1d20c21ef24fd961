// The views of one estimate that are words and figures.
import type { Estimate, Figure } from "../data";
import { type Child, type Tone, type View, card, el, fill, key, list, redrawn } from "../dom";
import { best, brief, counted, format, partWords, share, time } from "../format";
import { figure, figures, shareList } from "../shares";
import { bar } from "../table";
import { TIME_PARTS } from "./time";

function verdict({ compiles, layers }: Estimate): [string, Tone] {
  if (compiles === "fails") return ["Expected to fail in the vendor's compiler", "bad"];
  if (compiles === "at_risk") return ["May fail in the vendor's compiler", "warn"];
  const onHost = layers.filter((layer) => layer.place === "host").length;
  const lead = compiles ? "Should compile, but " : "On this hardware, ";
  if (onHost === 0) return [`${compiles ? "Should compile, and runs" : "Runs"} wholly on the chip`, "good"];
  if (!layers.some((layer) => layer.place === "chip")) return [`${lead}nothing runs on the chip`, "bad"];
  return [`${lead}the host runs ${onHost} of its ${counted(layers.length, "operator")}`, "warn"];
}

function latency({ time: { steady, first, low, high } }: Estimate): HTMLElement {
  const notes = [
    steady > 0 && `${format(Number((1e9 / steady).toPrecision(3)), "count")} a second`,
    low !== high && `expect ${time(low)} to ${time(high)}`,
    time(first) !== time(steady) && `the first takes ${time(first)}`,
  ];
  return el(
    "div",
    {},
    el("p", { class: "latency" }, el("b", {}, time(steady)), " an inference"),
    el("p", { class: "hint" }, notes.filter(Boolean).join(" · ")),
  );
}

function split({ time: times, causes }: Estimate): HTMLElement {
  const parts = TIME_PARTS.filter(({ part }) => times[part] > 0);
  const leading = best(causes, (cause) => cause.time);
  return el(
    "div",
    { class: "stack tight split" },
    bar(
      parts.map(({ part, colour }) => [times[part], colour]),
      times.steady,
    ),
    el("div", { class: "row" }, ...parts.map(({ part, name, colour }) => key(colour, `${name} ${time(times[part])}`))),
    leading &&
      el(
        "p",
        { class: "hint" },
        `The largest cost is ${leading.rule}, ${share(leading.time, times.steady)}`,
        leading.where && `, most of all at ${leading.where}`,
        ".",
      ),
  );
}

const notice = (title: string, tone: Tone, items: string[]): Child =>
  items.length > 0 && el("div", { class: `notice ${tone}` }, el("h3", {}, title), list(items));

/** The verdict and the totals. */
export function summaryView(first: Estimate): View<Estimate> {
  return redrawn(
    el("section", { class: "card summary" }),
    (estimate) => {
      const [words, tone] = verdict(estimate);
      // Nobody chooses the design of a vendor's chip, so its energy and area matter only in a comparison.
      const told = ({ unit }: Figure) => !estimate.compiles || (unit !== "picojoules" && unit !== "square_millimetres");
      return [
        el(
          "div",
          { class: "columns" },
          el("div", {}, el("h2", { class: `verdict ${tone}` }, words), latency(estimate)),
          split(estimate),
        ),
        notice("These figures may be wrong", "warn", estimate.caveats),
        figures(...estimate.figures.filter(told).map(({ name, unit, value }) => figure(name, brief(value, unit)))),
        notice("What may stop the compiler", tone, estimate.doubts),
        notice("What keeps operators on the host", "plain", estimate.blockers),
      ];
    },
    first,
  );
}

/** A card that hides while it has nothing to show. */
function optionalCard(title: string, draw: (estimate: Estimate) => Child[], first: Estimate): View<Estimate> {
  const body = el("div", { class: "columns" });
  const element = card(title, "", body);
  const update = (estimate: Estimate) => {
    fill(body, ...draw(estimate));
    element.hidden = !body.hasChildNodes();
  };
  update(first);
  return { element, update };
}

export function causesView(first: Estimate): View<Estimate> {
  return optionalCard(
    "What it pays for",
    ({ causes }) => {
      const of = (name: "time" | "file") =>
        causes.map((cause) => ({ name: cause.rule, where: cause.where, value: cause[name] }));
      return [
        shareList("Latency", of("time"), "nanoseconds", "blue"),
        shareList("Compiled file", of("file"), "bytes", "green"),
      ];
    },
    first,
  );
}

export function partsView(first: Estimate): View<Estimate> {
  return optionalCard(
    "Energy and area",
    ({ parts }) => {
      const of = (name: "energy" | "area") => parts.map((part) => ({ name: partWords(part.name), value: part[name] }));
      return [
        shareList("Energy of an inference", of("energy"), "picojoules", "orange", 8),
        shareList("Area", of("area"), "square_millimetres", "teal", 8),
      ];
    },
    first,
  );
}

export function remarksView(first: Estimate): View<Estimate> {
  const view = optionalCard(
    "Worth knowing",
    ({ remarks }) =>
      remarks.map(({ title, items }) => el("div", { class: "stack tight" }, el("h3", {}, title), list(items))),
    first,
  );
  view.element.classList.add("remarks");
  return view;
}
