// Gaze, size, confidence and events against time. A gap in the data is a gap in the line.

import { byId, fixed } from "./dom.js";

const COLUMNS = ["time", "yaw", "pitch", "x", "y", "mm", "px", "confidence", "openness", "events"];
const EVENT_COLOURS = [
  [2, "slate"],
  [4, "yellow"],
  [1, "violet"],
]; // By bit: fixation, saccade, blink.
const SPAN_S = 10;
const GAP_S = 0.15;
const LEFT = 96;
const BOTTOM = 26;
const LANE_GAP = 12;

// A lane's range is a whole number of steps, and takes in `around`.
const GAZE = {
  title: "Gaze, °",
  lines: { yaw: "blue", pitch: "orange" },
  step: 10,
  around: [-10, 10],
};
const CENTRE = { title: "Pupil, px", lines: { x: "blue", y: "orange" }, step: 20 };
const SIZE_MM = { title: "Size, mm", lines: { mm: "green" }, step: 1 };
const SIZE_PX = { title: "Size, px", lines: { px: "green" }, step: 10 };
const CONFIDENCE = { title: "Confidence", lines: { confidence: "text" }, step: 1, around: [0, 1] };
const OPENNESS = { title: "Openness", lines: { openness: "violet" }, step: 1, around: [0, 1] };
const LANE_SHARES = [0.44, 0.24, 0.16, 0.16];

const canvas = byId("traces");
const pen = canvas.getContext("2d");
const style = getComputedStyle(canvas);
const colour = (name) => style.getPropertyValue(`--${name}`);
let rows = [];
let now = 0;
let shownEye = null;

// Returns the rows now on show.
export function extendTraces({ time_s = 0, eye, trace = [] }) {
  const added = trace.map((row) => Object.fromEntries(COLUMNS.map((name, at) => [name, row[at]])));
  rows = (eye === shownEye ? rows : []).concat(added).filter((row) => row.time > time_s - SPAN_S);
  [now, shownEye] = [time_s, eye];
  return rows;
}

export function drawTraces() {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, {
    font: `11px ${style.fontFamily}`,
    textBaseline: "middle",
    lineJoin: "bevel",
  });
  const x = (time) => width - ((now - time) / SPAN_S) * (width - LEFT);
  const has = (name) => rows.some((row) => row[name] != null);
  const lanes = [has("yaw") ? GAZE : CENTRE, has("mm") ? SIZE_MM : SIZE_PX, CONFIDENCE, OPENNESS];
  const room = height - BOTTOM - 6 - (lanes.length - 1) * LANE_GAP;
  let top = 6;
  lanes.forEach((lane, index) => {
    const tall = room * LANE_SHARES[index];
    drawLane(lane, x, top, tall);
    top += tall + LANE_GAP;
  });
  drawEvents(x, height - BOTTOM + 5);
  for (let ago = 0; ago <= SPAN_S; ago += 2) {
    write(ago ? `−${ago} s` : "now", x(now - ago), height - 5, "dim", ago ? "center" : "right");
  }
}

function write(text, x, y, ink, textAlign) {
  Object.assign(pen, { fillStyle: colour(ink), textAlign }).fillText(text, x, y);
}

function limits({ lines, step, around = [Infinity, -Infinity] }) {
  let [low, high] = around;
  for (const name of Object.keys(lines)) {
    for (const { [name]: value } of rows) {
      if (value != null) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  if (low > high) return null;
  low = Math.floor(low / step) * step;
  return [low, Math.max(Math.ceil(high / step) * step, low + step)];
}

function drawLane(lane, x, top, tall) {
  const [left, right] = [x(now - SPAN_S), x(now)];
  pen.fillStyle = colour("back");
  pen.fillRect(left, top, right - left, tall);
  pen.fillStyle = colour("line");
  for (let ago = 2; ago < SPAN_S; ago += 2) pen.fillRect(Math.round(x(now - ago)), top, 1, tall);
  const lines = Object.entries(lane.lines);
  [[lane.title, "dim"], ...(lines.length > 1 ? lines : [])].forEach(([text, ink], index) => {
    write(text, 0, top + 5 + 14 * index, ink, "left");
  });
  const range = limits(lane);
  if (!range) return;
  const [low, high] = range;
  const y = (value) => top + ((high - value) / (high - low)) * tall;
  for (const tick of low < 0 && high > 0 ? [low, 0, high] : range) {
    pen.fillStyle = colour("line");
    pen.fillRect(left, Math.round(y(tick)), right - left, 1);
    write(
      fixed(tick, 0),
      left - 6,
      y(tick) + (tick === low ? -2 : tick === high ? 2 : 0),
      "dim",
      "right",
    );
  }
  for (const [name, ink] of lines) drawLine(name, ink, x, y);
}

function drawLine(name, ink, x, y) {
  Object.assign(pen, { strokeStyle: colour(ink), lineWidth: 1.25, lineCap: "round" }).beginPath();
  let last = -Infinity;
  for (const { time, [name]: value } of rows) {
    if (value != null) {
      if (time - last > GAP_S) pen.moveTo(x(time) - 0.1, y(value));
      pen.lineTo(x(time), y(value));
    }
    last = value == null ? -Infinity : time;
  }
  pen.stroke();
}

function drawEvents(x, top) {
  for (const [bit, ink] of EVENT_COLOURS) {
    pen.fillStyle = colour(ink);
    pen.beginPath();
    for (const row of rows) if (row.events & bit) pen.rect(Math.round(x(row.time)) - 1, top, 2, 6);
    pen.fill();
  }
}
