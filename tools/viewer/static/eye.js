// The picture, with the fit and glints. The overlay's units are the frame's pixels.

import { byId, circle, fixed, line, setText, shape } from "./dom.js";

const OLD_FRAME_S = 0.5;
const canvas = byId("picture");

export async function showEye({ picture, sample, diagnostics, picture_problem }, overview) {
  if (picture?.jpeg) await paint(picture);
  const isVideo = Boolean(picture) && !picture.is_preview;
  const old = isVideo && picture.age_s > OLD_FRAME_S;
  canvas.hidden = !picture;
  canvas.classList.toggle("old", old);
  canvas.classList.toggle("coarse", !isVideo);

  const size = picture
    ? { width: picture.width * picture.step, height: picture.height * picture.step }
    : overview.device?.info;
  // Pixel centres lie at integers, and a thinned pixel is drawn around the one that was kept.
  const corner = -(picture?.step ?? 1) / 2;
  if (size) byId("overlay").setAttribute("viewBox", [corner, corner, size.width, size.height]);

  const glints = isVideo && !old ? (diagnostics?.glints_px ?? []) : [];
  byId("marks").replaceChildren(
    ...fitMarks(old ? null : picture?.sample, "fit"),
    ...fitMarks(isVideo ? null : sample, "live"),
    ...glints.map(([x, y]) => circle(x, y, size.width / 70, "glint")),
  );
  setText(byId("picture-note"), picture ? describe(picture, old) : "");
  const waiting = overview.device ? "Waiting for a picture…" : "No picture";
  setText(byId("no-picture"), picture ? "" : (picture_problem ?? waiting));
}

async function paint({ jpeg, width, height }) {
  const bytes = Uint8Array.from(atob(jpeg), (character) => character.charCodeAt(0));
  const bitmap = await createImageBitmap(new Blob([bytes]));
  Object.assign(canvas, { width, height }).getContext("2d").drawImage(bitmap, 0, 0);
  bitmap.close();
}

function fitMarks(sample, kind) {
  if (sample?.x_px == null) return [];
  const { x_px: x, y_px: y, semi_major_px: rx, semi_minor_px: ry, angle_deg: angle } = sample;
  const arm = ry / 4;
  return [
    shape("ellipse", {
      cx: x,
      cy: y,
      rx,
      ry,
      transform: `rotate(${angle} ${x} ${y})`,
      class: kind,
    }),
    line(x - arm, y, x + arm, y, kind),
    line(x, y - arm, x, y + arm, kind),
  ];
}

function describe({ width, height, step, age_s, is_preview }, old) {
  const age = `${fixed(age_s, 1)} s old`;
  if (is_preview) return `Preview, ${age}; dashed is now. Video and glints need the local socket.`;
  return old ? `Frozen, ${age}` : `${width} × ${height}${step > 1 ? `, thinned ${step}:1` : ""}`;
}
