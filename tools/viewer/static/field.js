// The wearer's field of view as a plot in degrees: their right is right, and up is up.

import { circle, fixed, label, line, signed } from "./dom.js";

const GRID_DEG = 10;
const LEFT = 32;
const BOTTOM = 16;
const ROLE_KINDS = { fitted: "fit", validation: "check", dropped: "dropped" };

export class Field {
  // It reaches at least this far each way, and past every target.
  constructor(svg, reachDeg, targets) {
    const reach = (axis) => Math.max(reachDeg, ...targets.map((each) => Math.abs(each[axis]) + 3));
    [this.width, this.height] = [svg.clientWidth, svg.clientHeight];
    const [across, down] = [(this.width - LEFT) / 2, (this.height - BOTTOM) / 2];
    this.scale = Math.max(Math.min(across / reach("yaw_deg"), down / reach("pitch_deg")), 0.5);
    this.x = (yaw) => LEFT + across + yaw * this.scale;
    this.y = (pitch) => down - pitch * this.scale;
    this.targets = targets;
  }

  grid() {
    const floor = this.height - BOTTOM;
    const ticks = (half) => {
      const count = Math.max(Math.floor((half - 8) / this.scale / GRID_DEG), 0);
      return Array.from({ length: 2 * count + 1 }, (_, n) => (n - count) * GRID_DEG);
    };
    return [
      ...ticks(this.width - this.x(0)).flatMap((yaw) => [
        line(this.x(yaw), 0, this.x(yaw), floor, yaw ? "" : "axis"),
        label(this.x(yaw), this.height - 3, signed(yaw, 0, "°")),
      ]),
      ...ticks(this.y(0)).flatMap((pitch) => [
        line(LEFT, this.y(pitch), this.width, this.y(pitch), pitch ? "" : "axis"),
        label(LEFT - 3, this.y(pitch) + 4, signed(pitch, 0, "°"), "end"),
      ]),
    ];
  }

  errors(labelled) {
    return this.targets.flatMap(({ yaw_deg, pitch_deg, error_deg, role }) => {
      const [x, y, kind] = [this.x(yaw_deg), this.y(pitch_deg), ROLE_KINDS[role] ?? ""];
      const radius = error_deg * this.scale;
      const marks = [circle(x, y, radius, kind), circle(x, y, 1.5, `${kind} solid`)];
      if (labelled)
        marks.push(label(x, y - Math.min(radius, 40) - 6, fixed(error_deg, 2, "°"), kind));
      return marks;
    });
  }
}

export function describeErrors({ error_deg, validation_error_deg }) {
  const checked =
    validation_error_deg == null ? "" : `, ${fixed(validation_error_deg, 2, "°")} checked`;
  return `Mean error ${fixed(error_deg, 2, "°")} fitted${checked}`;
}
