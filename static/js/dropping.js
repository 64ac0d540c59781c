// Files chosen in a drop zone, or dropped anywhere on its page.

// A DVD's menus and a card's icons, proxies and indexes are no programmes.
const ACCESSORY = /\/((VIDEO_TS|VTS_\d\d_0)\.(VOB|IFO|BUP)|CONTENTS\/(CLIP|ICON|PROXY)|LASTCLIP\.TXT|msm\w+\.(mdb|pmr))$/i;

export function onFiles(zone, take) {
  const leftOut = (zone.dataset.systemNames ?? "").split("/");
  const isWanted = ({ name }) => !/^(\.|~\$)/.test(name) && !leftOut.includes(name.toLowerCase());
  const chooser = zone.querySelector("input[type=file]");
  chooser.addEventListener("change", () => {
    take([...chooser.files]);
    chooser.value = "";
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const entries = items.map((item) => item.webkitGetAsEntry());
    const found = entries.map((entry, index) => (entry ? filesIn(entry, isWanted) : items[index].getAsFile()));
    take((await Promise.all(found)).flat());
  });
}

async function filesIn(entry, isWanted) {
  if (!isWanted(entry) || ACCESSORY.test(entry.fullPath)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map((each) => filesIn(each, isWanted)))).flat());
  }
}
