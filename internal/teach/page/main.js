// Starts the page, and keeps it in step with the server.

import "./answers.js";
import "./classes.js";
import "./keys.js";
import "./recorder.js";
import { byId, setText } from "./dom.js";
import { showFeed, showSignal } from "./scope.js";
import { get, refresh, send, state, watch } from "./server.js";
import { showProgress } from "./training.js";

const FRAME_MILLISECONDS = 60;
const IDLE_MILLISECONDS = 300;

watch(({ undoes }) => {
  byId("undo").disabled = !undoes;
  byId("undo").title = undoes ? `Undo ${undoes}` : "";
});
byId("undo").onclick = () => send("undo");

function showOffline() {
  byId("offline").hidden = false;
  byId("feed").dataset.state = "offline";
  setText(byId("feed-text"), "Not connected");
}

// poll asks for the live signal, and for the state if that has changed. It returns whether more is likely to come soon.
async function poll() {
  const live = await get("live").catch(showOffline);
  if (!live) return false;
  if (live.version !== state?.version) await refresh();
  byId("offline").hidden = true;
  showFeed(live.feed);
  showSignal(live);
  showProgress(live.job);
  return !document.hidden && (live.feed.state === "live" || live.job);
}

for (;;) {
  const isBusy = await poll().catch(console.error);
  await new Promise((resolve) => setTimeout(resolve, isBusy ? FRAME_MILLISECONDS : IDLE_MILLISECONDS));
}
