// Keeps the list of places, and the button that replaces them, in step with the fields above.

import { complain } from "./api.js";
import { refresh } from "./regions.js";

const TYPING_PAUSE = 400; // milliseconds
const form = document.getElementById("wanted");
const address = () => `?${new URLSearchParams(new FormData(form))}`;
let timer;

function holdBack() {
  document.querySelector("#places button")?.setAttribute("disabled", "");
}

async function findAgain() {
  const asked = address();
  const left = new Set([...document.querySelectorAll("[name=leave]:checked")].map((box) => box.value));
  history.replaceState(null, "", asked);
  await refresh(location.href, "#places");
  for (const box of document.querySelectorAll("[name=leave]")) box.checked ||= left.has(box.value);
  if (asked !== address()) holdBack();
}

form.addEventListener("input", () => {
  if (!location.search) return;
  holdBack();
  clearTimeout(timer);
  timer = setTimeout(() => findAgain().catch(complain), TYPING_PAUSE);
});
