// The conversation.
import { Problem, call, events, inTime, messageOf, send } from "./page-server.js";
import { announce, byId, copyOf, warn } from "./page-parts.js";
import { placeRepliesAnew, showFeedback } from "./page-feedback.js";
import { addressOf, listConversations, showHistory } from "./page-history.js";
import { showSource } from "./page-reader.js";

const SLOW_MS = 10_000;
const [composer, field, turns, scroller] = ["composer", "question", "turns", "scroller"].map(byId);

const newConversation = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
let conversation = newConversation();
let busy = false;

// The browser keeps this through a reload and Back, and adds no step to the history of an LMS that frames us.
function remember(unanswered = "") {
  history.replaceState({ conversation, unanswered }, "");
}

function layOut() {
  const begun = turns.childElementCount > 0;
  byId("welcome").hidden = begun;
  byId("restart").hidden = !begun;
  byId("restart").disabled = byId("show-history").disabled = busy;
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

// Counted as the server counts.
function lengthFault() {
  const over = [...field.value.trim().replace(/\s+/g, " ")].length - field.dataset.longest;
  return over > 0 ? field.dataset.tooLong.replace("{over}", over) : "";
}

// scrollIntoView would move the LMS's page around our frame too.
function reveal(turn) {
  scroller.scrollTop = turn.offsetTop - 16;
}

function addTurn(question) {
  const turn = copyOf("turn");
  turn.querySelector(".question").textContent = question;
  return turns.appendChild(turn);
}

function showAnswer(turn, { id, html }) {
  turn.dataset.answer = id;
  turn.querySelector(".answer").innerHTML = html;
  turn.querySelector(".answer").removeAttribute("aria-busy");
}

async function receive(turn, question, signal) {
  for await (const [name, content] of events(await send(composer.action, "POST", { question, conversation }, signal))) {
    if (name === "sentence") turn.querySelector(".draft").append(content.text, " ");
    if (name === "answer") showAnswer(turn, content);
  }
}

async function ask(question) {
  busy = true;
  await resumed;
  const [turn, controller] = [addTurn(question), new AbortController()];
  const slow = turn.querySelector(".slow");
  const timer = setTimeout(() => {
    slow.hidden = false;
    announce(slow.firstElementChild.textContent);
  }, SLOW_MS);
  slow.querySelector("button").addEventListener("click", () => {
    controller.abort(new Problem(slow.dataset.stopped));
    field.focus();
  });
  warn("");
  remember(question);
  layOut();
  reveal(turn);
  announce(turn.querySelector(".draft").dataset.waiting);
  try {
    await inTime((signal) => receive(turn, question, signal), composer.dataset.seconds, controller);
    warn(lengthFault());
    announce(turn.querySelector(".said").innerText);
  } catch (error) {
    turn.remove();
    announce("");
    warn(messageOf(error));
    setQuestion([question, field.value].filter(Boolean).join("\n"));
  }
  clearTimeout(timer);
  busy = false;
  remember();
  layOut();
  if (turn.isConnected) reveal(turn);
}

function show(id, kept = []) {
  conversation = id;
  turns.replaceChildren();
  for (const one of kept) {
    const turn = addTurn(one.question);
    showAnswer(turn, one);
    showFeedback(turn, one);
  }
  remember();
  layOut();
  const revealLast = () => kept.length && turns.lastElementChild && reveal(turns.lastElementChild);
  revealLast();
  placeRepliesAnew().then(revealLast);
}

const open = async (id) => show(id, await call(addressOf(id)));

// Reloading an LMS's page launches ours afresh, with no state. A conversation that is still going on is taken up.
async function resume() {
  const { conversation: remembered, unanswered } = history.state ?? {};
  const id = remembered ?? (await listConversations()).find((one) => one.ongoing)?.id;
  await (id ? open(id) : show(conversation));
  if (unanswered && unanswered !== turns.lastElementChild?.querySelector(".question").textContent) setQuestion(unanswered);
}

const resumed = resume().catch((error) => warn(`${byId("page").dataset.unresumed} ${messageOf(error)}`));

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const question = field.value.trim();
  const fault = (busy && field.dataset.busy) || (!question && field.dataset.blank) || lengthFault();
  if (fault) return warn(fault);
  setQuestion("");
  ask(question);
});
field.addEventListener("input", () => {
  fitField();
  warn(lengthFault());
});
field.addEventListener("keydown", (event) => {
  // While Korean or Japanese is being typed, Enter only confirms a word. Safari marks that by the key code alone.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  composer.requestSubmit();
});
byId("suggestions")?.addEventListener("click", ({ target }) => {
  if (!target.matches("button") || busy) return;
  scroller.focus({ preventScroll: true }); // the button is about to go
  ask(target.textContent);
});
byId("restart").addEventListener("click", () => {
  show(newConversation());
  field.focus();
});
byId("show-history").addEventListener("click", () =>
  showHistory({ onOpen: open, onDelete: (id) => (id === conversation ? show(newConversation()) : placeRepliesAnew()) }),
);
turns.addEventListener("click", (event) => {
  if (event.target.matches(".similar button") && !busy) return ask(event.target.textContent);
  const link = event.target.closest("a.source");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  showSource(link.pathname);
});
// Not on a phone, where it would raise the keyboard, nor in a frame, where it would take the focus from the LMS.
if (window.top === window && matchMedia("(pointer: fine)").matches) field.focus();
