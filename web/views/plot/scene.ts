import type { Unit } from "../data";

export type Range = [number, number];

export interface Scale {
  title?: string;
  unit: Unit;
  log?: boolean;
  /** For an axis whose whole positions stand for these. */
  labels?: string[];
  /** The least span that zooming leaves in view. */
  least?: number;
}

/** Paints in CSS pixels from the top left of the plot's area. `x` and `y` turn values into those. */
export interface Brush {
  ctx: CanvasRenderingContext2D;
  width: number;
  height: number;
  xRange: Range;
  yRange: Range;
  x(value: number): number;
  y(value: number): number;
  xAt(left: number): number;
  yAt(top: number): number;
  /** The value of a variable of the style sheet. */
  colour(name: string): string;
}

/** What a plot shows. Its items, such as points or steps, are numbered as the scene likes. */
export interface Scene {
  x: Scale & { range: Range };
  /** It zooms if its range is fixed, and otherwise follows what is in view. */
  y: Scale & { range: Range | ((inView: Range) => Range) };
  paint(brush: Brush): void;
  itemAt(left: number, top: number, brush: Brush): number | undefined;
  /** Null for an item that has no height. */
  place(item: number): [number, number | null];
  /** The item so many to the right and up, as far as there are any. */
  neighbour(item: number, right: number, up: number): number;
  /** A title, and some lines under it. */
  describe(item: number): string[];
}

export const SERIES_COLOURS = ["blue", "orange", "green", "purple", "pink", "teal", "olive", "brown"];

export const seriesColour = (index: number): string => SERIES_COLOURS[index % SERIES_COLOURS.length];

export const fromZero = (high: number, room = 1.08): Range => [0, high > 0 ? high * room : 1];

export function dot({ ctx }: Brush, x: number, y: number, radius: number): void {
  // Squares are much quicker, and look the same when they are this small.
  if (radius < 1.6) return ctx.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  ctx.beginPath();
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
  ctx.fill();
}

/** On a patch of the background, so that it reads over anything. */
export function caption(brush: Brush, text: string, x: number, y: number, colour: string, align = "left"): void {
  const { ctx } = brush;
  const { width } = ctx.measureText(text);
  const left = align === "left" ? x : x - width;
  ctx.fillStyle = brush.colour("card");
  ctx.fillRect(left - 3, y - 7, width + 6, 14);
  ctx.fillStyle = brush.colour(colour);
  ctx.fillText(text, left, y);
}

export function stroke(brush: Brush, points: Range[], colour: string, width: number, dash: number[] = []): void {
  const { ctx } = brush;
  Object.assign(ctx, { strokeStyle: brush.colour(colour), lineWidth: width });
  ctx.setLineDash(dash);
  ctx.beginPath();
  for (const [x, y] of points) ctx.lineTo(x, y);
  ctx.stroke();
  ctx.setLineDash([]);
}

/** A dashed line at a value of one scale. */
export function limitLine(brush: Brush, scale: "x" | "y", value: number, text?: string): void {
  const at = brush[scale](value);
  stroke(
    brush,
    scale === "y"
      ? [
          [0, at],
          [brush.width, at],
        ]
      : [
          [at, 0],
          [at, brush.height],
        ],
    "red",
    1.5,
    [6, 4],
  );
  if (!text) return;
  if (scale === "y") caption(brush, text, brush.width - 4, at < 18 ? at + 10 : at - 9, "bad", "right");
  else if (at < brush.width / 2) caption(brush, text, at + 5, 10, "bad");
  else caption(brush, text, at - 5, 10, "bad", "right");
}
