// Search by an image that is chosen, dropped or pasted.

import { call, complain, toast } from "./api.js";
import { onFiles } from "./dropping.js";

const PREVIEW_HEIGHT = 240;
const sought = document.getElementById("sought");

/** The server keeps no image, so the tab remembers a small copy to show beside its results. */
async function remember(file, page) {
  const image = await createImageBitmap(file, { resizeHeight: PREVIEW_HEIGHT, resizeQuality: "high" });
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d").drawImage(image, 0, 0);
  sessionStorage.setItem(page, canvas.toDataURL("image/jpeg"));
}

async function search([file]) {
  if (!file) return;
  toast("Looking for that picture…");
  const { page } = await call("POST", "/api/query/picture", file);
  await remember(file, page).catch(() => {}); // the server reads formats that browsers do not
  location.assign(page);
}

onFiles(document.getElementById("picture-drop"), (files) => search(files).catch(complain));
document.addEventListener("paste", (event) => search(event.clipboardData.files).catch(complain));

const preview = sessionStorage.getItem(location.pathname + location.search);
if (preview) Object.assign(sought, { src: preview, hidden: false });
