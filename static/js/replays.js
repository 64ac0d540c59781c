// Tells the archive when somebody goes back to hear a passage again. It sends the passage's times, and nothing else.

import { csrfHeader } from "./api.js";

const SHORTEST = 1.5; // seconds; less is somebody looking for a place
const LONGEST = 20; // seconds; whoever listens on after that is no longer replaying

/** `storyStart` gives the start of the story in view, since to play that again singles nothing out. */
export function countReplays(player, recording, storyStart) {
  const { video } = player;
  let heard = null; // where the playing had come to, unless it was a skim's
  let replay = null;

  const wasPlayed = (time) =>
    Array.from({ length: video.played.length }, (_, n) => video.played.start(n) <= time && time < video.played.end(n)).includes(true);

  function finish() {
    const [start, end] = replay ? [replay.start, replay.reached] : [0, 0];
    replay = null;
    if (end - start < SHORTEST) return;
    const headers = { ...csrfHeader, "Content-Type": "application/json" };
    const body = JSON.stringify({ recording_id: recording, start, end });
    fetch("/api/replays", { method: "POST", headers, body, keepalive: true }).catch(() => {});
  }

  video.addEventListener("seeking", () => {
    const start = video.currentTime;
    finish();
    const isAgain = !player.pieces && heard !== null && wasPlayed(start) && Math.abs(start - storyStart()) > 0.5;
    if (isAgain && start < heard) replay = { start, reached: start, end: Math.min(heard, start + LONGEST) };
  });
  player.addEventListener("tick", () => {
    if (video.seeking || (video.paused && !player.pieces)) return;
    heard = player.pieces ? null : video.currentTime;
    if (!replay || heard === null) return;
    replay.reached = Math.min(heard, replay.end);
    if (heard >= replay.end) finish();
  });
  addEventListener("pagehide", finish);
}
