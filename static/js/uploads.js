// Sends files a few at a time, each with its progress. Only XMLHttpRequest reports that.

import { UNREACHABLE, csrfHeader, reason } from "./api.js";
import { onFiles } from "./dropping.js";
import { applySpreadsheet } from "./spreadsheet.js";

const AT_ONCE = 3;
const SPREADSHEET = /\.([ct]sv|xls[xm]?|ods)$/i;
const zone = document.getElementById("dropzone");
const waiting = [];
let sending = 0;

const newBatch = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// Returns a function that sends the file in its turn, and whose promise is kept when that has ended in any way.
function prepare(file, batch) {
  const row = document.getElementById("upload").content.firstElementChild.cloneNode(true);
  const [bar, state, cancel] = ["progress", ".state", "button"].map((part) => row.querySelector(part));
  const request = new XMLHttpRequest();
  const isCatalogue = !batch && SPREADSHEET.test(file.name);
  // Only the server can tell a transcript in TSV from a catalogue. In a batch of its own, a catalogue changes nothing.
  const isTried = isCatalogue && /\.tsv$/i.test(file.name);
  const language = zone.querySelector("select").value;
  const query = new URLSearchParams({ name: file.name, language, batch: isTried ? newBatch() : batch });
  let onEnd;
  const ended = new Promise((resolve) => (onEnd = resolve));
  let isOver = false;
  row.querySelector(".name").textContent = file.name;
  document.getElementById("uploads").append(row);

  const finish = (text, failed) => {
    state.textContent = text;
    state.className = failed ? "state error" : "state muted";
    bar.remove();
    cancel.remove();
    isOver = true;
    onEnd();
  };
  const catalogue = () => applySpreadsheet(file).then(finish, (error) => finish(error.message, true));
  const start = () => {
    request.open("POST", `/api/uploads?${query}`);
    Object.entries({ ...csrfHeader, "Content-Type": "application/octet-stream" }).forEach((header) => {
      request.setRequestHeader(...header);
    });
    request.send(file);
  };
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / (total || 1);
    state.textContent = `${Math.floor(100 * bar.value)}% sent`;
  };
  request.onload = () => {
    if (isTried && (request.status >= 300 || JSON.parse(request.responseText).described !== null)) return catalogue();
    if (request.status >= 300) return finish(reason(request.responseText), true);
    const { known, name, described, problems, notes } = JSON.parse(request.responseText);
    if (described !== null) {
      const summary = `It describes ${described} file${described === 1 ? "" : "s"}.`;
      finish([summary, ...notes, ...problems.slice(0, 20)].join(" "), problems.length > 0);
    } else finish(known ? `The archive already has this, as ${name}.` : "Sent. The work on it is shown below.");
    document.body.dispatchEvent(new Event("changed"));
  };
  request.onerror = () => finish(UNREACHABLE, true);
  request.onloadend = () => {
    sending -= 1;
    sendNext();
  };
  cancel.onclick = () => {
    if (waiting.includes(start)) waiting.splice(waiting.indexOf(start), 1);
    request.abort();
    finish("Cancelled.");
  };
  if (file.size > zone.dataset.limit) finish(`Uploads are limited to ${zone.dataset.limit / 1e9} GB.`, true);
  else if (/\.numbers$/i.test(file.name)) finish("Export the catalogue as Excel or CSV, and send that.", true);
  return () => {
    if (isCatalogue && !isTried && !isOver) catalogue();
    else if (!isOver) waiting.push(start);
    sendNext();
    return ended;
  };
}

function sendNext() {
  for (; sending < AT_ONCE && waiting.length; sending += 1) waiting.shift()();
}

// A downloader leaves these beside what it has fetched.
function isByProduct({ name }, names) {
  const stem = name.replace(/(\.\d+)?\.(jpe?g|png|webp)$/i, "");
  if (stem !== name) return names.has(`${stem}.info.json`);
  return /\.(description|annotations\.xml|live_chat\.json)$/i.test(name);
}

// A manifest describes what was sent with it, so it goes last. Dropped alone, it is a catalogue of the whole archive.
onFiles(zone, async (chosen) => {
  const names = new Set(chosen.map((file) => file.name));
  const files = chosen.filter((file) => !isByProduct(file, names));
  const isTable = (file) => SPREADSHEET.test(file.name) || /\.json$/i.test(file.name);
  const batch = files.every(isTable) ? "" : newBatch();
  const mayBeTranscript = (file) => /\.(json|tsv)$/i.test(file.name.replace(/\.info\.json$/i, ""));
  const turnOf = (file) => (mayBeTranscript(file) ? 1 : isTable(file) ? 2 : 0);
  const rounds = [0, 1, 2].map((turn) => files.filter((file) => turnOf(file) === turn));
  for (const round of rounds.map((some) => some.map((file) => prepare(file, batch)))) {
    await Promise.all(round.map((send) => send()));
  }
});

addEventListener("beforeunload", (event) => sending && event.preventDefault());
