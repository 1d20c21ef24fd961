// The slider, and a field for each other size.
import { button, el, fill } from "../views/dom";
import { clamp } from "../views/format";
import { type Axis, type Range, LARGEST_EXTENT, extentOf, isSide } from "./axes";
import type { Scene, Workspace } from "./workspace";

export interface NumberField {
  input: HTMLInputElement;
  show(value: number): void;
}

/** A whole number. What is typed counts once it is entered, and anything else gives way to the last value. */
export function numberField(label: string, least: number, onEnter: (value: number) => void): NumberField {
  const input = el("input", { type: "number", inputmode: "numeric", min: least, "aria-label": label });
  let shown = NaN;
  input.addEventListener("change", () => {
    const typed = Math.round(input.valueAsNumber);
    input.valueAsNumber = shown = Number.isNaN(typed) ? shown : clamp(typed, least, LARGEST_EXTENT);
    onEnter(shown);
  });
  return {
    input,
    show(value) {
      if (value !== shown) input.valueAsNumber = shown = value;
    },
  };
}

/** A sweep in steps stands for the sizes up to a step below its first, too. */
const lowest = (axis: Axis, { first, step }: Range): number => Math.max(axis.least, first - step + 1);

export function sizeControl(workspace: Workspace): HTMLElement {
  const element = el("section", { class: "size card", "aria-label": "Input size" });
  let drawn = "";
  let follow: (scene: Scene) => void = () => undefined;

  /** A size beyond the sweep widens it. */
  function moveTo(extent: number): void {
    const slider = workspace.scene?.slider;
    if (!slider) return;
    const {
      axis,
      range: { first, last },
    } = slider;
    const range =
      extent < lowest(axis, slider.range) || extent > last
        ? `${Math.min(first, extent)}:${Math.max(last, extent)}`
        : undefined;
    workspace.resize(axis.id, extent, range ? { range } : {});
  }

  function draw(axes: Axis[], axis: Axis): void {
    const select = el(
      "select",
      { id: "axis", "aria-label": "The size on the slider" },
      ...axes.map(({ id, title }) => el("option", { value: id, selected: id === axis.id }, title)),
    );
    select.addEventListener("change", () => {
      const [chosen, { settings }] = [axes[select.selectedIndex], workspace];
      const extent = chosen.id === "size" ? (settings.sizes.get("width") ?? chosen.own) : extentOf(chosen, settings);
      workspace.resize(chosen.id, extent, { axis: chosen.id, range: "", against: "" });
      element.querySelector("select")?.focus();
    });
    const slider = el("input", { type: "range", id: "slider", "aria-label": axis.title });
    slider.addEventListener("input", () => moveTo(slider.valueAsNumber));
    const typed = numberField(`${axis.title}, as a number`, axis.least, moveTo);
    typed.input.id = "extent";
    const step = (by: number) => () => moveTo(clamp(typed.input.valueAsNumber + by, axis.least, LARGEST_EXTENT));
    const others = axes
      .filter(({ id }) => id !== axis.id && id !== "size" && !(axis.id === "size" && isSide(id)))
      .map((other) => ({
        other,
        field: numberField(other.title, other.least, (extent) => workspace.resize(other.id, extent, { axis: axis.id })),
      }));
    fill(
      element,
      select,
      el("div", { class: "slide" }, button("−", step(-1), "One less"), slider, button("+", step(1), "One more")),
      typed.input,
      el(
        "div",
        { class: "row others" },
        ...others.map(({ other, field }) => el("label", { class: "field" }, other.title, field.input)),
      ),
    );
    follow = (scene) => {
      if (!scene.slider) return;
      const { extent, range } = scene.slider;
      slider.min = String(lowest(axis, range));
      slider.max = String(range.last);
      slider.valueAsNumber = extent;
      typed.show(extent);
      for (const { other, field } of others) field.show(extentOf(other, scene.settings));
    };
  }

  workspace.onChange(() => {
    const { scene } = workspace;
    element.hidden = !scene?.slider;
    if (!scene?.slider) return;
    const key = JSON.stringify([scene.axes, scene.slider.axis.id]);
    if (key !== drawn) draw(scene.axes, scene.slider.axis);
    drawn = key;
    follow(scene);
  });
  return element;
}
