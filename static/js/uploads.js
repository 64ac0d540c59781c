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

// Returns what sends the file in its turn. Each of its functions resolves when its work has ended in any way.
function prepare(file, batch) {
  const row = document.getElementById("upload").content.firstElementChild.cloneNode(true);
  const [bar, state, cancel] = ["progress", ".state", "button"].map((part) => row.querySelector(part));
  const request = new XMLHttpRequest();
  const language = zone.querySelector("select").value;
  const query = new URLSearchParams({ name: file.path ?? file.name, language, batch });
  let onEnd = () => {};
  let isOver = false;
  let isTried = false;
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
    if (isTried && (request.status >= 300 || JSON.parse(request.responseText).described !== null)) {
      bar.value = 0;
      state.textContent = "Waiting";
      return onEnd();
    }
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
  const send = () =>
    new Promise((resolve) => {
      onEnd = resolve;
      if (isOver) return resolve();
      waiting.push(start);
      sendNext();
    });
  return {
    file,
    isOver: () => isOver,
    // Only the server can tell a transcript from a manifest. Ahead of the rest of its batch, a manifest changes nothing.
    async tryAsTranscript() {
      isTried = true;
      await send();
      isTried = false;
    },
    send,
    sendAlone() {
      if (SPREADSHEET.test(file.name)) return applySpreadsheet(file).then(finish, (error) => finish(error.message, true));
      query.delete("batch");
      return send();
    },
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

// Transcripts are small and go before their media, which may then need no recognition. A manifest describes what was
// sent with it, so it goes last. Dropped alone, it is a catalogue of the whole archive.
onFiles(zone, async (chosen) => {
  const names = new Set(chosen.map((file) => file.name));
  const batch = newBatch();
  const uploads = chosen.filter((file) => !isByProduct(file, names)).map((file) => prepare(file, batch));
  const tables = uploads.filter(({ file }) => SPREADSHEET.test(file.name) || /\.json$/i.test(file.name));
  const others = uploads.filter((upload) => !tables.includes(upload)).sort((a, b) => a.file.size - b.file.size);
  const doubtful = tables.filter(({ file }) => /\.(json|[ct]sv)$/i.test(file.name.replace(/\.info\.json$/i, "")));
  await Promise.all(doubtful.map((upload) => upload.tryAsTranscript()));
  await Promise.all(others.map((upload) => upload.send()));
  const manifests = tables.filter((upload) => !upload.isOver());
  for (const manifest of manifests) await (manifests.length < uploads.length ? manifest.send() : manifest.sendAlone());
});

addEventListener("beforeunload", (event) => sending && event.preventDefault());
