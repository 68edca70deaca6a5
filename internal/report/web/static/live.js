// Keeps a view up to date, and searches as you type. Without it, the views are ordinary pages.
import {ask, soon} from "./ask.js";

const paused = document.getElementById("paused");

// Text that is being copied must stay.
function isSelecting() {
  const selection = getSelection();
  return !selection.isCollapsed && [...document.querySelectorAll("[data-live]")].some(part => selection.containsNode(part, true));
}

async function refresh() {
  const answer = await ask(location.href);
  paused.hidden = !answer || !isSelecting();
  if (!answer || !paused.hidden) return;
  const fresh = new DOMParser().parseFromString(answer.text, "text/html");
  for (const old of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(old.id);
    if (!next) continue;
    const focused = old.contains(document.activeElement) && document.activeElement.getAttribute("href");
    old.replaceWith(next);
    if (focused) next.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({preventScroll: true});
  }
}

// A hidden tab must not keep a standby awake.
function refreshIfWatched() {
  if (!document.hidden) refresh();
}
setInterval(refreshIfWatched, 15_000);
document.addEventListener("visibilitychange", refreshIfWatched);
document.addEventListener("selectionchange", () => !paused.hidden && !isSelecting() && refresh());

const search = document.querySelector("input[type=search]");
search?.addEventListener("input", soon(() => {
  history.replaceState(null, "", "?" + new URLSearchParams({q: search.value}));
  refresh();
}));
