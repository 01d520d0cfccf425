// A tile is a button with the picture of a take or an answer.

import { fromTemplate } from "./dom.js";
import { drawPicture, surface } from "./draw.js";
import { get } from "./server.js";

// A picture is fetched only when its tile comes into sight.
const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) fill(target);
  }
});

async function fill(canvas) {
  try {
    const picture = await get(canvas.dataset.path);
    sight.unobserve(canvas);
    drawPicture(surface(canvas), picture);
  } catch {
    // The tile stays blank. Opening the take says why.
  }
}

export function newTile(path, onClick) {
  const tile = fromTemplate("take-tile");
  const canvas = tile.querySelector("canvas");
  canvas.dataset.path = path;
  sight.observe(canvas);
  tile.querySelector("button").onclick = onClick;
  return tile;
}
