// Loads a page, or refreshes its regions, without a reload. The address bar always matches.

import { showError } from "./messages.js";

const POLL_MILLISECONDS = 1000;
const UNREACHABLE = "The server does not answer. Check that it is still running.";
let pendingVisit = null;
let pollTimer = null;

export const here = () => location.pathname + location.search;

export function withParameters(change) {
  const url = new URL(location);
  change(url.searchParams);
  return url.pathname + url.search;
}

export async function request(url, options) {
  try {
    return await fetch(url, options);
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  }
}

export async function fetchPage(url, signal) {
  const response = await request(url, { signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("main")) throw new Error(`The server answered ${response.status}.`);
  const place = new URL(response.url);
  if (place.pathname === "/login") location.assign(`/login?next=${encodeURIComponent(here())}`);
  return { page, place, ok: response.ok };
}

/** Unless `whole`, only [data-region] elements are replaced, so that what is being typed stays.
 * `quiet` is for polling: it shows no busy state, and leaves regions that are in use. */
export async function visit(url, { whole = true, quiet = false } = {}) {
  pendingVisit?.abort();
  const { signal } = (pendingVisit = new AbortController());
  if (!quiet) document.querySelector("main").setAttribute("aria-busy", "true");
  try {
    const { page, place, ok } = await fetchPage(url, signal);
    const isElsewhere = place.pathname !== location.pathname;
    if (isElsewhere) history[quiet ? "replaceState" : "pushState"](null, "", place);
    else if (!quiet) history.replaceState(null, "", place);
    if (quiet && !ok && !isElsewhere) showError(page.querySelector("main p").textContent);
    else if (whole || isElsewhere || !ok) replaceMain(page, isElsewhere);
    else replaceRegions(page, quiet);
    notifyShown(page);
  } catch (error) {
    if (error.name === "AbortError") return;
    showError(error.message);
    schedulePoll(5 * POLL_MILLISECONDS);
  }
  pendingVisit = null;
  document.querySelector("main").removeAttribute("aria-busy");
}

export function replaceRegions(page, quiet) {
  for (const region of document.querySelectorAll("[data-region]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh || fresh.isEqualNode(region)) continue;
    if (quiet && isInUse(region)) {
      region.dataset.poll = ""; // so that it catches up, even if nothing else is still changing
      continue;
    }
    const restore = rememberFocus(region);
    region.replaceWith(fresh);
    restore(fresh);
  }
}

/** A click is lost if what was pressed is replaced before it is let go. */
function isInUse(region) {
  return region.matches(":active") || region.querySelector("details.menu[open], dialog, [aria-busy]");
}

/** Tells the other modules that the page is new. `page` is as the server sent it. */
export function notifyShown(page = document) {
  document.dispatchEvent(new CustomEvent("shown", { detail: page }));
  schedulePoll(POLL_MILLISECONDS);
}

function schedulePoll(milliseconds) {
  clearTimeout(pollTimer);
  if (!document.querySelector("[data-poll]")) return;
  pollTimer = setTimeout(() => {
    if (pendingVisit || document.hidden) schedulePoll(milliseconds);
    else visit(here(), { whole: false, quiet: true });
  }, milliseconds);
}

function replaceMain(page, isElsewhere) {
  const [old, fresh] = [document, page].map((one) => one.querySelector("main"));
  const restore = rememberFocus(old);
  document.title = page.title;
  const links = page.querySelector(".rail nav");
  if (links) document.querySelector(".rail nav")?.replaceWith(links);
  old.replaceWith(fresh);
  if (isElsewhere) {
    scrollTo(0, 0);
    fresh.focus({ preventScroll: true });
  } else restore(fresh);
}

/** Returns a function that restores the focus and the tables' scrolling in `old`'s replacement. */
function rememberFocus(old) {
  const FOCUSABLE = "a[href], button, input:not([type=hidden]), select, textarea, summary, [tabindex]";
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  const index = [...old.querySelectorAll(FOCUSABLE)].indexOf(focused);
  const scrolls = [...old.querySelectorAll(".sheet")].map((one) => [one.scrollLeft, one.scrollTop]);
  return (fresh) => {
    fresh.querySelectorAll(".sheet").forEach((one, n) => one.scrollTo(...(scrolls[n] ?? [0, 0])));
    if (!focused) return;
    const twin = focused.id ? document.getElementById(focused.id) : fresh.querySelectorAll(FOCUSABLE)[index];
    const isSame = twin && (focused.id || twin.textContent === focused.textContent);
    if (isSame) twin.focus({ preventScroll: true });
    if (!fresh.contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
  };
}

addEventListener("popstate", () => location.hash || location.reload());

// A browser may keep a page in memory for Back, whatever its headers say, and past a logout.
addEventListener("pagehide", ({ persisted }) => {
  if (persisted && document.querySelector("form[action='/logout']")) document.body.replaceChildren();
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted && !document.querySelector("main")) location.reload();
});
