// Small tools for the page. A user's text reaches it only through textContent and attributes, never as markup.

export const byId = (id) => document.getElementById(id);

export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// setText leaves an element alone if it says so already, so that a screen reader does not repeat it.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// showText hides an element that has nothing to say.
export function showText(target, text) {
  setText(target, text);
  target.hidden = !text;
}

// showList gives a list a child for each item. Children that stay are not moved, so they keep the focus.
export function showList(list, items, { key, create, update }) {
  const keys = items.map((item) => String(key(item)));
  const kept = new Map();
  for (const child of [...list.children]) {
    if (keys.includes(child.dataset.key)) kept.set(child.dataset.key, child);
    else child.remove();
  }
  items.forEach((item, i) => {
    const child = kept.get(keys[i]) ?? create(item);
    child.dataset.key = keys[i];
    if (list.children[i] !== child) list.insertBefore(child, list.children[i] ?? null);
    update(child, item, i);
  });
}

export const count = (n, one, many = `${one}s`) => `${n} ${n === 1 ? one : many}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

// sentence dresses one of the server's messages, which come in lower case and without a stop.
export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
