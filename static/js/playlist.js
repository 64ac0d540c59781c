// Plays the rows of a skim, a collection or an event one after another.

import { Player } from "./player.js";

function piecesOnPage() {
  return [...document.querySelectorAll("[data-media]")].flatMap((row) =>
    row.dataset.spans
      .trim()
      .split(" ")
      .map((span) => span.split("-").map(Number))
      .map(([start, end]) => ({ src: row.dataset.media, start, end, row })),
  );
}

function start(player) {
  const load = () => {
    const pieces = piecesOnPage();
    player.video.pause();
    player.root.hidden = !pieces.length;
    player.playPieces(pieces.length ? pieces : null);
  };
  player.addEventListener("piece", () => {
    const { row } = player.pieces[player.place];
    document.querySelector("[data-media][aria-current]")?.removeAttribute("aria-current");
    row.ariaCurrent = "true";
    player.announce(row.dataset.title);
  });
  document.addEventListener("click", ({ target }) => {
    const row = target.closest("[data-play]")?.closest("li");
    if (!row) return;
    player.playPiece(player.pieces.findIndex((piece) => piece.row === row));
    player.play();
  });
  player.video.addEventListener("loadedmetadata", () => {
    player.root.querySelector(".sound-only").hidden = player.video.videoWidth > 0;
  });
  document.addEventListener("refreshed", load);
  document.addEventListener("htmx:afterSettle", ({ target }) => target.querySelector("[data-media]") && load());
  load();
  if (document.querySelector("[data-autoplay]")) player.play();
}

const root = document.getElementById("player");
if (root) start(new Player(root));
