// Requests to our server, which carry the page's pass instead of a cookie.
const { pass, offline, failed } = document.getElementById("page").dataset;

class Problem extends Error {}

export const messageOf = (error) => (error instanceof Problem ? error.message : offline);

export async function call(address, body) {
  const response = await fetch(address, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${pass}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({})); // a proxy's error is no JSON
  throw new Problem(problem.detail || failed);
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
