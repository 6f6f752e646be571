// Small comforts. Every page works without them.
"use strict";

function showWhatIsChosen() {
  for (const part of document.querySelectorAll("[data-shown-by]")) {
    const chosen = new FormData(part.closest("form")).getAll(part.dataset.shownBy);
    part.hidden = !part.dataset.shownFor.split(" ").some((value) => chosen.includes(decodeURIComponent(value)));
  }
}

document.addEventListener("DOMContentLoaded", showWhatIsChosen);

document.addEventListener("change", ({ target }) => {
  showWhatIsChosen();
  if (target.dataset.ticks) {
    for (const box of document.getElementsByName(target.dataset.ticks)) box.checked = target.checked;
  }
});

// Whoever edits a quotation means to use it.
document.addEventListener("input", ({ target }) => {
  const box = target.matches("textarea") && target.closest(".support")?.querySelector("[type=checkbox]");
  if (box) box.checked = Boolean(target.value.trim());
});

document.addEventListener("click", (event) => {
  const question = event.target.dataset?.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A page that follows a job loads itself again, but never over what someone is entering or has unfolded to read.
const follower = document.querySelector("[data-reloads-after]");
if (follower) {
  let edited = false;
  document.addEventListener("input", () => (edited = true));
  setInterval(() => {
    const busy = edited || document.activeElement.matches("input, textarea, select");
    if (!busy && !document.querySelector("main details[open]")) location.reload();
  }, 1000 * follower.dataset.reloadsAfter);
}

// Only a secure page has the clipboard.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copies]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copies);
    field.select();
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  });
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, textarea, select");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  const box = button?.getBoundingClientRect();
  // A key must not judge a question that has been scrolled out of sight.
  if (box && box.bottom > 0) button.click();
});

// A reply that is being typed outlasts the page, which sending any other form loads anew.
const draftKey = (field) => `askcourse.draft.${field.id}`;

document.addEventListener("DOMContentLoaded", () => {
  for (const field of document.querySelectorAll("[data-draft]")) {
    field.value ||= sessionStorage.getItem(draftKey(field)) ?? "";
    field.addEventListener("input", () => sessionStorage.setItem(draftKey(field), field.value));
    field.form.addEventListener("submit", ({ submitter }) => {
      if (!submitter?.formNoValidate) sessionStorage.removeItem(draftKey(field));
    });
  }
});

// On a phone a list has no columns, so each cell names its own.
for (const table of document.querySelectorAll(".report, #result_list")) {
  const names = [...(table.tHead?.rows[0].cells ?? [])].map((cell) => (cell.querySelector(".text") ?? cell).textContent.trim());
  for (const cell of table.querySelectorAll("tbody td")) {
    cell.dataset.label = (cell.textContent.trim() || cell.querySelector("img")) && cell.colSpan === 1 ? names[cell.cellIndex] ?? "" : "";
  }
}
