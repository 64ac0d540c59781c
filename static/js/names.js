// Offers the archive's names in a field with data-names, whose value is their kind unless its form has a field for that.

import { call } from "./api.js";

const PAUSE = 150; // milliseconds without a key before the archive is asked
let timer;

document.addEventListener("input", ({ target: field }) => {
  if (!field.matches("[data-names]")) return;
  clearTimeout(timer);
  const typed = field.value.trim();
  if (typed.length < 2) return;
  timer = setTimeout(async () => {
    const kind = field.dataset.names || field.form.elements.kind.value;
    const found = await call("GET", `/api/names/${kind}?name=${encodeURIComponent(typed)}`).catch(() => null);
    if (found && typed === field.value.trim()) field.list.replaceChildren(...found.names.slice(0, 12).map(({ name }) => new Option(name)));
  }, PAUSE);
});
