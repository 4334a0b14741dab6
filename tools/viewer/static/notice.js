// Tells the user how a command ended.

import { byId, sentence } from "./dom.js";
import { command } from "./server.js";

const SHOWN_MS = 8000;
let timer;

export function notify(text, level) {
  const notice = byId("notice");
  Object.assign(notice, { textContent: text, hidden: false });
  notice.dataset.level = level;
  clearTimeout(timer);
  timer = setTimeout(() => (notice.hidden = true), SHOWN_MS);
}

export async function attempt(name, fields, success) {
  try {
    await command(name, fields);
    if (success) notify(success, "good");
  } catch (error) {
    notify(sentence(error.message), "poor");
  }
}
