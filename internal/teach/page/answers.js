// The model's live answers, and their correction.

import { byId, fromTemplate, sentence, setText, showList, showText } from "./dom.js";
import { colourOf, run, send, state, watch } from "./server.js";
import { newTile } from "./tile.js";

// The latest answer is shown, unless the user has picked another or is reaching for a correction.
let shown = null;
let isPicked = false;

const labelOf = (answer) => (answer.unknown ? "unknown" : answer.label);

export function correct(name) {
  if (shown) send("correct", { number: shown.number, class: name });
  isPicked = false;
}

const answerTiles = {
  key: (answer) => `${run()}-${answer.number}`,
  create: (answer) => newTile(`answers/${answer.number}`, () => {
    isPicked = answer.number !== state.answers[0].number;
    shown = answer;
    show(state);
  }),
  update(tile, answer) {
    const button = tile.querySelector("button");
    button.title = labelOf(answer);
    button.style.setProperty("--colour", colourOf(answer.taught || labelOf(answer)));
    button.setAttribute("aria-pressed", answer.number === shown.number);
    setText(tile.querySelector(".tag"), answer.taught ? `✓ ${answer.taught}` : labelOf(answer));
  },
};

const scoreRows = {
  key: (c) => c.name,
  create({ name }) {
    const row = fromTemplate("score-row");
    setText(row.querySelector(".name"), name);
    Object.assign(row.querySelector("button"), { title: `It was ${name}`, onclick: () => correct(name) });
    return row;
  },
  update(row, { name }) {
    const scores = shown.scores ?? [];
    const score = scores.find((s) => s.class === name)?.score;
    // The bars run from 0 to 1, or further for a learner whose scores do.
    const least = Math.min(0, ...scores.map((s) => s.score));
    const greatest = Math.max(1, ...scores.map((s) => s.score));
    row.style.setProperty("--colour", colourOf(name));
    row.style.setProperty("--share", ((score ?? least) - least) / (greatest - least));
    row.querySelector("button").setAttribute("aria-pressed", name === shown.taught);
    setText(row.querySelector(".value"), score?.toFixed(2) ?? "");
  },
};

function hint({ model, recording, answers }) {
  if (!model) return "Once it is trained, the model names what you do, as you do it.";
  if (recording) return "The model keeps quiet while you record.";
  return answers || model.failure ? "" : "Listening. Perform one of your classes.";
}

function show({ answers = [], classes, model }) {
  const failure = model?.failure && `The model cannot answer this feed: ${model.failure}`;
  setText(byId("try-hint"), hint(state));
  showText(byId("try-failure"), sentence(failure ?? ""));
  const isHeld = isPicked || byId("scores").matches(":hover");
  shown = (isHeld && answers.find((a) => a.number === shown?.number)) || answers[0];
  isPicked &&= shown !== answers[0];
  byId("answer").hidden = !shown;
  if (!shown) return;
  showList(byId("answers"), answers, answerTiles);
  showList(byId("scores"), classes, scoreRows);
  setText(byId("answer-label"), labelOf(shown));
  byId("answer-label").classList.toggle("is-unknown", shown.unknown);
  setText(byId("answer-hint"), shown.taught ? `Kept as a take of “${shown.taught}”, and learnt.`
    : "Wrong? Click the right class, and the model learns.");
}

watch(show);
byId("scores").onmouseleave = () => show(state);
