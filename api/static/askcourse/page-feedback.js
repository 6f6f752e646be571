// Votes, ratings, comments and questions to the staff. The page shows as saved only what the server has taken.
import { Problem, call, messageOf } from "./page-server.js";
import { announce, byId, copyOf, warn } from "./page-parts.js";

const REPLY_POLL_MS = 20_000;
const [page, turns, scroller] = ["page", "turns", "scroller"].map(byId);
const shownReplies = new WeakMap();
let awaitingStaff = false;
let queue = Promise.resolve(); // so that the last of two quick ratings is also the last to arrive

async function act(turn, address, body, done) {
  const result = turn.querySelector(".result");
  const show = (text, failed) => {
    result.textContent = text;
    result.classList.toggle("problem", failed);
    return !failed;
  };
  show("", false);
  const sent = queue.then(() => call(address, "POST", body));
  queue = sent.catch(() => {});
  return sent.then(() => show(done, false), (error) => show(`${page.dataset.unsent} ${messageOf(error)}`, true));
}

const sendFeedback = (turn, body) => act(turn, turn.querySelector(".votes").dataset.address, body, page.dataset.thanks);

function showRating(turn) {
  for (const star of turn.querySelectorAll("[name=rating]")) star.checked = star.value === turn.dataset.rating;
}

export function showFeedback(turn, { correct, rating, comment }) {
  if (correct === null || !turn.querySelector(".votes")) return;
  for (const button of turn.querySelectorAll(".vote")) button.setAttribute("aria-pressed", button.value === `${correct}`);
  if (turn.querySelector(".details")) return;
  const details = copyOf("details");
  turn.querySelector(".actions").after(details);
  details.elements.comment.value = comment ?? "";
  turn.dataset.rating = rating;
  showRating(turn);
}

async function vote(turn, correct) {
  if (!(await sendFeedback(turn, { correct }))) return;
  showFeedback(turn, { correct });
  const { bottom } = turn.querySelector(".details").getBoundingClientRect();
  scroller.scrollTop += Math.max(0, bottom + 16 - scroller.getBoundingClientRect().bottom);
}

async function rate(turn, rating) {
  if (await sendFeedback(turn, { rating })) turn.dataset.rating = rating;
  showRating(turn);
}

async function askStaff(turn, button) {
  const comment = turn.querySelector("[name=comment]")?.value;
  if (!(await act(turn, button.dataset.address, { comment }, page.dataset.sent))) return;
  await showReplies();
  const handover = turn.querySelector(".handover");
  if (!handover.hasChildNodes()) return;
  turn.querySelector(".result").textContent = "";
  handover.focus();
}

async function writeToStaff(form) {
  if (!(await act(form, form.action, { text: form.elements.text.value }, ""))) return;
  const place = form.closest(".handover");
  form.reset();
  form.closest("details").open = false;
  await showReplies();
  place.querySelector("summary")?.focus();
}

export async function showReplies() {
  awaitingStaff = true; // until we know better, so that the next poll tries again
  const replies = await call(page.dataset.replies).catch((error) => error instanceof Problem && warn(error.message));
  if (!replies) return;
  awaitingStaff = replies.some((reply) => reply.waiting);
  for (const { id, html } of replies) {
    const place = document.querySelector(`[data-answer="${id}"] .handover`) ?? addEarlier(id);
    if (shownReplies.get(place) === html) continue;
    const typing = place.querySelector(".write-back[open]");
    const focused = typing?.contains(document.activeElement) && document.activeElement;
    place.innerHTML = html;
    if (typing) place.querySelector(".write-back")?.replaceWith(typing);
    if (focused) focused.focus();
    place.closest(".turn")?.querySelector(".ask-staff")?.remove();
    if (shownReplies.has(place)) announce(place.innerText);
    shownReplies.set(place, html);
  }
}

// For when other turns have come on the page, since a reply stands under its question if that is there.
export function placeRepliesAnew() {
  for (const entry of byId("earlier").querySelectorAll("article")) entry.remove();
  byId("earlier").hidden = true;
  return showReplies();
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

// The staff may also add to a reply, which is looked for less often.
function poll(evenIfReplied) {
  const expected = awaitingStaff || (evenIfReplied && document.querySelector(".reply"));
  if (expected && !document.hidden) showReplies();
}

turns.addEventListener("click", ({ target }) => {
  const [turn, button] = [target.closest(".turn"), target.closest("button")];
  if (button?.matches(".vote")) vote(turn, button.value === "true");
  if (button?.matches(".ask-staff")) askStaff(turn, button);
});
turns.addEventListener("change", ({ target }) => {
  if (target.name === "rating") rate(target.closest(".turn"), Number(target.value));
});
scroller.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.closest(".write-back")) writeToStaff(event.target);
  else sendFeedback(event.target.closest(".turn"), { comment: event.target.elements.comment.value });
});
document.addEventListener("visibilitychange", () => poll(true));
let polls = 0;
setInterval(() => poll(++polls % 6 === 0), REPLY_POLL_MS);
