// The words of the transcript: which is being said, which a link points to, and which are selected.

const HANDS_OFF = 4000; // milliseconds for which the transcript stays where a reader has scrolled it
let all = [];
let scrolledAt = -Infinity;

export const pane = () => document.getElementById("words");
export const words = () => all;
export const startOf = (word) => Number(word.dataset.s);
export const endOf = (word) => Number(word.dataset.e);
export const wordAt = (time) => all.findLast((word) => startOf(word) <= time + 0.002);

export function readWords() {
  all = [...pane().querySelectorAll(".w")];
  for (const type of ["wheel", "touchmove", "pointerdown"]) {
    pane().addEventListener(type, () => (scrolledAt = performance.now()), { passive: true });
  }
}

/** Scrolls the transcript alone where it has its own scrollbar, so that the player stays in view. */
export function reveal(word, behavior = "instant") {
  const box = pane();
  if (getComputedStyle(box).overflowY === "visible") {
    if (word.getBoundingClientRect().bottom > innerHeight - 80 || word.getBoundingClientRect().top < 0) {
      word.scrollIntoView({ block: "center" });
    }
  } else if (word.offsetTop < box.scrollTop + 20 || word.offsetTop > box.scrollTop + box.clientHeight - 70) {
    box.scrollTo({ top: word.offsetTop - box.clientHeight / 3, behavior });
  }
}

export function follow(time) {
  const word = wordAt(time);
  const before = pane().querySelector(".now");
  if (word === before) return;
  before?.classList.remove("now");
  word?.classList.add("now");
  if (word && performance.now() - scrolledAt > HANDS_OFF && !selected().length) reveal(word, "smooth");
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
