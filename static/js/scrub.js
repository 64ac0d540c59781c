// Moving the pointer across a story's picture runs through its keyframes.

document.addEventListener("pointerover", ({ target, pointerType }) => {
  const picture = target.closest("[data-scrub]");
  if (!picture || pointerType === "touch" || picture.dataset.scrubbing) return;
  const image = picture.querySelector("img");
  const still = image.src;
  const frames = picture.dataset.scrub.split(" ").map((at) => new URL(`${at}.jpg`, still).href);
  if (frames.length < 2) return;
  picture.dataset.scrubbing = "yes";
  for (const frame of frames) new Image().src = frame;

  const hovering = new AbortController();
  const show = ({ clientX }) => {
    const box = picture.getBoundingClientRect();
    const share = Math.min(0.999, Math.max(0, (clientX - box.left) / box.width));
    image.src = frames[Math.floor(share * frames.length)];
    picture.style.setProperty("--scrubbed", share);
  };
  const restore = () => {
    image.src = still;
    picture.style.removeProperty("--scrubbed");
    delete picture.dataset.scrubbing;
    hovering.abort();
  };
  picture.addEventListener("pointermove", show, { signal: hovering.signal });
  picture.addEventListener("pointerleave", restore, { signal: hovering.signal });
});
