// Shows a citation's own page over the conversation, so that a student in a frame or on a phone keeps their place.
import { messageOf } from "./page-server.js";

const reader = document.getElementById("reader");
const sheet = reader.querySelector(".document");

export async function showSource(path) {
  try {
    const html = await (await fetch(path)).text();
    sheet.replaceChildren(...new DOMParser().parseFromString(html, "text/html").querySelector("main").children);
  } catch (error) {
    sheet.textContent = messageOf(error);
  }
  reader.showModal();
  sheet.focus();
  sheet.scrollTop = 0;
  const quote = sheet.querySelector("#quote");
  if (!quote) return;
  sheet.scrollTop = quote.getBoundingClientRect().top - sheet.getBoundingClientRect().top - sheet.clientHeight / 3;
}

reader.addEventListener("click", ({ target }) => {
  if (target === reader) reader.close(); // the backdrop
});
