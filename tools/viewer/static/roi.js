// Shows the region of interest, and sets it by a drag.

import { ABSENT, byId, clamp, setAttributes, setText } from "./dom.js";
import { attempt } from "./notice.js";

const LEAST_DRAG_PX = 4; // Anything smaller was a click.
const NOTHING = { x: 0, y: 0, width: 0, height: 0 };
const overlay = byId("overlay");
let info = null;
let start = null;

export function showRoi(device) {
  info = device?.info;
  const { roi_x: x, roi_y: y, roi_width: width, roi_height: height } = device?.config ?? {};
  const whole = !device || (width === info.width && height === info.height);
  outline("roi", whole ? NOTHING : { x, y, width, height });
  const box = (left, top, across, down) =>
    `M${left - 0.5} ${top - 0.5}h${across}v${down}h${-across}z`;
  const shade = whole
    ? ""
    : box(-9, -9, info.width + 18, info.height + 18) + box(x, y, width, height);
  byId("outside-roi").setAttribute("d", shade);
  const reading = whole ? "whole frame" : `${width} × ${height} at ${x}, ${y}`;
  setText(byId("roi-reading"), device ? reading : ABSENT);
}

function outline(id, roi) {
  setAttributes(byId(id), { ...roi, x: roi.x - 0.5, y: roi.y - 0.5 });
}

// The nearest corner between pixels.
function cornerAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(overlay.getScreenCTM().inverse());
  return {
    x: clamp(Math.round(x + 0.5), 0, info.width),
    y: clamp(Math.round(y + 0.5), 0, info.height),
  };
}

function draggedTo(event) {
  const end = cornerAt(event);
  return {
    x: Math.min(start.x, end.x),
    y: Math.min(start.y, end.y),
    width: Math.abs(end.x - start.x),
    height: Math.abs(end.y - start.y),
  };
}

overlay.addEventListener("pointerdown", (event) => {
  if (!info || event.button !== 0) return;
  start = cornerAt(event);
  overlay.setPointerCapture(event.pointerId);
});
overlay.addEventListener("pointermove", (event) => {
  if (start && info) outline("dragged", draggedTo(event));
});
overlay.addEventListener("pointerup", (event) => {
  const roi = start && info ? draggedTo(event) : NOTHING;
  if (Math.max(roi.width, roi.height) >= LEAST_DRAG_PX) attempt("SetRoi", roi);
});
overlay.addEventListener("lostpointercapture", () => {
  start = null;
  outline("dragged", NOTHING);
});
byId("clear-roi").addEventListener("click", () => attempt("ClearRoi"));
