// Sends forms in the background, so that an error loses nothing that was typed.

import { showError, element, clearMessages, showMessage } from "./messages.js";
import { request, here, visit } from "./navigation.js";

const TYPING_MILLISECONDS = 250;
let typingTimer = null;

export async function post(url, body) {
  const response = await request(url, { method: "POST", body, headers: { Accept: "application/json" } });
  if (response.status === 401) location.assign(`/login?next=${encodeURIComponent(here())}`);
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server answered ${response.status}.`);
  return answer;
}

async function send(form, button) {
  if (form.querySelector("[aria-busy]")) return;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  const body = new FormData(form, button);
  form.querySelector(".notice[role=alert]")?.remove();
  button?.setAttribute("aria-busy", "true");
  try {
    const answer = await post(form.getAttribute("action"), body);
    form.dispatchEvent(new CustomEvent("sent", { bubbles: true }));
    await follow(answer);
  } catch (error) {
    showFormError(form, button, error.message);
  } finally {
    button?.removeAttribute("aria-busy");
  }
}

async function follow({ place, message, undo, onward }) {
  // The server does not know which pages have been expanded since it made the form.
  const url = new URL(place, location);
  if (url.pathname === location.pathname) {
    url.searchParams.delete("open");
    for (const key of new URLSearchParams(location.search).getAll("open")) url.searchParams.append("open", key);
  }
  await visit(url);
  const controls = [];
  if (undo) controls.push(undoButton(undo));
  if (onward) controls.push(Object.assign(element("a", "button small", onward[0]), { href: onward[1] }));
  if (message) showMessage(message, ...controls);
  else clearMessages();
}

function undoButton(decision) {
  const button = element("button", "small", "Undo");
  button.addEventListener("click", () => {
    post("/undo", new URLSearchParams({ decision, back: here() })).then(follow, (error) => showError(error.message));
  });
  return button;
}

function showFormError(form, button, text) {
  if (!form.matches(".stack, .paste")) return showError(text);
  const notice = element("p", "notice bad", text);
  notice.setAttribute("role", "alert");
  const ending = [...form.children].find((child) => child.contains(button));
  if (form.matches(".stack") && ending) ending.before(notice);
  else form.append(notice);
  notice.scrollIntoView({ block: "center" });
}

function applyLive(form) {
  clearTimeout(typingTimer);
  const values = [...new FormData(form)].filter(([, value]) => value !== "");
  const url = `${location.pathname}?${new URLSearchParams(values)}`.replace(/\?$/, "");
  visit(url, { whole: form.dataset.live === "whole" });
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  const method = button?.getAttribute("formmethod") ?? form.getAttribute("method");
  if (method === "post" && !("plain" in form.dataset)) {
    event.preventDefault();
    send(form, button);
  } else if ("live" in form.dataset) {
    event.preventDefault();
    applyLive(form);
  }
});

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form[data-live]");
  if (!form) return;
  clearTimeout(typingTimer);
  const isGradual = target.matches("[type=search], [type=range]");
  if (!isGradual) applyLive(form);
  else if (form.dataset.live !== "whole") typingTimer = setTimeout(applyLive, TYPING_MILLISECONDS, form);
});

// A slider cannot be replaced while it is dragged, so a form that reloads whole waits for its release.
document.addEventListener("change", ({ target }) => {
  const form = target.matches("[type=range]") && target.closest("form[data-live=whole]");
  if (form) typingTimer = setTimeout(applyLive, TYPING_MILLISECONDS, form);
});
