// What the page's scripts share. Only HTML that our server has escaped is ever inserted; all else is set as text.
export const byId = (id) => document.getElementById(id);
export const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const textElement = (className, textContent) => Object.assign(document.createElement("p"), { className, textContent });

export function announce(text) {
  byId("announcer").textContent = text;
}

export function warn(text) {
  byId("problem").textContent = text;
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close()); // the backdrop
}
