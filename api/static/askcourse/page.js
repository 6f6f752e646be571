// The conversation. Only HTML that our server has escaped is ever inserted; everything else is set as text.
import { call, events, messageOf } from "./page-server.js";
import { showSource } from "./page-reader.js";

const REPLY_POLL_MS = 20_000;
const byId = (id) => document.getElementById(id);
const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
const [page, composer, field, turns, scroller] = ["page", "composer", "question", "turns", "scroller"].map(byId);

const newConversation = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
let conversation = newConversation();
let busy = false;
let awaitingStaff = false;
const shownReplies = new Map();

function announce(text) {
  byId("announcer").textContent = text;
}

function layOut() {
  const begun = turns.childElementCount > 0;
  byId("welcome").hidden = begun;
  byId("restart").hidden = !begun || busy;
  composer.querySelector("button").setAttribute("aria-disabled", busy);
  const asked = [...turns.querySelectorAll(".question")].map((question) => question.textContent);
  for (const item of document.querySelectorAll("#suggestions li")) item.hidden = busy || asked.includes(item.textContent);
}

function setQuestion(text) {
  field.value = text;
  fitField();
}

function fitField() {
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight}px`;
}

// scrollIntoView would move the LMS's page around our frame too.
function reveal(turn) {
  scroller.scrollTop = turn.offsetTop - 16;
}

async function ask(question) {
  const turn = copyOf("turn");
  const [answer, draft] = [turn.querySelector(".answer"), turn.querySelector(".draft")];
  turn.querySelector(".question").textContent = question;
  turns.append(turn);
  byId("problem").textContent = "";
  busy = true;
  layOut();
  reveal(turn);
  announce(draft.dataset.waiting);
  try {
    for await (const [name, content] of events(await call(composer.action, { question, conversation }))) {
      if (name === "sentence") draft.append(content.text, " ");
      if (name === "answer") [turn.dataset.answer, answer.innerHTML] = [content.id, content.html];
    }
    answer.removeAttribute("aria-busy");
    announce(answer.querySelector(".said").innerText);
  } catch (error) {
    turn.remove();
    announce("");
    byId("problem").textContent = messageOf(error);
    setQuestion([question, field.value].filter(Boolean).join("\n"));
  }
  busy = false;
  layOut();
  if (turn.isConnected) reveal(turn);
}

async function act(turn, address, body, done = "") {
  const result = turn.querySelector(".result");
  result.textContent = "";
  try {
    await call(address, body);
    result.textContent = done;
    return true;
  } catch (error) {
    result.textContent = messageOf(error);
    return false;
  }
}

function sendFeedback(turn, body) {
  return act(turn, turn.querySelector(".votes").dataset.address, body, page.dataset.thanks);
}

async function vote(turn, button) {
  const correct = button.value === "true";
  if (!(await sendFeedback(turn, { correct }))) return;
  for (const other of turn.querySelectorAll(".vote")) other.setAttribute("aria-pressed", other === button);
  if (!correct) turn.querySelector(".ask-staff")?.removeAttribute("hidden");
  if (turn.querySelector(".details")) return;
  const details = copyOf("details");
  turn.querySelector(".actions").after(details);
  scroller.scrollTop += Math.max(0, details.getBoundingClientRect().bottom + 16 - scroller.getBoundingClientRect().bottom);
}

async function askStaff(turn, button) {
  if (!(await act(turn, button.dataset.address, {}))) return;
  awaitingStaff = true;
  await showReplies();
  button.remove();
  turn.querySelector(".handover").focus();
}

async function showReplies() {
  const replies = await call(page.dataset.replies).then((response) => response.json()).catch(() => null);
  if (!replies) return; // the next poll tries again
  awaitingStaff = replies.some((reply) => reply.waiting);
  for (const { id, html } of replies) {
    if (shownReplies.get(id) === html) continue;
    const place = document.querySelector(`[data-answer="${id}"] .handover`) ?? addEarlier(id);
    place.innerHTML = html;
    if (shownReplies.has(id)) announce(place.innerText);
    shownReplies.set(id, html);
  }
}

function addEarlier(id) {
  const [entry, place] = [document.createElement("article"), document.createElement("div")];
  entry.dataset.answer = id;
  place.className = "handover";
  entry.append(place);
  byId("earlier").append(entry);
  byId("earlier").hidden = false;
  return place;
}

function poll() {
  if (awaitingStaff && !document.hidden) showReplies();
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const question = field.value.trim();
  if (busy || !question) return;
  setQuestion("");
  ask(question);
});
field.addEventListener("input", fitField);
field.addEventListener("keydown", (event) => {
  // While Korean or Japanese is being typed, Enter only confirms a word. Safari marks that by the key code alone.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  composer.requestSubmit();
});
byId("suggestions")?.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  scroller.focus({ preventScroll: true }); // the button is about to go
  ask(target.textContent);
});
byId("restart").addEventListener("click", () => {
  conversation = newConversation();
  for (const turn of [...turns.children]) {
    shownReplies.delete(turn.dataset.answer);
    turn.remove();
  }
  layOut();
  field.focus();
  showReplies();
});
turns.addEventListener("click", (event) => {
  const [turn, control] = [event.target.closest(".turn"), event.target.closest("a, button")];
  if (control?.matches(".vote")) vote(turn, control);
  if (control?.matches(".ask-staff")) askStaff(turn, control);
  if (control?.matches(".source") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    showSource(control.pathname);
  }
});
turns.addEventListener("change", ({ target }) => {
  if (target.name === "rating") sendFeedback(target.closest(".turn"), { rating: Number(target.value) });
});
turns.addEventListener("submit", (event) => {
  event.preventDefault();
  sendFeedback(event.target.closest(".turn"), { comment: event.target.elements.comment.value });
});
document.addEventListener("visibilitychange", poll);
setInterval(poll, REPLY_POLL_MS);
showReplies();
// Not on a phone, where it would raise the keyboard, nor in a frame, where it would take the focus from the LMS.
if (window.top === window && matchMedia("(pointer: fine)").matches) field.focus();
