// Completes the query as it is typed.

import { call } from "./api.js";
import { shortcuts } from "./keys.js";

const PAUSE = 120; // milliseconds without a key before the archive is asked
const box = document.getElementById("q");
const list = document.getElementById("completions");
let timer;
let typed = "";

function show(queries) {
  const options = queries.map((query, place) => {
    const option = Object.assign(document.createElement("li"), { id: `completion-${place}`, textContent: query });
    option.role = "option";
    return option;
  });
  list.replaceChildren(...options);
  list.hidden = !options.length;
  box.ariaExpanded = String(!list.hidden);
  box.removeAttribute("aria-activedescendant");
}

function move(step) {
  // The empty place stands for what was typed.
  const places = [null, ...list.children];
  const current = list.querySelector("[aria-selected]");
  const next = places.at((places.indexOf(current) + step) % places.length);
  current?.removeAttribute("aria-selected");
  next?.setAttribute("aria-selected", "true");
  box.setAttribute("aria-activedescendant", next?.id ?? "");
  box.value = next?.textContent ?? typed;
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  const text = (typed = box.value);
  timer = setTimeout(async () => {
    const queries = await call("GET", `/api/search/completions?q=${encodeURIComponent(text)}`).catch(() => []);
    if (text === box.value && document.activeElement === box) show(queries);
  }, PAUSE);
});

box.addEventListener("keydown", (event) => {
  const action = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: () => show([]) }[event.key];
  if (!action || list.hidden) return;
  event.preventDefault();
  action();
});
box.addEventListener("blur", () => show([]));

list.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target === list) return;
  box.value = event.target.textContent;
  box.form.requestSubmit();
});

shortcuts({
  "/": () => {
    box.focus();
    box.select();
  },
});
