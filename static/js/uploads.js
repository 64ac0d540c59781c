// Sends files a few at a time, each with its progress. Only XMLHttpRequest reports that.

import { UNREACHABLE, csrfHeader, reason } from "./api.js";
import { onFiles } from "./dropping.js";
import { applySpreadsheet } from "./spreadsheet.js";

const AT_ONCE = 3;
const zone = document.getElementById("dropzone");
const waiting = [];
let sending = 0;

function enqueue(file) {
  const row = document.getElementById("upload").content.firstElementChild.cloneNode(true);
  const [bar, state, cancel] = ["progress", ".state", "button"].map((part) => row.querySelector(part));
  const request = new XMLHttpRequest();
  const query = new URLSearchParams({ name: file.name, language: zone.querySelector("select").value });
  row.querySelector(".name").textContent = file.name;
  document.getElementById("uploads").append(row);

  const finish = (text, failed) => {
    state.textContent = text;
    state.className = failed ? "state error" : "state muted";
    bar.remove();
    cancel.remove();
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
    if (request.status >= 300) return finish(reason(request.responseText), true);
    const { known, name } = JSON.parse(request.responseText);
    finish(known ? `The archive already has this, as ${name}.` : "Sent. The work on it is shown below.");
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
  else if (/\.(xlsx?|ods|numbers)$/i.test(file.name)) finish("Save the catalogue as CSV, and send that.", true);
  else if (/\.[ct]sv$/i.test(file.name)) applySpreadsheet(file).then(finish, (error) => finish(error.message, true));
  else waiting.push(start);
}

function sendNext() {
  for (; sending < AT_ONCE && waiting.length; sending += 1) waiting.shift()();
}

onFiles(zone, (files) => {
  files.forEach(enqueue);
  sendNext();
});

addEventListener("beforeunload", (event) => sending && event.preventDefault());
