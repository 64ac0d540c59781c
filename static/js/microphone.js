// A spoken query: records until the speaker falls silent, and searches for what was heard.

import { call } from "./api.js";

const SILENCE = 1100; // milliseconds that end a query
const PATIENCE = 8000; // for the first word
const LONGEST = 30000;
const SHORTEST = 200; // anything briefer is the click of the button
const STEP = 50;
const FAINTEST = 0.01; // of full scale; anything less is the room
const REFUSALS = {
  NotAllowedError: "The browser has blocked the microphone. Allow it for this site, beside the address bar.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone is in use by another program, or the system has blocked it.",
};

const button = document.getElementById("microphone");
const box = document.getElementById("q");
const status = document.getElementById("listening");
let recorder = null;

/** Stops the recorder once there has been speech and then quiet, judged against the loudest sound so far. */
function stopAtSilence(stream) {
  const context = new AudioContext();
  const meter = context.createAnalyser();
  context.createMediaStreamSource(stream).connect(meter);
  const samples = new Float32Array(meter.fftSize);
  const began = performance.now();
  let [loudest, loudFor, lastSpoken] = [0, 0, 0];
  const timer = setInterval(() => {
    meter.getFloatTimeDomainData(samples);
    const level = Math.hypot(...samples) / Math.sqrt(samples.length);
    const now = performance.now() - began;
    loudest = Math.max(loudest, level);
    const loud = level > Math.max(FAINTEST, loudest / 8);
    if (loud) loudFor += STEP;
    if (loud && loudFor >= SHORTEST) lastSpoken = now;
    button.style.setProperty("--level", Math.min(1, level * 8));
    if (now > LONGEST || now > (lastSpoken ? lastSpoken + SILENCE : PATIENCE)) recorder.stop();
  }, STEP);
  recorder.addEventListener("stop", () => {
    clearInterval(timer);
    context.close();
  });
}

async function record() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the microphone only over HTTPS or on localhost, and this page is on neither.");
  }
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(REFUSALS[error.name] ?? `The microphone cannot be used: ${error.message}.`);
  });
  recorder = new MediaRecorder(stream);
  const recorded = new Promise((resolve) => recorder.addEventListener("dataavailable", ({ data }) => resolve(data)));
  recorder.start();
  stopAtSilence(stream);
  button.ariaPressed = "true";
  status.textContent = "Listening. Speak, then fall silent.";
  const sound = await recorded;
  stream.getTracks().forEach((track) => track.stop());
  button.ariaPressed = "false";
  return sound;
}

async function searchBySpeech() {
  const sound = await record();
  status.textContent = "Working out what you said…";
  const { text } = sound.size ? await call("POST", "/api/query/speech", sound) : {};
  if (!text) throw new Error("Nothing heard. Try again, a little nearer the microphone.");
  box.value = text.replace(/[.。]$/, "");
  status.textContent = "";
  location.assign(`${box.form.action}?${new URLSearchParams([...new FormData(box.form), ["heard", box.value]])}`);
}

let busy = false;
button.addEventListener("click", async () => {
  if (busy) return recorder?.stop();
  busy = true;
  document.querySelector("video")?.pause();
  await searchBySpeech().catch((error) => (status.textContent = error.message));
  busy = false;
});

for (const type of ["pointerdown", "keydown"]) {
  document.addEventListener(type, () => busy || status.replaceChildren());
}

if (document.getElementById("heard")) {
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}
