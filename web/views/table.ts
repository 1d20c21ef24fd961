// A table that sorts. A long one shows its first rows, and sums the rest. In a narrow place each row becomes a block.
import type { Unit } from "./data";
import { type Child, type View, button, el, fill } from "./dom";
import { format, signed, sum } from "./format";

export interface Column<Row> {
  title: string;
  /** What it is sorted by, and shown as unless it has a `cell`. */
  value(row: Row): number | string | null;
  /** Without one it is text. */
  unit?: Unit;
  cell?(row: Row): Child;
  signed?: boolean;
  /** Whether its cells need the title beside them, even as the first of a block. */
  named?: boolean;
  /** Whether it has a total. */
  sums?: boolean;
  /** Whether it is left out when every row has 0 or nothing. */
  optional?: boolean;
  /** A bar under the value, in parts: each a length and a colour. */
  bar?(row: Row): [number, string][];
}

export interface TableOptions<Row> {
  /** For screen readers. */
  name: string;
  /** The title of the column that it is first sorted by, largest first. */
  sortBy?: string;
  /** How many rows it shows until it is asked for more. */
  shown?: number;
  rowClass?(row: Row): string | undefined;
}

const MORE_ROWS = 500;
const collator = new Intl.Collator("en", { numeric: true });

function compare(a: number | string, b: number | string): number {
  return typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b));
}

function shownValue<Row>(column: Column<Row>, value: number | string | null): string {
  if (typeof value === "string") return value;
  return value === null ? "–" : (column.signed ? signed : format)(value, column.unit ?? "count");
}

export function bar(parts: [number, string][], whole: number): HTMLElement {
  const part = ([length, colour]: [number, string]) =>
    length > 0 && el("i", { style: `width: ${(100 * length) / whole}%; background: var(--${colour})` });
  return el("span", { class: "bar" }, ...parts.map(part));
}

export function table<Row>(all: Column<Row>[], firstRows: Row[], options: TableOptions<Row>): View<Row[]> {
  let rows = firstRows;
  let sorted = all.find((column) => column.title === options.sortBy);
  let descending = true;
  let shown = options.shown ?? 12;
  const [head, body, foot] = [el("tr"), el("tbody"), el("tfoot")];
  const grid = el("table", { "aria-label": options.name }, el("thead", {}, head), body, foot);
  const more = button("", () => {
    shown += MORE_ROWS;
    draw();
  });
  const headers = new Map(
    all.map((column) => {
      const sort = () => {
        descending = sorted === column ? !descending : column.unit !== undefined;
        sorted = column;
        draw();
      };
      return [column, el("th", { scope: "col", class: column.unit ? "number" : "text" }, button(column.title, sort))];
    }),
  );

  function inOrder(): Row[] {
    const column = sorted;
    if (!column) return rows;
    return [...rows].sort((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return descending ? compare(b, a) : compare(a, b);
    });
  }

  function draw(): void {
    const columns = all.filter((column) => !column.optional || rows.some((row) => column.value(row)));
    const longest = columns.map((column) =>
      rows.reduce(
        (most, row) =>
          Math.max(
            most,
            sum(column.bar?.(row) ?? [], ([length]) => length),
          ),
        0,
      ),
    );
    const cell = (column: Column<Row>, empty: boolean, ...children: Child[]) => {
      const classes = [
        column.unit ? "number" : "text",
        empty && "empty",
        column.bar && "barred",
        column.named && "named",
      ];
      return el("td", { class: classes.filter(Boolean).join(" "), "data-title": column.title }, ...children);
    };
    const line = (row: Row) =>
      el(
        "tr",
        { class: options.rowClass?.(row) },
        ...columns.map((column, at) => {
          const value = column.value(row);
          return cell(
            column,
            Boolean(column.optional) && !value,
            column.cell ? column.cell(row) : shownValue(column, value),
            column.bar && bar(column.bar(row), longest[at]),
          );
        }),
      );
    const total = (title: string, some: Row[]) =>
      el(
        "tr",
        {},
        ...columns.map((column, at) => {
          if (!column.sums) return cell(column, at > 0, at === 0 && title);
          const value = sum(some, (row) => Number(column.value(row)));
          return cell(column, value === 0, shownValue(column, value));
        }),
      );

    const cells = columns.flatMap((column) => headers.get(column) ?? []);
    // Putting a header back would take the keyboard's focus from it.
    const same = cells.length === head.children.length && cells.every((th, at) => th === head.children[at]);
    if (!same) fill(head, ...cells);
    for (const [column, th] of headers)
      th.ariaSort = column !== sorted ? null : descending ? "descending" : "ascending";

    const ordered = inOrder();
    const rest = ordered.slice(ordered.length > shown + 2 ? shown : ordered.length);
    fill(body, ...ordered.slice(0, ordered.length - rest.length).map(line));
    const sums = rows.length > 1 && columns.some((column) => column.sums);
    const others = format(rest.length, "count");
    fill(foot, sums && rest.length > 0 && total(`The other ${others}`, rest), sums && total("Total", rows));
    more.hidden = rest.length === 0;
    more.textContent = rest.length > MORE_ROWS ? `Show ${MORE_ROWS} more of ${others}` : `Show the other ${others}`;
  }

  draw();
  const scroller = el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": options.name }, grid);
  return {
    element: el("div", { class: "table" }, scroller, more),
    update(next) {
      rows = next;
      draw();
    },
  };
}
