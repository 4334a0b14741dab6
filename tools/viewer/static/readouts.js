// The numbers and words: the sample, the checks and the device's vital signs.

import { ABSENT, byId, fixed, setText, signed } from "./dom.js";

const STATE_LEVELS = { tracking: "good", eye_closed: "unknown", lost: "poor", fault: "bad" };
const UNKNOWN = { level: "unknown", reading: "", advice: "" };
const VIEWER_GONE =
  "The viewer does not answer, so nothing here is live. Start pupiledge view again.";

const milliseconds = (us, digits = 1) => fixed(us == null ? null : us / 1000, digits);

export function showSample({ sample, eye }) {
  const { x_px, y_px, radius_px, diameter_mm, state } = sample ?? {};
  const found = x_px != null;
  const diameter = found ? fixed(2 * radius_px, 1, " px") : ABSENT;
  const readings = {
    state: state?.replace("_", " ") ?? "no samples",
    yaw: signed(sample?.yaw_deg, 1, "°"),
    pitch: signed(sample?.pitch_deg, 1, "°"),
    centre: found ? `${fixed(x_px, 1)}, ${fixed(y_px, 1)}` : ABSENT,
    diameter: diameter_mm == null ? diameter : fixed(diameter_mm, 2, " mm"),
    confidence: fixed(found ? sample.confidence : null, 2),
    openness: fixed(sample?.openness, 2),
  };
  for (const [id, text] of Object.entries(readings)) setText(byId(id), text);
  byId("state").dataset.level = STATE_LEVELS[state] ?? "bad";
  for (const button of byId("eyes").children)
    button.ariaPressed = Number(button.dataset.eye) === eye;
}

export function showOverview(overview) {
  const { port, simulator, whole_frames, link, hints } = overview;
  const kind = whole_frames == null ? null : whole_frames ? "local socket" : "serial port";
  setText(byId("source"), [simulator ? "Simulated eye" : port, kind].filter(Boolean).join(" · "));
  byId("alarm").hidden = Boolean(port);
  setText(byId("alarm"), port ? "" : VIEWER_GONE);
  showHint("link", link ? linkHint(link, overview.status) : UNKNOWN);
  for (const name of ["framing", "focus", "exposure"]) showHint(name, hints?.[name] ?? UNKNOWN);
  showVitals(overview);
}

function linkHint({ healthy, text }, status) {
  const reading = status ? fixed(status.sample_rate_hz, 0, " samples/s") : "";
  return { level: healthy ? "good" : "poor", reading, advice: text };
}

function showHint(name, { level, reading, advice }) {
  const item = byId(`hint-${name}`);
  item.dataset.level = level;
  setText(item.querySelector("output"), reading || ABSENT);
  setText(item.querySelector("p"), advice);
}

function showVitals({ status, counters, latency_us: latency, measuring_us, device }) {
  const info = device?.info;
  const rows = {
    Faults: status && (status.faults.join(", ") || "none"),
    Camera:
      status && `${status.width} × ${status.height} at ${fixed(status.frame_rate_hz, 1, " Hz")}`,
    "Capture to link":
      latency && `${milliseconds(latency.median)} ms, worst ${milliseconds(latency.worst)}`,
    Measuring: measuring_us != null && `${milliseconds(measuring_us, 2)} ms`,
    Dropped: status && `camera ${status.camera_drops}, link ${status.link_drops}`,
    Damaged: status && `here ${counters.rejected}, there ${status.rejected_messages}`,
    LED: status && `${status.led_state}, ${fixed(100 * status.led_level, 1, "%")}`,
    Temperature: status && fixed(status.temperature_c, 1, " °C"),
    "Up for": status && `${duration(status.uptime_s)}, reboots ${counters.reboots}`,
    Firmware: info && [info.firmware_major, info.firmware_minor, info.firmware_patch].join("."),
  };
  const list = byId("vitals");
  Object.entries(rows).forEach(([name, text], index) => {
    if (list.children.length <= 2 * index) {
      list.append(document.createElement("dt"), document.createElement("dd"));
    }
    setText(list.children[2 * index], name);
    setText(list.children[2 * index + 1], text || ABSENT);
  });
  list.children[1].dataset.level = !status ? "unknown" : status.faults.length ? "bad" : "good";
}

function duration(seconds) {
  const sixtieths = (count) => String(Math.floor(count) % 60).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${sixtieths(seconds / 60)}:${sixtieths(seconds)}`;
}
