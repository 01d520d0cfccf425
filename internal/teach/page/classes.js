// The classes, each with its takes.

import { editClass, editTake } from "./dialogs.js";
import { byId, count, fromTemplate, setText, showList, showText } from "./dom.js";
import { BACKGROUND, classOfKey, colourOf, digitOf, send, state, watch } from "./server.js";
import { newTile } from "./tile.js";

const takeTiles = {
  key: (take) => take.number,
  create({ number }) {
    const tile = newTile(`takes/${number}`, () => editTake(number));
    tile.onkeydown = (event) => onTileKey(event, tile, number);
    return tile;
  },
  update(tile, { number, person, taken_for: takenFor }, place) {
    const button = tile.querySelector("button");
    button.title = `Take ${number}, by ${person}` + (takenFor ? `, taken for ${takenFor}` : "");
    button.setAttribute("aria-label", button.title);
    button.classList.toggle("is-wrong", Boolean(takenFor));
    button.tabIndex = place === 0 ? 0 : -1; // the arrows reach the others
    showText(tile.querySelector(".tag"), takenFor ? `${takenFor}?` : state.people.length > 1 ? person : "");
  },
};

function onTileKey(event, tile, number) {
  const focus = (other) => other?.querySelector("button").focus();
  switch (event.key) {
    case "ArrowLeft":
      focus(tile.previousElementSibling);
      break;
    case "ArrowRight":
      focus(tile.nextElementSibling);
      break;
    case "Delete":
    case "Backspace":
      focus(tile.nextElementSibling ?? tile.previousElementSibling);
      send("delete", { number });
      break;
    default:
      if (!event.shiftKey || classOfKey(event) === undefined) return;
      focus(tile.nextElementSibling ?? tile.previousElementSibling);
      send("relabel", { number, class: classOfKey(event) });
  }
  event.preventDefault();
}

const classRows = {
  key: (c) => c.name,
  create({ name }) {
    const row = fromTemplate("class-row");
    setText(row.querySelector(".name"), name);
    row.onclick = (event) => {
      if (!event.target.closest(".tile, .edit")) send("choose", { class: name });
    };
    row.querySelector(".edit").onclick = () => editClass(name);
    row.querySelector(".edit").setAttribute("aria-label", `Edit ${name}`);
    return row;
  },
  update(row, { name, takes, advice, is_fixed: isFixed }) {
    const isChosen = name === state.choices.class;
    const isOptional = name === BACKGROUND && takes.length === 0;
    row.style.setProperty("--colour", colourOf(name));
    row.classList.toggle("is-chosen", isChosen);
    row.querySelector(".choose").setAttribute("aria-pressed", isChosen);
    row.querySelector(".edit").hidden = isFixed && takes.length === 0;
    row.querySelector(".advice").classList.toggle("is-due", !isOptional && Boolean(state.model?.verdict));
    setText(row.querySelector("kbd"), digitOf(name));
    setText(row.querySelector(".count"), count(takes.length, "take"));
    setText(row.querySelector(".advice"), isOptional ? "Optional: movement that is never announced." : advice);
    showList(row.querySelector(".takes"), takes.toReversed(), takeTiles);
  },
};

let isFirstState = true;

watch(({ classes }) => {
  const named = classes.filter((c) => c.name !== BACKGROUND);
  showList(byId("classes"), named, classRows);
  showList(byId("background"), classes.filter((c) => c.name === BACKGROUND), classRows);
  byId("new-name").placeholder = named.length ? "Name another class (N)" : "Name your first class, such as wave";
  if (isFirstState && named.length === 0) byId("new-name").focus();
  isFirstState = false;
});

byId("new-class").onsubmit = async (event) => {
  event.preventDefault();
  if (await send("add-class", { name: byId("new-name").value })) {
    byId("new-name").value = "";
    byId("record").focus();
  }
};
