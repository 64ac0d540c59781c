// The words of the transcript: which is being said, which a link points to, and which are selected.

const HANDS_OFF = 4000; // milliseconds for which the transcript stays where a reader has scrolled it
const MIN_LINES = 3; // of the transcript on the screen, for a word to be brought among them
let all = [];
let touchedAt = -Infinity;

export const pane = () => document.getElementById("words");
export const words = () => all;
export const startOf = (word) => Number(word.dataset.s);
export const endOf = (word) => Number(word.dataset.e);
export const wordAt = (time) => all.findLast((word) => startOf(word) <= time + 0.002);

export function readWords() {
  all = [...pane().querySelectorAll(".w")];
}

/** Keeps the transcript from following for a while, since somebody is reading or pointing there. */
export const handsOff = () => (touchedAt = performance.now());
export const followAgain = () => (touchedAt = -Infinity);

for (const type of ["wheel", "touchmove"]) addEventListener(type, handsOff, { passive: true });
addEventListener("pointerdown", ({ target }) => pane().contains(target) && handsOff());

/** The part of the window's height in which the transcript can be seen: on a phone, the player stays above it. */
function clearPart(box) {
  const player = document.getElementById("player")?.getBoundingClientRect();
  const covered = player && player.right > box.left && player.left < box.right ? player.bottom : 0;
  return { top: Math.max(box.top, covered, 0), bottom: Math.min(box.bottom, innerHeight) };
}

/**
 * Brings a word into view, by scrolling the transcript alone as far as that will do.
 * Only `insist` takes the page back up, since a reader may have left the transcript for what lies beneath it.
 */
export function reveal(word, { behavior = "instant", insist = false } = {}) {
  const box = pane();
  const place = word.getBoundingClientRect();
  if (getComputedStyle(box).overflowY === "visible") {
    if (place.bottom > innerHeight - 80 || place.top < 0) word.scrollIntoView({ block: "center" });
    return;
  }
  const frame = box.getBoundingClientRect();
  const clear = clearPart(frame);
  const margin = Math.min(2 * place.height, (clear.bottom - clear.top) / 4);
  if (place.top >= clear.top + margin / 2 && place.bottom <= clear.bottom - margin) return;
  const { top, bottom } = clear.bottom - clear.top > MIN_LINES * place.height ? clear : frame;
  const wanted = place.top - top - (bottom - top) / 3;
  const inside = Math.min(Math.max(wanted, -box.scrollTop), box.scrollHeight - box.clientHeight - box.scrollTop);
  box.scrollTo({ top: box.scrollTop + inside, behavior });
  const typing = document.activeElement.matches("input:not([type=range], [type=checkbox]), textarea");
  if (place.bottom - inside > innerHeight && !typing) {
    scrollBy({ top: box.parentElement.getBoundingClientRect().bottom - innerHeight, behavior });
  } else if (place.top - inside < clear.top && insist) {
    scrollBy({ top: frame.top - clear.top, behavior });
  }
}

/** Marks the word that is being said, and keeps it in view unless the transcript is to stay `still`. */
export function follow(time, still) {
  const word = wordAt(time);
  const before = pane().querySelector(".now");
  if (word === before) return;
  before?.classList.remove("now");
  word?.classList.add("now");
  if (word && !still && performance.now() - touchedAt > HANDS_OFF) reveal(word, { behavior: "smooth" });
}

export function markLinked(start, end) {
  for (const word of all) word.classList.toggle("linked", startOf(word) >= start && endOf(word) <= end);
}

export function selected() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return [];
  const range = selection.getRangeAt(0);
  // A word that the selection only touches at its edge is not in it.
  return all.filter((word) => {
    const text = word.firstChild;
    const before = range.endContainer === text && range.endOffset === 0;
    const after = range.startContainer === text && range.startOffset === text.length;
    return range.intersectsNode(text) && !before && !after;
  });
}

export function select(one, other) {
  const [first, last] = all.indexOf(one) <= all.indexOf(other) ? [one, other] : [other, one];
  getSelection().setBaseAndExtent(first.firstChild, 0, last.firstChild, last.firstChild.length);
}
