// The player. It plays one recording, or a list of pieces ({ src, start, end }) one after another.

import { shortcuts } from "./keys.js";

const RETRY = 4000; // milliseconds between tries, while a playable copy is being made

function clock(seconds) {
  const label = new Date(Math.max(0, seconds) * 1000).toISOString().slice(14, 19);
  return seconds < 3600 ? label.replace(/^0/, "") : `${Math.floor(seconds / 3600)}:${label}`;
}

const lengthOf = (pieces) => pieces.reduce((sum, piece) => sum + piece.end - piece.start, 0);

/** Sends "tick" as time passes, "piece" when a piece begins, and "whole" when it stops playing pieces. */
export class Player extends EventTarget {
  stretch = { start: 0, end: 1 }; // what the scrubber spans, while there are no pieces
  pieces = null;
  place = 0;

  constructor(root) {
    super();
    this.root = root;
    this.video = root.querySelector("video");
    this.scrubber = root.querySelector(".scrubber");
    this.speed = root.querySelector(".speed");
    this.#followVideo();
    this.#takeOrders();
  }

  get time() {
    return this.video.currentTime;
  }

  /** A browser may refuse to start by itself. Then the play button stays. */
  play() {
    this.video.play().catch(() => {});
  }

  toggle() {
    if (!this.video.paused) return this.video.pause();
    if (this.pieces && this.time >= this.pieces[this.place].end - 0.05) this.playPiece(0);
    this.play();
  }

  seek(time) {
    if (this.pieces) this.playPieces(null);
    this.video.currentTime = Math.max(0, time);
    this.tick();
  }

  playPieces(pieces) {
    this.pieces = pieces;
    if (pieces) this.playPiece(0);
    else this.dispatchEvent(new Event("whole"));
  }

  playPiece(place, offset = 0) {
    const { src, start } = this.pieces[(this.place = place)];
    if (src && src !== this.video.getAttribute("src")) {
      const playing = !this.video.paused;
      this.video.src = src;
      if (playing) this.play();
    }
    this.video.currentTime = start + offset;
    this.dispatchEvent(new Event("piece"));
    this.tick();
  }

  announce(text) {
    Object.assign(this.root.querySelector("#now-playing"), { textContent: text, hidden: !text });
  }

  /** How far it has come, and of how much. */
  get progress() {
    if (!this.pieces) return [this.time - this.stretch.start, this.stretch.end - this.stretch.start];
    const done = lengthOf(this.pieces.slice(0, this.place)) + this.time - this.pieces[this.place].start;
    return [done, lengthOf(this.pieces)];
  }

  goTo(done) {
    if (!this.pieces) return this.seek(this.stretch.start + done);
    let place = 0;
    while (place + 1 < this.pieces.length && lengthOf(this.pieces.slice(0, place + 1)) <= done) place += 1;
    this.playPiece(place, Math.max(0, done - lengthOf(this.pieces.slice(0, place))));
  }

  tick() {
    const { video, pieces, place } = this;
    if (pieces && video.readyState && !video.seeking && (this.time >= pieces[place].end || video.ended)) {
      if (place + 1 < pieces.length) {
        const onward = !video.paused || video.ended;
        this.playPiece(place + 1);
        return onward && this.play();
      }
      video.pause();
    }
    const [done, total] = this.progress;
    const [at, end] = pieces ? [done, total] : [this.time, this.stretch.end];
    // Past the end of its stretch, it has yet to be told the next one.
    const label = Math.floor(at) > end ? clock(at) : `${clock(at)} / ${clock(end)}`;
    this.scrubber.value = done / total || 0;
    this.scrubber.ariaValueText = this.root.querySelector(".position").textContent = label;
    this.scrubber.style.setProperty("--share", this.scrubber.value);
    this.dispatchEvent(new Event("tick"));
  }

  #button(name) {
    return this.root.querySelector(`[data-do=${name}]`);
  }

  #followVideo() {
    const { video, root } = this;
    const showIcon = (name, icon) => this.#button(name).querySelector("use").setAttribute("href", `#i-${icon}`);
    let frame;
    // "timeupdate" comes four times a second, which is too seldom to end a piece on its word.
    const everyFrame = () => {
      this.tick();
      cancelAnimationFrame(frame);
      if (!video.paused) frame = requestAnimationFrame(everyFrame);
    };
    for (const type of ["play", "pause"]) {
      video.addEventListener(type, () => {
        root.classList.add("started");
        this.#button("play").ariaLabel = video.paused ? "Play" : "Pause";
        showIcon("play", video.paused ? "play" : "pause");
        everyFrame();
      });
    }
    video.addEventListener("timeupdate", () => this.tick());
    video.addEventListener("volumechange", () => {
      this.#button("mute").ariaPressed = String(video.muted);
      showIcon("mute", video.muted ? "muted" : "sound");
    });
    const trouble = root.querySelector(".trouble");
    const showTrouble = () => {
      trouble.hidden = !video.error;
      if (video.error && "retry" in trouble.dataset) setTimeout(() => video.load(), RETRY);
    };
    video.addEventListener("error", showTrouble);
    video.addEventListener("loadedmetadata", showTrouble);
    showTrouble();
  }

  #takeOrders() {
    const { video, root, speed } = this;
    const mute = () => (video.muted = !video.muted);
    const fullscreen = () => {
      if (document.fullscreenElement) document.exitFullscreen();
      else if (root.requestFullscreen) root.requestFullscreen();
      else video.webkitEnterFullscreen(); // an iPhone
    };
    const setSpeed = (step = 0) => {
      speed.selectedIndex = Math.min(speed.length - 1, Math.max(0, speed.selectedIndex + step));
      video.playbackRate = video.defaultPlaybackRate = Number(speed.value);
    };
    const skip = (seconds) => () => this.goTo(this.progress[0] + seconds);
    const toggle = () => this.toggle();
    video.addEventListener("click", toggle);
    root.querySelector(".big-play").addEventListener("click", toggle);
    this.#button("play").addEventListener("click", toggle);
    this.#button("mute").addEventListener("click", mute);
    this.#button("fullscreen").addEventListener("click", fullscreen);
    speed.addEventListener("change", () => setSpeed());
    // The very end belongs to the next story, which would move the scrubber from under the pointer.
    this.scrubber.addEventListener("input", () => this.goTo(Math.min(0.998, this.scrubber.value) * this.progress[1]));
    shortcuts({
      " ": toggle,
      k: toggle,
      j: skip(-10),
      l: skip(10),
      ArrowLeft: skip(-5),
      ArrowRight: skip(5),
      m: mute,
      f: fullscreen,
      "<": () => setSpeed(-1),
      ">": () => setSpeed(1),
    });
  }
}
