// Brings parts of the page up to date without disturbing the rest, such as a playing video.

import { UNREACHABLE } from "./api.js";

let latest = 0;

/** Replaces each matching element by the one with its id in the page at `url`. */
export async function refresh(url = location.href, selector = "[data-region]") {
  const regions = [...document.querySelectorAll(selector)];
  if (!regions.length) return;
  const turn = ++latest;
  const response = await fetch(url).catch(() => {
    throw new Error(UNREACHABLE);
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(page.querySelector(".empty p")?.textContent ?? "Reload the page.");
  if (turn !== latest) return;
  const focused = document.activeElement?.id;
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (!fresh) continue;
    const scrolled = region.scrollTop;
    region.replaceWith(fresh);
    fresh.scrollTop = scrolled;
    htmx.process(fresh);
  }
  document.title = page.title;
  if (focused && document.activeElement === document.body) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("refreshed"));
}

// A page that waits for a worker keeps itself current, unless somebody is in the middle of something.
setInterval(() => {
  const busy = document.hidden || document.querySelector("dialog[open], .menu[open]");
  if (!busy) refresh(location.href, "[data-refresh-soon]").catch(() => {});
}, 3000);
