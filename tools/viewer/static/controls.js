// Exposure, LED and saving. Each control shows what the device says, except while it is being moved.

import { ABSENT, byId, clamp, fixed, setText } from "./dom.js";
import { attempt } from "./notice.js";

const EXPOSURE_US = [10, 100_000];
const GAIN = [1, 64];
const LINEAR = { to: (value) => value, from: (position) => position };
const RATIO = { to: Math.log2, from: (position) => 2 ** position };
const SETTLE_MS = 400; // A report from before the command may still be on its way.

const held = new Map();
let config = null;

const isHeld = (input) => held.get(input) > performance.now();

function whenChanged(input, send) {
  input.addEventListener("input", () => held.set(input, Infinity));
  // A drag that ends where it began makes no change event.
  input.addEventListener("pointerup", () => held.set(input, performance.now() + SETTLE_MS));
  input.addEventListener("change", async () => {
    held.set(input, Infinity);
    await send();
    held.set(input, performance.now() + SETTLE_MS);
  });
}

function slider(id, scale, format, send) {
  const input = byId(id);
  const output = input.nextElementSibling;
  let limits = [0, 0];
  const value = () => clamp(scale.from(input.valueAsNumber), ...limits);
  input.addEventListener("input", () => setText(output, format(value())));
  whenChanged(input, () => send(value()));
  return (current, allowed) => {
    if (isHeld(input)) return;
    setText(output, current == null ? ABSENT : format(current));
    if (current == null) return;
    limits = allowed;
    [input.min, input.max] = allowed.map(scale.to);
    input.value = scale.to(clamp(current, ...allowed));
  };
}

function expose(changes) {
  const { exposure_us, gain } = { ...config, ...changes };
  return attempt("SetExposure", { exposure_us: Math.round(exposure_us), gain });
}

const percent = (level) => fixed(100 * level, 1);
const showExposure = slider(
  "exposure",
  RATIO,
  (us) => fixed(us, 0, " µs"),
  (exposure_us) => expose({ exposure_us }),
);
const showGain = slider(
  "gain",
  RATIO,
  (gain) => fixed(gain, 2, "×"),
  (gain) => expose({ gain }),
);
const showLed = slider(
  "led",
  LINEAR,
  (level) => `${percent(level)}%`,
  (level) => attempt("SetLed", { level }),
);

export function showControls({ device, whole_frames }) {
  config = device?.config;
  for (const group of document.querySelectorAll(".needs-device")) group.disabled = !device;
  // The rate is rounded on the wire, so a whole frame period might be refused.
  const periodUs = Math.floor(1e6 / (device?.info.frame_rate_hz + 0.05));
  showExposure(config?.exposure_us, [EXPOSURE_US[0], Math.min(EXPOSURE_US[1], periodUs)]);
  showGain(config?.gain, GAIN);
  showLed(config?.led_level, [0, config?.led_cap]);
  byId("led").disabled = !config?.led_cap;
  byId("led").title = config ? `The device's settings cap it at ${percent(config.led_cap)}%` : "";
  for (const [id, ticked] of [
    ["automatic", config?.auto_exposure],
    ["favour", device?.favours_picture],
  ]) {
    if (!isHeld(byId(id))) byId(id).checked = Boolean(ticked);
  }
  byId("favour-row").hidden = whole_frames !== false;
  byId("eyes").hidden = !(device?.info.eyes > 1);
}

whenChanged(byId("automatic"), () => expose(byId("automatic").checked ? { exposure_us: 0 } : {}));
whenChanged(byId("favour"), () => attempt("FavourPicture", { wanted: byId("favour").checked }));
byId("save").addEventListener("click", () => attempt("SaveSettings", {}, "Saved on the device."));
for (const button of byId("eyes").children) {
  button.addEventListener("click", () => attempt("SelectEye", { eye: Number(button.dataset.eye) }));
}
