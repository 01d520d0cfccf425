// The dialogs in which a take or a class is changed. Esc leaves either as it was.

import { byId, count, element, sentence, setText } from "./dom.js";
import { drawPicture, surface } from "./draw.js";
import { get, send, state } from "./server.js";

// ask opens a dialog, and runs the action that its pressed button names.
function ask(dialog, actions) {
  dialog.querySelector("form").onsubmit = (event) => actions[event.submitter.value]();
  dialog.showModal();
}

export async function editTake(number) {
  const owner = state.classes.find((c) => c.takes.some((take) => take.number === number));
  const take = owner.takes.find((other) => other.number === number);
  setText(byId("take-title"), `Take ${number}`);
  setText(byId("take-facts"), "");
  const options = state.classes.map(({ name }) => element("option", { value: name, text: name }));
  byId("take-class").replaceChildren(...options);
  byId("take-class").value = owner.name;
  byId("take-person").value = take.person;
  ask(byId("take"), {
    keep: () => send("relabel", { number, class: byId("take-class").value, person: byId("take-person").value }),
    delete: () => send("delete", { number }),
  });
  const canvas = surface(byId("take-picture"));
  try {
    const picture = await get(`takes/${number}`);
    drawPicture(canvas, picture, { isLabelled: true });
    const length = picture.seconds > 0 && `It lasts ${picture.seconds.toFixed(2)} s.`;
    const mistake = take.taken_for && `When held out, it was taken for “${take.taken_for}”.`;
    setText(byId("take-facts"), [length, mistake].filter(Boolean).join(" "));
  } catch (error) {
    setText(byId("take-facts"), sentence(`it cannot be read: ${error.message}`));
  }
}

export function editClass(name) {
  const { takes, is_fixed: isFixed } = state.classes.find((c) => c.name === name);
  Object.assign(byId("class-name"), { value: name, disabled: isFixed });
  setText(byId("class-delete"), `Delete ${isFixed ? "" : "it and "}its ${count(takes.length, "take")}`);
  ask(byId("class"), {
    keep: () => isFixed || send("rename-class", { class: name, name: byId("class-name").value }),
    delete: () => send("delete-class", { class: name }),
  });
}
