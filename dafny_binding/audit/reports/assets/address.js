// The address holds the whole view, such as #group=sly&page=2&sample=sly/abs. The page shows only what it says.

const listeners = [];

export const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function addressOf(view) {
  const chosen = Object.entries(view).filter(([, value]) => value);
  return `#${new URLSearchParams(chosen)}`.replaceAll("%2F", "/");
}

export function onView(listener) {
  listeners.push(listener);
  listener(currentView());
}

function announce() {
  for (const listener of listeners) listener(currentView());
}

// `step` names what the user did. Steps that `merge`, such as keystrokes, share one entry of the history.
export function go(view, { step = null, merge = false, replace = false } = {}) {
  const address = addressOf(view);
  const url = address === "#" ? location.href.split("#")[0] : address;
  const staysPut = replace || (merge && history.state === step) || address === addressOf(currentView());
  history[staysPut ? "replaceState" : "pushState"](step, "", url);
  announce();
}

// Takes back a step. A view that was reached by its address has none to take back, and is replaced by `view`.
export function undo(step, view) {
  if (history.state === step) history.back();
  else go(view, { replace: true });
}

// A link within the page goes through `go`, unless a key asks for a new tab or window.
export function follow(event, link, step = null) {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return false;
  event.preventDefault();
  go(Object.fromEntries(new URLSearchParams(link.hash.slice(1))), { step });
  return true;
}

addEventListener("popstate", announce);
