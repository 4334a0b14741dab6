// Small helpers for the page. Text always goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";
export const ABSENT = "–";

export const byId = (id) => document.getElementById(id);

export function setText(element, text) {
  // Rewriting the same text would end the user's selection of it.
  if (element.textContent !== text) element.textContent = text;
}

export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function shape(tag, attributes, text = "") {
  const element = setAttributes(document.createElementNS(SVG, tag), attributes);
  element.textContent = text;
  return element;
}

export const line = (x1, y1, x2, y2, kind = "") => shape("line", { x1, y1, x2, y2, class: kind });
export const circle = (cx, cy, r, kind) => shape("circle", { cx, cy, r, class: kind });
export const label = (x, y, text, kind = "") => shape("text", { x, y, class: kind }, text);

export const fixed = (value, digits, unit = "") =>
  value == null ? ABSENT : value.toFixed(digits).replace("-", "−") + unit;
export const signed = (value, digits, unit) => (value > 0 ? "+" : "") + fixed(value, digits, unit);

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + ".";
