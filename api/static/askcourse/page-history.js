// The list of a student's conversations.
import { call, messageOf } from "./page-server.js";
import { byId, copyOf } from "./page-parts.js";

const dialog = byId("history");
const [list, empty, problem] = ["ul", ".empty", ".problem"].map((part) => dialog.querySelector(part));
const address = byId("page").dataset.conversations;
const dates = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

export const listConversations = () => call(address);
export const addressOf = (id) => `${address}/${encodeURIComponent(id)}`;

async function reportingFailure(work) {
  problem.textContent = "";
  await work().catch((error) => (problem.textContent = messageOf(error)));
}

function itemFor({ id, question, at }, { onOpen, onDelete }) {
  const item = copyOf("conversation");
  const on = (name, listener) => item.querySelector(name).addEventListener("click", listener);
  const confirming = (asks) => {
    item.querySelector(".confirm").hidden = !asks;
    item.querySelector(asks ? ".keep" : ".delete").focus();
  };
  item.querySelector("bdi").textContent = question;
  item.querySelector("time").textContent = dates.format(new Date(at));
  on(".open", () => reportingFailure(() => onOpen(id).then(() => dialog.close())));
  on(".delete", () => confirming(true));
  on(".keep", () => confirming(false));
  on(".erase", () =>
    reportingFailure(async () => {
      await call(addressOf(id), "DELETE");
      item.remove();
      empty.hidden = list.hasChildNodes();
      dialog.querySelector(".document").focus();
      onDelete(id);
    }),
  );
  return item;
}

export function showHistory(listeners) {
  list.replaceChildren();
  empty.hidden = true;
  dialog.showModal();
  reportingFailure(async () => {
    list.replaceChildren(...(await listConversations()).map((conversation) => itemFor(conversation, listeners)));
    empty.hidden = list.hasChildNodes();
  });
}
