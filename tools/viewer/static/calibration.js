// The full-screen dialog: the screen's measurements, then the targets, then the errors.

import { byId, sentence, setText, sleep } from "./dom.js";
import { Field, describeErrors } from "./field.js";
import { attempt, notify } from "./notice.js";
import { command, report } from "./server.js";
import { showTargets } from "./targets.js";

const LENGTHS = { "screen-cm": 53, "distance-cm": 50 }; // With the values that suit a simulator.
const RESIZE_MS = 400; // Some window managers go on resizing after they say that they are done.
const dialog = byId("calibration");
let simulated = false;
let recentring = false;
let running = null;
let begun = false;
let mappedTargets = [];

export function offerCalibration({ device, simulator }) {
  simulated = Boolean(simulator);
  byId("recentre").disabled = !device?.targets.length;
}

function showStep(step) {
  for (const id of ["setup", "run", "result"]) byId(id).hidden = id !== step;
}

function open(toRecentre) {
  recentring = toRecentre;
  setText(byId("setup-title"), recentring ? "Recentre after a slip" : "Calibrate");
  setText(byId("setup-problem"), "");
  byId("count-row").hidden = recentring;
  for (const [id, example] of Object.entries(LENGTHS)) {
    // A real screen gets no default: a wrong length would scale every angle, unseen.
    byId(id).value = simulated ? example : (localStorage.getItem(id) ?? "");
    byId(id).disabled = byId(id).parentElement.hidden = recentring;
  }
  showStep("setup");
  dialog.showModal();
}

async function start() {
  const { signal } = (running = new AbortController());
  try {
    await byId("screen").requestFullscreen();
    byId("target").hidden = true;
    setText(byId("progress"), "");
    showStep("run");
    await sleep(RESIZE_MS);
    signal.throwIfAborted();
    begun = true;
    if (recentring) {
      await showTargets(await command("Recentre"), 0, signal);
      signal.throwIfAborted();
      finish("Recentred.");
    } else {
      await runCalibration(signal);
    }
  } catch (error) {
    if (signal.aborted) return;
    running = null;
    await abandon();
    setText(byId("setup-problem"), sentence(error.message));
    showStep("setup");
  }
}

async function runCalibration(signal) {
  const ids = Object.keys(LENGTHS);
  if (!simulated) for (const id of ids) localStorage.setItem(id, byId(id).value);
  const [width_mm, distance_mm] = ids.map((id) => 10 * byId(id).valueAsNumber);
  const pxPerMm = innerWidth / width_mm;
  const screen = { width_mm, height_mm: innerHeight / pxPerMm, distance_mm };
  const first = await command("Calibrate", { targets: Number(byId("count").value), ...screen });
  await showTargets(first, pxPerMm, signal);
  const { device } = await report("overview");
  signal.throwIfAborted();
  if (!device) throw new Error("the device has stopped answering");
  running = null;
  showResult(device);
}

function showResult({ calibration, targets, info, config }) {
  showStep("result");
  const whose = info.eyes > 1 ? `, for the worse eye. The map is of eye ${config.eye}` : "";
  setText(byId("result-summary"), `${describeErrors(calibration)}${whose}.`);
  setText(byId("result-problem"), "");
  byId("profile").value = calibration.profile;
  byId("keep").focus();
  mapSize.disconnect();
  mappedTargets = targets;
  mapSize.observe(byId("error-map").parentElement);
}

const mapSize = new ResizeObserver(() => {
  const field = new Field(byId("error-map"), 0, mappedTargets);
  byId("error-map").replaceChildren(...field.grid(), ...field.errors(true));
});

async function keep() {
  try {
    await command("SaveCalibration", { name: byId("profile").value });
    finish("The calibration is saved on the device.");
  } catch (error) {
    setText(byId("result-problem"), sentence(error.message));
  }
}

function finish(message) {
  begun = false;
  notify(message, "good");
  dialog.close();
}

// The device goes back to the calibration that it had.
async function abandon() {
  running?.abort();
  running = null;
  if (!begun) return;
  begun = false;
  await attempt("CancelCalibration");
}

for (const [id, action] of [
  ["setup", start],
  ["result", keep],
]) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
byId("calibrate").addEventListener("click", () => open(false));
byId("recentre").addEventListener("click", () => open(true));
for (const id of ["leave", "discard"]) byId(id).addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => {
  abandon();
  if (document.fullscreenElement) document.exitFullscreen();
});
// Targets placed for the full screen would be at the wrong angles in a window.
document.addEventListener("fullscreenchange", () => {
  if (running && !document.fullscreenElement) dialog.close();
});
addEventListener("pagehide", abandon);
