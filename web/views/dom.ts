// Building elements. Users' text only ever becomes a text node or an attribute's value.

export type Child = Node | string | false | null | undefined;

/** A function listens to the event of its name; false and undefined leave the attribute out. */
export type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

/** Something that is drawn once, and then follows new data while it keeps its sorting, zoom and selection. */
export interface View<Data> {
  element: HTMLElement;
  update(data: Data): void;
}

function dress<E extends HTMLElement | SVGElement>(node: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value as EventListener);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : String(value));
  }
  fill(node, ...children);
  return node;
}

/** `el("button", { class: "quiet", onclick: act }, "Reset")`. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return dress(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** A view that is cheap enough to draw afresh. */
export function redrawn<Data>(element: HTMLElement, draw: (data: Data) => Child[], data: Data): View<Data> {
  const update = (next: Data) => fill(element, ...draw(next));
  update(data);
  return { element, update };
}

export function card(title: string, hint: string, ...children: Child[]): HTMLElement {
  const section = el("section", { class: "card" }, el("header"), ...children);
  retitle(section, title, hint);
  return section;
}

/** Of a `card`. */
export function retitle(section: HTMLElement, title: string, hint: string): void {
  fill(section.children[0], el("h2", {}, title), hint && el("p", { class: "hint" }, hint));
}

/** Its contents are made when it first opens. */
export function fold(title: Child, contents: () => Child[]): HTMLDetailsElement {
  const details = el("details", {}, el("summary", {}, title));
  const draw = () => details.append(el("div", { class: "stack" }, ...contents()));
  details.addEventListener("toggle", draw, { once: true });
  return details;
}

export type Tone = "good" | "warn" | "bad" | "plain";

export const badge = (text: string, tone: Tone = "plain"): HTMLElement => el("span", { class: `badge ${tone}` }, text);

export const list = (items: Child[]): HTMLElement =>
  el("ul", { class: "sentences" }, ...items.map((item) => el("li", {}, item)));

/** An entry of a legend. `colour` names a variable of the style sheet. */
export function key(colour: string, text: Child, shape = "box"): HTMLElement {
  return el("span", { class: "key" }, el("i", { class: shape, style: `--key: var(--${colour})` }), text);
}

export function choice(name: string, labels: string[], chosen: number, onChoose: (index: number) => void): HTMLElement {
  const select = el("select", { onchange: () => onChoose(select.selectedIndex) });
  for (const label of labels) select.append(el("option", {}, label));
  select.selectedIndex = chosen;
  return el("label", { class: "field" }, name, select);
}

export function toggle(name: Child, on: boolean, onChange: (on: boolean) => void): HTMLElement {
  const box = el("input", { type: "checkbox", checked: on, onchange: () => onChange(box.checked) });
  return el("label", { class: "field" }, box, name);
}

export function button(text: string, onclick: () => void, label?: string): HTMLButtonElement {
  return el("button", { type: "button", onclick, "aria-label": label, title: label }, text);
}
