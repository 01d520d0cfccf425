// Draws the server's pictures, which draw.go describes, on a canvas.

import { element } from "./dom.js";

const LINE_COLOURS = ["#7cc7ff", "#ffd166", "#6fe3b4", "#ff9ec7", "#c0b2ff", "#ffa877"];
const LABEL_COLOUR = "#d5d8f0";

// HEAT runs from dark blue through green to yellow, growing lighter all the way.
const STOPS = [[20, 18, 52], [48, 78, 138], [34, 144, 140], [110, 200, 98], [252, 234, 70]];
const HEAT = Array.from({ length: 256 }, (_, shade) => {
  const place = (shade / 256) * (STOPS.length - 1);
  const [from, to] = STOPS.slice(Math.floor(place));
  return [...from.map((value, i) => value + (to[i] - value) * (place % 1)), 255];
});

// surface clears a canvas, and returns its pen with its size in the page's pixels.
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  return { pen, width, height };
}

// drawPicture draws on a surface. spanOf may widen the span of values that a line's band stands for,
// and top keeps the lines below so many pixels.
export function drawPicture({ pen, width, height }, picture, options = {}) {
  const { isLabelled, spanOf = (span) => span, top = 0 } = options;
  const box = { pen, left: width * (1 - picture.fills), width: width * picture.fills, height };
  if (picture.map) drawMap(box, picture.map);
  if (picture.dots) drawDots(box, picture.dots, isLabelled ? 2 : 0.8);
  const lines = picture.lines ?? [];
  const band = (height - top) / lines.length;
  lines.forEach((line, i) => {
    pen.strokeStyle = LINE_COLOURS[i % LINE_COLOURS.length];
    pen.lineWidth = isLabelled ? 1.4 : 1;
    drawLine({ ...box, top: top + i * band, height: band }, line.values, (span) => spanOf(span, i));
    if (isLabelled) label(pen, line.name || String(i + 1), 10, top + (i + 0.5) * band + 4);
  });
  if (isLabelled && picture.title) label(pen, picture.title, 10, height - 10);
}

export function label(pen, text, x, y) {
  Object.assign(pen, { fillStyle: LABEL_COLOUR, strokeStyle: "#141234", lineWidth: 4, lineJoin: "round" });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function drawMap({ pen, left, width, height }, { rows, cols, shades }) {
  const bytes = atob(shades);
  const image = new ImageData(cols, rows);
  for (let i = 0; i < bytes.length; i++) {
    const rowFromTop = rows - 1 - Math.floor(i / cols);
    image.data.set(HEAT[bytes.charCodeAt(i)], 4 * (rowFromTop * cols + (i % cols)));
  }
  const pixels = element("canvas", { width: cols, height: rows });
  pixels.getContext("2d").putImageData(image, 0, 0);
  pen.drawImage(pixels, left, 0, width, height);
}

function drawDots({ pen, left, width, height }, dots, radius) {
  pen.fillStyle = "#6fe3b4b0";
  for (const [across, up] of dots) {
    pen.beginPath();
    pen.arc(left + across * width, (0.95 - 0.9 * up) * height, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

function drawLine({ pen, left, top, width, height }, values, spanOf) {
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  const middle = (least + greatest) / 2;
  const span = spanOf(greatest - least) || 1;
  pen.beginPath();
  values.forEach((value, i) => {
    pen.lineTo(left + (i / (values.length - 1)) * width, top + height * (0.5 - (0.88 * (value - middle)) / span));
  });
  pen.stroke();
}
