// Turns a mouse, fingers and keys into the few things that a plot can do.
import type { Range } from "./scene";

/** Places and distances are in pixels of the plot's area. */
export interface Controls {
  hover(at: Range | undefined): void;
  pickAt(at: Range): void;
  /** The corners of the box that is being dragged; then none, and `zoomToBox`. */
  showBox(corners?: [Range, Range]): void;
  zoomToBox(from: Range, to: Range): void;
  /** Around the selection, unless a place is given. */
  zoom(factor: number, around?: Range): void;
  pan(by: Range): void;
  reset(): void;
  step(right: number, up: number): void;
}

const LEAST_DRAG = 6;
const PAGE = 25;
const FAR = 1e9;

const STEPS: Record<string, Range | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  PageUp: [-PAGE, 0],
  PageDown: [PAGE, 0],
  Home: [-FAR, 0],
  End: [FAR, 0],
};

const distance = (a: Range, b: Range) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function onKey(event: KeyboardEvent, controls: Controls): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = STEPS[event.key];
  const times = event.shiftKey ? 10 : 1;
  if (step) controls.step(step[0] * times, step[1] * times);
  else if (event.key === "+" || event.key === "=") controls.zoom(2);
  else if (event.key === "-") controls.zoom(0.5);
  else if (event.key === "0" || event.key === "Escape") controls.reset();
  else return;
  event.preventDefault();
}

export function listen(area: HTMLElement, controls: Controls): void {
  const pressed = new Map<number, Range>();
  let start: Range = [0, 0];
  let gesture: "tap" | "box" | "move" = "tap";
  const placeOf = (event: MouseEvent): Range => {
    const box = area.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    area.setPointerCapture(event.pointerId);
    start = placeOf(event);
    pressed.set(event.pointerId, start);
    gesture = pressed.size === 1 ? "tap" : "move";
  });
  area.addEventListener("pointermove", (event) => {
    const [now, last] = [placeOf(event), pressed.get(event.pointerId)];
    if (!last) return controls.hover(event.pointerType === "touch" ? undefined : now);
    if (gesture === "tap" && distance(now, start) < LEAST_DRAG) return;
    if (gesture === "tap") gesture = event.pointerType === "mouse" && !event.shiftKey ? "box" : "move";
    controls.hover(undefined);
    pressed.set(event.pointerId, now);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (gesture === "box") controls.showBox([start, now]);
    else if (other) controls.zoom(Math.max(distance(now, other), 1) / Math.max(distance(last, other), 1), other);
    else controls.pan([now[0] - last[0], now[1] - last[1]]);
  });
  area.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId)) return;
    controls.showBox();
    if (gesture === "tap") controls.pickAt(placeOf(event));
    if (gesture === "box") controls.zoomToBox(start, placeOf(event));
  });
  area.addEventListener("pointercancel", (event) => {
    pressed.delete(event.pointerId);
    controls.showBox();
  });
  area.addEventListener("pointerleave", () => controls.hover(undefined));
  area.addEventListener("dblclick", () => controls.reset());
  // A pinch on a touchpad comes as the wheel with Ctrl. The plain wheel is left to scroll the page.
  area.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      controls.zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 100), placeOf(event));
    },
    { passive: false },
  );
  area.addEventListener("keydown", (event) => onKey(event, controls));
}
