// Shows a citation's own page over the conversation, so that a student in a frame or on a phone keeps their place.
import { Problem, inTime, messageOf } from "./page-server.js";
import { byId, textElement } from "./page-parts.js";

const reader = byId("reader");
const sheet = reader.querySelector(".document");
let wanted;

async function contentOf(path, signal) {
  const html = await (await fetch(path, { signal })).text();
  const main = new DOMParser().parseFromString(html, "text/html").querySelector("main");
  if (!main) throw new Problem(byId("page").dataset.failed);
  return [...main.children];
}

export async function showSource(path) {
  wanted = path;
  sheet.replaceChildren(textElement("card quiet", sheet.dataset.waiting));
  reader.showModal();
  sheet.focus();
  const content = await inTime((signal) => contentOf(path, signal)).catch((error) => [textElement("card", messageOf(error))]);
  if (wanted !== path) return;
  sheet.replaceChildren(...content);
  sheet.scrollTop = 0;
  const quote = sheet.querySelector("#quote");
  if (!quote) return;
  sheet.scrollTop = quote.getBoundingClientRect().top - sheet.getBoundingClientRect().top - sheet.clientHeight / 3;
}
