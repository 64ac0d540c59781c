// Subtitles, fetched a part at a time so that a long programme costs no more than a clip.

import { complain, toast } from "./api.js";

/** Returns a function that brings them up to date. `part` gives the stretch that is on the page. */
export function subtitlesFor(player, recording, part) {
  const choice = document.getElementById("subtitles");
  const label = document.getElementById("subtitle-label");
  let turn = 0;

  async function load() {
    const mine = ++turn;
    const old = player.video.querySelector("track");
    if (old) {
      old.track.mode = "disabled";
      URL.revokeObjectURL(old.src);
      old.remove();
    }
    // All but verbatim subtitles say on the picture what they are.
    const name = choice.selectedOptions[0].textContent;
    Object.assign(label, { textContent: `${name}: loading…`, hidden: ["", "verbatim"].includes(choice.value) });
    if (!choice.value) return;
    const query = new URLSearchParams({ kind: choice.value, ...part() });
    const response = await fetch(`/r/${recording}/subtitles.vtt?${query}`, { headers: { "HX-Request": "true" } });
    const text = await response.text();
    if (mine !== turn) return;
    if (!response.ok) {
      choice.value = "";
      label.hidden = true;
      throw new Error(new DOMParser().parseFromString(text, "text/html").querySelector(".notice, .empty p").textContent);
    }
    const track = player.video.appendChild(document.createElement("track"));
    Object.assign(track, { kind: "captions", label: name, src: URL.createObjectURL(new Blob([text], { type: "text/vtt" })) });
    track.track.mode = "showing";
    label.textContent = `Subtitles: ${name}`;
    const notice = response.headers.get("Newsreel-Notice");
    if (notice) toast(decodeURIComponent(notice), { failed: true });
  }

  const update = () => load().catch(complain);
  choice.addEventListener("change", update);
  return update;
}
