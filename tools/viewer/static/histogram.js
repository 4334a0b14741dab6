// The greys that the tracker clustered, with the three centres and the pupil's threshold.

import { byId, label, line, shape } from "./dom.js";

const TOP = 30;
const BOTTOM = 18;
const SIDE = 13;
const LEAST_RANGE = 64;
const svg = byId("histogram");
let brightest = LEAST_RANGE;

export function showHistogram(diagnostics) {
  const { clientWidth: width, clientHeight: height } = svg;
  if (!diagnostics?.span) {
    const why = diagnostics ? "Nothing was segmented" : "No diagnostics";
    svg.replaceChildren(label(width / 2, height / 2, why));
    return;
  }
  const { darkest, span, counts, centres, threshold } = diagnostics;
  // The axis grows at once but shrinks reluctantly, so that it stays still.
  const needed = Math.max(darkest + span, ...centres, LEAST_RANGE);
  if (needed > brightest || needed < brightest / 2) brightest = Math.ceil(needed / 32) * 32;
  const x = (grey) => SIDE + (grey / brightest) * (width - 2 * SIDE);
  const floor = height - BOTTOM;
  const bin = span / counts.length;
  const bars = counts.map((count, index) => {
    const tall = (count / 255) * (floor - TOP);
    const wide = Math.max(x(bin) - x(0) - 1, 1);
    return shape("rect", {
      x: x(darkest + index * bin),
      y: floor - tall,
      width: wide,
      height: tall,
    });
  });
  const marker = (grey, y, kind) => [
    line(x(grey), y + 3, x(grey), floor, kind),
    label(x(grey), y, grey.toFixed(0), kind),
  ];
  svg.replaceChildren(
    ...bars,
    line(x(0), floor, x(brightest), floor, "axis"),
    ...[0, 1, 2, 3, 4].map((n) => label(x((n * brightest) / 4), height - 3, (n * brightest) / 4)),
    ...centres.flatMap((centre) => marker(centre, TOP - 7, "centres")),
    ...marker(threshold, TOP - 19, "threshold"),
  );
}
