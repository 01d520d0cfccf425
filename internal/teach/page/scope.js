// The live signal, and what is said when there is none.

import { byId, sentence, setText } from "./dom.js";
import { drawPicture, label, surface } from "./draw.js";
import { colourOf } from "./server.js";

const TAB_HEIGHT = 20; // of a mark

const NO_DATA = {
  waiting: ["No data yet", "Give teach your sensor's serial port, or pipe its feed in. With no sensor, try"],
  silent: ["No data are coming", "Check the sensor and its cable. This page carries on as soon as they come."],
  ended: ["The feed has ended", "You can still train and save. To record more, start subtend teach again."],
  failed: ["The feed cannot be read", ""],
};

// A line's scale shrinks by this much at each drawing, so that noise does not fill its band after a gesture.
const SHRINK = 0.998;
const spans = [];

function spanOf(span, line) {
  spans[line] = Math.max(span, (spans[line] ?? 0) * SHRINK);
  return spans[line];
}

export function showFeed({ state, summary, note }) {
  const [title, advice] = NO_DATA[state] ?? [];
  byId("feed").dataset.state = state;
  setText(byId("feed-text"), [title ?? "Live", summary, !title && note].filter(Boolean).join(" · "));
  byId("no-data").hidden = !title;
  byId("no-data-example").hidden = state !== "waiting";
  setText(byId("no-data-title"), title ?? "");
  setText(byId("no-data-text"), [sentence(note), advice].filter(Boolean).join(" "));
}

export function showSignal({ picture, marks = [], seconds }) {
  byId("now").hidden = !picture?.now;
  const trace = surface(byId("trace"));
  if (!picture) return;
  drawPicture(trace, picture, { isLabelled: true, spanOf, top: TAB_HEIGHT });
  for (const mark of marks) drawMark(trace, mark);
  trace.pen.textAlign = "right";
  label(trace.pen, `last ${Number(seconds.toPrecision(2))} s`, trace.width - 10, trace.height - 10);
  if (picture.now) drawPicture(surface(byId("now")), picture.now, { isLabelled: true });
}

function drawMark({ pen, width, height }, mark) {
  const [left, across] = [mark.from * width, (mark.to - mark.from) * width];
  pen.save();
  pen.beginPath();
  pen.rect(left, 0, across - 1, height);
  pen.clip();
  pen.fillStyle = colourOf(mark.class);
  pen.fillRect(left, 0, across, TAB_HEIGHT);
  pen.globalAlpha = 0.14;
  pen.fillRect(left, 0, across, height);
  Object.assign(pen, { globalAlpha: 1, fillStyle: "#141234", font: "600 12px system-ui, sans-serif" });
  pen.fillText(mark.text, Math.max(left, 0) + 6, 14);
  pen.restore();
}
