// LTI's platform storage: where a frame gets no cookie, the LMS's page keeps a login's proof until its launch.
// If that fails, the page shows what it holds for that case.
const page = document.querySelector("main");
const { frame, origin, key, proof, next } = page.dataset;
const [TRIES, PAUSE_MS] = [8, 500]; // the frame that answers may still be loading

function send(subject, more, id = crypto.getRandomValues(new Uint32Array(4)).join("-")) {
  const host = parent === window ? opener : parent;
  try {
    (frame === "_parent" ? host : host.frames[frame]).postMessage({ subject, message_id: id, key, ...more }, origin);
  } catch {
    // There is no such frame yet.
  }
  return id;
}

async function request(subject, more = {}) {
  const id = send(subject, more);
  const reply = new Promise((resolve) => {
    addEventListener("message", ({ origin: from, data }) => {
      if (from === new URL(origin).origin && data?.message_id === id && data.subject === `${subject}.response`) resolve(data);
    });
  });
  for (let tries = 0; tries < TRIES; tries++) {
    const data = await Promise.race([reply, new Promise((resolve) => setTimeout(resolve, PAUSE_MS))]);
    if (data) return data.error ? null : data;
    send(subject, more, id);
  }
  return null;
}

async function store() {
  const isStored = await request("lti.put_data", { value: proof });
  if (isStored) location.replace(next);
  return isStored;
}

async function handIn(form) {
  const value = (await request("lti.get_data"))?.value;
  if (!value) return false;
  send("lti.put_data", { value: null }); // a platform gives each tool little room
  form.elements.proof.value = value;
  form.submit();
  return true;
}

page.hidden = Boolean(await (proof ? store() : handIn(page.querySelector("form"))));
