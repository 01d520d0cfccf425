// Training, its held-out figures, and saving.

import { byId, count, element, percent, sentence, setText, showText } from "./dom.js";
import { send, state, watch } from "./server.js";

function hint({ model, untrainable, is_training: isTraining, has_base: hasBase }) {
  if (isTraining) return "Training, and testing on takes that are held out…";
  if (model?.verdict && model.is_stale) return "The takes have changed since these figures. Train again.";
  if (model?.corrections) return `The model has learnt ${count(model.corrections, "correction")} since it was tested.`;
  if (untrainable) return sentence(untrainable);
  if (model?.verdict) return "";
  return hasBase ? "Training adapts your model to the takes." : "Ready. Training takes a few seconds.";
}

function accuracyText({ right, tested, interval, balanced, by_person: byPerson }) {
  const which = byPerson ? "right on people it had not seen" : "right on takes it had not seen";
  return [
    `${right} of ${tested} ${which}`,
    interval ? `, so likely ${percent(interval[0])} to ${percent(interval[1])}.` : ".",
    balanced === null ? "" : ` With the classes weighed equally, ${percent(balanced)}.`,
    byPerson ? "" : " Another person may get less.",
  ].join("");
}

function showConfusion({ classes, confusion }) {
  const table = byId("confusion");
  const heading = (name, scope) => element("th", { textContent: name, title: name, scope });
  table.replaceChildren(element("caption", { textContent: "Rows are what you did, and columns the answers." }));
  table.insertRow().append(element("td"), ...classes.map((name) => heading(name, "col")));
  confusion.forEach((counts, i) => {
    const total = counts.reduce((sum, n) => sum + n);
    const cells = counts.map((n, j) => {
      const className = n === 0 ? "is-none" : i === j ? "is-right" : "is-wrong";
      const cell = element("td", { textContent: n || "·", className });
      cell.style.setProperty("--share", n / Math.max(1, total));
      return cell;
    });
    table.insertRow().append(heading(classes[i], "row"), ...cells);
  });
}

function showTraining({ model, untrainable, failure, is_training: isTraining }) {
  const verdict = model?.verdict;
  byId("train").disabled = Boolean(untrainable) || isTraining;
  byId("train").classList.toggle("primary", !untrainable && (!verdict || model.is_stale));
  setText(byId("train-text"), verdict ? "Train again" : "Train");
  setText(byId("train-hint"), hint(state));
  const untested = verdict?.failure && `The model is trained, but not tested: ${verdict.failure}`;
  showText(byId("train-failure"), sentence(failure ? `Training failed: ${failure}` : untested ?? ""));
  byId("verdict").hidden = !verdict?.tested;
  if (!verdict?.tested) return;
  byId("verdict").classList.toggle("is-stale", model.is_stale);
  setText(byId("accuracy"), percent(verdict.right / verdict.tested));
  setText(byId("accuracy-text"), accuracyText(verdict));
  showConfusion(verdict);
  byId("noted").hidden = !verdict.notes?.length;
  byId("notes").replaceChildren(...(verdict.notes ?? []).map((note) => element("li", { textContent: sentence(note) })));
}

function showSaving({ model, is_training: isTraining }) {
  const bytes = model?.saved_bytes;
  const code = (textContent) => element("code", { textContent });
  byId("save").disabled = !model || isTraining;
  byId("save").classList.toggle("primary", Boolean(model?.verdict) && !bytes && !model.is_stale);
  let parts = ["A trained model is saved as one file."];
  if (model) parts = ["It will be saved as ", code(model.output), "."];
  if (bytes) {
    const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
    parts = ["Saved as ", code(model.output), ` (${size}), for `, code("stream"), " and ", code("predict"), "."];
  }
  const wanted = element("p");
  wanted.append(...parts);
  if (wanted.textContent !== byId("save-hint").textContent) byId("save-hint").replaceChildren(...parts);
}

export function showProgress(job) {
  const bar = byId("progress");
  bar.hidden = !job;
  if (job?.task === "evaluating" && job.total > 0) bar.value = job.done / job.total;
  else if (!job) bar.removeAttribute("value");
}

watch(showTraining);
watch(showSaving);
byId("train").onclick = () => send("train");
byId("save").onclick = () => send("save");
