// The keyboard. The dialog "keys" in index.html lists it for the user.

import { correct } from "./answers.js";
import { byId } from "./dom.js";
import { toggleRecording } from "./recorder.js";
import { classOfKey, send, state } from "./server.js";

// Space that is down for longer than this is being held for a take, and not pressed.
const HELD_MILLISECONDS = 350;
let spaceWentDown = null;

const ACTIONS = {
  n: () => byId("new-name").focus(),
  u: () => byId("undo").click(),
  t: () => send("train"),
  s: () => byId("save").click(),
  "?": () => byId("show-keys").click(),
  escape: () => send("cancel"),
};

const isTyping = (event) => event.target.matches("input:not([type=radio])") || document.querySelector("dialog[open]");

// actionOf returns what a key does, or nothing if it is left to the browser.
function actionOf(event) {
  const key = event.key.toLowerCase();
  if (isTyping(event)) return key === "escape" && !event.target.closest("dialog") && (() => event.target.blur());
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && ACTIONS.u;
  if (event.altKey) return null;
  if (key === " " && !event.target.matches("summary")) {
    return () => {
      spaceWentDown = event.timeStamp;
      toggleRecording();
    };
  }
  const name = classOfKey(event);
  if (name === undefined) return Object.hasOwn(ACTIONS, key) && ACTIONS[key];
  return event.shiftKey ? () => correct(name) : () => send("choose", { class: name });
}

document.addEventListener("keydown", (event) => {
  const action = state && event.key && !event.defaultPrevented && actionOf(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});

document.addEventListener("keyup", (event) => {
  if (event.key !== " " || spaceWentDown === null) return;
  event.preventDefault(); // which would also press the button that has the focus
  if (state.choices.cutting === "key" && event.timeStamp - spaceWentDown > HELD_MILLISECONDS) send("stop");
  spaceWentDown = null;
});

byId("show-keys").onclick = () => byId("keys").showModal();
