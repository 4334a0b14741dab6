// Shows the wearer each target that the server names, and tells it when the eye has had time to get there.

import { byId, sentence, setText, sleep } from "./dom.js";
import { command } from "./server.js";

const REACTION_MS = 400;
const FIRST_TARGET_MS = 1200;

// `signal` is aborted when the wearer gives up.
export async function showTargets(first, pxPerMm, signal) {
  for (let step = first; step; step = await command("TargetShown")) {
    signal.throwIfAborted();
    const target = byId("target");
    target.style.left = `calc(50% + ${step.right_mm * pxPerMm}px)`;
    target.style.top = `calc(50% - ${step.up_mm * pxPerMm}px)`;
    target.hidden = false;
    const note = step.note && sentence(step.note);
    setText(byId("progress"), `Target ${step.number} of ${step.total}. Esc cancels. ${note}`);
    await sleep(step === first ? FIRST_TARGET_MS : REACTION_MS);
    signal.throwIfAborted();
  }
}
