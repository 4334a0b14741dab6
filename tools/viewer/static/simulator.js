// Steers a simulator that the viewer started.

import { byId, setText } from "./dom.js";
import { attempt } from "./notice.js";
import { command } from "./server.js";

const POINTER_REACH_DEG = { yaw: 20, pitch: 15 };
const POINTER_HOLD_S = 4;
const SLIP_MM = 2;

let slipped = false;
const CUES = {
  Blink: () => ({ do: "blink", for_s: 0.1 }),
  "Slip 2 mm": nextSlip,
  "Take off": () => ({ do: "remove", for_s: 3 }),
  Glare: () => ({ do: "glare", for_s: 3 }),
  "Dead LED": () => ({ do: "dead_led", for_s: 3 }),
  "Stall camera": () => ({ do: "camera_stall", for_s: 3 }),
  "Lose camera": () => ({ do: "camera_loss", for_s: 3 }),
  "Drop frames": () => ({ do: "drop_frames", for_s: 3 }),
  Reboot: () => ({ do: "reboot", for_s: 2 }),
};

// Away in any direction, then back, so that slips never add up.
function nextSlip() {
  slipped = !slipped;
  const [angle, length] = [2 * Math.PI * Math.random(), slipped ? SLIP_MM : 0];
  return { do: "slip", offset_mm: [length * Math.cos(angle), length * Math.sin(angle), 0] };
}

export function showSimulator(port) {
  byId("simulator").hidden = !port;
  setText(byId("simulator-port"), port ? `serial port ${port}` : "");
}

let pointer = null;
let following = false;

// One cue is in flight at a time, and the next is of the newest position.
async function follow() {
  following = true;
  while (pointer && !byId("calibration").open) {
    const yaw_deg = ((2 * pointer.clientX) / innerWidth - 1) * POINTER_REACH_DEG.yaw;
    const pitch_deg = (1 - (2 * pointer.clientY) / innerHeight) * POINTER_REACH_DEG.pitch;
    pointer = null;
    const cue = { do: "look", yaw_deg, pitch_deg, for_s: POINTER_HOLD_S };
    await command("Steer", { cue }).catch(() => {}); // The checks show a dead simulator.
  }
  following = false;
}

addEventListener("pointermove", (event) => {
  pointer = byId("follow").checked && !byId("simulator").hidden ? event : null;
  if (!following) follow();
});

for (const [name, cue] of Object.entries(CUES)) {
  const button = Object.assign(document.createElement("button"), { textContent: name });
  button.addEventListener("click", () => attempt("Steer", { cue: cue() }));
  byId("cues").append(button);
}
