// The controls that start and stop recording.

import { byId, count, element, setText } from "./dom.js";
import { BACKGROUND, send, state, watch } from "./server.js";

export const toggleRecording = () => send(() => (state.recording ? "stop" : "record"));

function hint({ choices, recording, recorded, is_simulated: isSimulated }) {
  const name = `“${choices.class}”`;
  const soFar = `${count(recorded, "take")} so far.`;
  if (isSimulated && !choices.class) return "The simulated person can wave, pinch, swipe and click. Name one below.";
  if (isSimulated && recording) return `The simulated person is performing ${name}. ${soFar}`;
  if (!choices.class) return "Start by naming a gesture or a pose below. You will need two or more.";
  if (recording === "key") return `Recording one take of ${name}. Space ends it, and Esc drops it.`;
  if (choices.cutting === "key") return "Hold Space for the length of a take, or press it at the start and at the end.";
  if (choices.class === BACKGROUND) {
    return recording ? `Rest, fidget and move as you do every day. ${soFar}`
      : "Record rest and everyday movement, so that the model learns to keep quiet about them.";
  }
  if (choices.cutting === "pose") {
    return recording ? `Take up ${name}, and hold it. ${soFar}`
      : "A held pose is cut into takes of about a second. Record each pose at least twice.";
  }
  return recording ? `Perform ${name} again and again, with a second's rest between. ${soFar}`
    : `Press Record, and perform ${name} about ten times. Each movement becomes a take.`;
}

watch(({ choices, recording, people = [], folder }) => {
  document.body.classList.toggle("is-recording", Boolean(recording));
  byId("record").disabled = !choices.class;
  setText(byId("record-text"), recording ? "Stop" : "Record");
  setText(byId("hint"), hint(state));
  setText(byId("folder"), folder);
  for (const radio of byId("cutting").elements) radio.checked = radio.value === choices.cutting;
  if (document.activeElement !== byId("person")) byId("person").value = choices.person;
  byId("people").replaceChildren(...people.map((value) => element("option", { value })));
});

byId("record").onclick = toggleRecording;
byId("cutting").onchange = (event) => send("choose", { cutting: event.target.value });
byId("person").onchange = (event) => send("choose", { person: event.target.value });
byId("person").onkeydown = (event) => {
  if (event.key === "Enter") event.target.blur();
};
