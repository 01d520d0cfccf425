// The page's line to subtend, which holds all the state.

import { byId, sentence, showText } from "./dom.js";

export const BACKGROUND = "background";

// state is the latest that the server has sent. state.go describes it.
export let state = null;

const watchers = [];

// watch calls show with every new state.
export function watch(show) {
  watchers.push(show);
}

// run names the server's process. The numbers of answers hold only within one.
export const run = () => state.version.split("-")[0];

function accept(next) {
  const [nextRun, changes] = next.version.split("-");
  const isLate = state && nextRun === run() && Number(changes) < Number(state.version.split("-")[1]);
  if (isLate) return;
  if (next.problem && next.problem !== state?.problem) complain(next.problem);
  state = next;
  for (const show of watchers) show(state);
}

export async function get(path, options) {
  const response = await fetch(`api/${path}`, options);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export const refresh = async () => accept(await get("state"));

let lastCommand = Promise.resolve();

// send runs a command after the earlier ones, and resolves to whether it worked.
// The name may be a function, which then picks it from the state that those have left.
export function send(name, fields = {}) {
  lastCommand = lastCommand.then(async () => {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
    try {
      const next = await get(typeof name === "function" ? name() : name, request);
      if (!next.problem) complain("");
      accept(next);
      return true;
    } catch (error) {
      complain(error instanceof TypeError ? "subtend teach is not running, so nothing was done" : error.message);
      return false;
    }
  });
  return lastCommand;
}

function complain(text) {
  showText(byId("toast-text"), sentence(text));
  byId("toast").hidden = !text;
}

byId("dismiss").onclick = async () => {
  await send("dismiss");
  complain("");
};

// The colours of the classes stay apart for most colour-blind people, on a light or a dark ground.
const COLOURS = ["#56b4e9", "#f0a01e", "#2fc296", "#e58cbf", "#a796f5", "#ee7a4b", "#c9c53a", "#6fd0d8", "#c9a27e"];
const GREY = "#a3abbd";

export function colourOf(name) {
  const at = state?.classes.findIndex((c) => c.name === name) ?? -1;
  return at < 0 || name === BACKGROUND ? GREY : COLOURS[at % COLOURS.length];
}

// digitOf returns the key that stands for a class, or "" if there are too many.
export function digitOf(name) {
  const place = state.classes.findIndex((c) => c.name === name) + 1;
  if (name === BACKGROUND) return "0";
  return place <= 9 ? String(place) : "";
}

// classOfKey returns the class whose digit has been pressed, if any.
export function classOfKey(event) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  return state.classes.find((c) => digitOf(c.name) === digit)?.name;
}
