// Keeps asking for the two reports, and hands each to the parts that show it.

import { offerCalibration } from "./calibration.js";
import { showControls } from "./controls.js";
import { byId, sleep } from "./dom.js";
import { showEye } from "./eye.js";
import { showGaze } from "./gaze.js";
import { showHistogram } from "./histogram.js";
import { showOverview, showSample } from "./readouts.js";
import { showRoi } from "./roi.js";
import { report } from "./server.js";
import { showSimulator } from "./simulator.js";
import { drawTraces, extendTraces } from "./traces.js";

const LIVE_MS = 36;
const OVERVIEW_MS = 250;
const RETRY_MS = 500;

// With no report, each part is given nothing, so that no old reading stays up as if it were live.
let overview = {};
let newest = {};

async function updateLive() {
  if (byId("calibration").open) return;
  const live = await report(`live?${new URLSearchParams(newest)}`).catch(() => ({}));
  newest = { sample: live.sample_number ?? 0, picture: live.picture?.number ?? 0 };
  const rows = extendTraces(live);
  await showEye(live, overview);
  showSample(live);
  showHistogram(live.diagnostics);
  showGaze(live.sample, rows, overview.device);
  drawTraces();
  if (!live.time_s) await sleep(RETRY_MS);
}

async function updateOverview() {
  overview = await report("overview").catch(() => ({}));
  showOverview(overview);
  showControls(overview);
  showRoi(overview.device);
  showSimulator(overview.simulator);
  offerCalibration(overview);
}

async function repeat(update, intervalMs) {
  for (;;) {
    const interval = sleep(intervalMs);
    await update().catch(reportError);
    await interval;
    await new Promise(requestAnimationFrame); // A hidden tab waits here, and costs the device nothing.
  }
}

repeat(updateOverview, OVERVIEW_MS);
repeat(updateLive, LIVE_MS);
