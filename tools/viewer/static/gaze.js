// Where the wearer looks now, over the targets of the calibration in force.

import { ABSENT, byId, circle, label, setText, shape } from "./dom.js";
import { Field, describeErrors } from "./field.js";

const REACH_DEG = 18;
const TRAIL_S = 0.6;
const svg = byId("field");

export function showGaze(sample, rows, device) {
  const field = new Field(svg, REACH_DEG, device?.targets ?? []);
  const marks = [...field.grid(), ...field.errors(false)];
  if (sample?.yaw_deg != null) {
    const trail = rows.filter((row) => row.yaw != null && row.time > rows.at(-1).time - TRAIL_S);
    const points = trail.map((row) => [field.x(row.yaw), field.y(row.pitch)]).join(" ");
    marks.push(
      shape("polyline", { points, class: "gaze" }),
      circle(field.x(sample.yaw_deg), field.y(sample.pitch_deg), 4.5, "gaze solid"),
    );
  } else if (device && !device.targets.length) {
    marks.push(label(field.x(0), field.y(0) - 12, "No gaze until it is calibrated", "gaze"));
  }
  svg.replaceChildren(...marks);

  const calibration = device?.targets.length ? device.calibration : null;
  const name = calibration?.unsaved ? "not saved" : `profile “${calibration?.profile}”`;
  const state = device?.calibration.state ?? ABSENT;
  setText(byId("calibration-state"), calibration ? `${state}, ${name}` : state);
  const slip = calibration?.uses_glints ? "Glints cancel slip" : "Recentre after a slip";
  setText(
    byId("calibration-summary"),
    calibration ? `${describeErrors(calibration)}. ${slip}.` : "",
  );
}
