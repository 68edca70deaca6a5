// Keeps a view up to date, and searches as you type. Without it, the views are ordinary pages.
import {ask, soon} from "./ask.js";

async function refresh() {
  const answer = await ask(location.href);
  if (!answer) return;
  const fresh = new DOMParser().parseFromString(answer.text, "text/html");
  for (const old of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(old.id);
    if (!next) continue;
    const focused = old.contains(document.activeElement) && document.activeElement.getAttribute("href");
    old.replaceWith(next);
    if (focused) next.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({preventScroll: true});
  }
}

// A hidden tab must not keep a standby awake, and text that is being copied must stay.
function refreshIfWatched() {
  if (!document.hidden && getSelection().isCollapsed) refresh();
}
setInterval(refreshIfWatched, 15_000);
document.addEventListener("visibilitychange", refreshIfWatched);

const search = document.querySelector("input[type=search]");
search?.addEventListener("input", soon(() => {
  history.replaceState(null, "", "?" + new URLSearchParams({q: search.value}));
  refresh();
}));
