// Requests to our server, which carry the page's pass instead of a cookie. None waits for ever.
const { pass, visitor, offline, failed, late } = document.getElementById("page").dataset;
const USUAL_SECONDS = 30;

// A frame may get no cookie, and so a new name at each visit. The first name is kept, where the browser allows it.
function lastingName() {
  try {
    return (localStorage.askcourseVisitor ??= visitor);
  } catch {
    return visitor;
  }
}

const whoAsks = { Authorization: `Bearer ${pass}`, ...(visitor && { "X-Visitor": lastingName() }) };

export class Problem extends Error {}

export const messageOf = (error) => (error instanceof Problem ? error.message : offline);

// Gives `work` a signal that aborts it when the time is up. Aborting the controller stops it sooner.
export async function inTime(work, seconds = USUAL_SECONDS, controller = new AbortController()) {
  const timer = setTimeout(() => controller.abort(new Problem(late)), seconds * 1000);
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}

export async function send(address, method, body, signal) {
  const headers = { ...whoAsks, "Content-Type": "application/json" };
  const response = await fetch(address, { method, headers, signal, body: body && JSON.stringify(body) });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({})); // a proxy's error is no JSON
  throw new Problem(problem.detail || failed);
}

export function call(address, method = "GET", body = undefined) {
  return inTime(async (signal) => {
    const response = await send(address, method, body, signal);
    return response.status === 204 ? null : response.json();
  });
}

// Server-sent events as [name, content], up to the answer. EventSource can neither post nor send a header.
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = "", chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const [, name, json] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (!name) continue;
      const content = JSON.parse(json);
      if (name === "error") throw new Problem(content.detail || failed);
      yield [name, content];
      if (name === "answer") return;
    }
  }
  throw new Problem(failed);
}
