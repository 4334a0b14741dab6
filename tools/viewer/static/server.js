// Calls to the viewer's server.

const REPORT_WAIT_MS = 2000;
const COMMAND_WAIT_MS = 120_000; // A fit is slow on a small Pi.

export async function report(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(REPORT_WAIT_MS) });
  if (!response.ok) throw new Error(`the viewer answered ${response.status}`);
  return response.json();
}

export async function command(name, fields = {}) {
  const response = await fetch("command", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ do: name, ...fields }),
    signal: AbortSignal.timeout(COMMAND_WAIT_MS),
    keepalive: true, // A cancel must outlive a closing page.
  }).catch(() => {
    throw new Error("the viewer does not answer");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer.result;
}
