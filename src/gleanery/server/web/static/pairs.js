// Deciding on pairs by keyboard. The next pairs are loaded ahead, and decisions are sent in order.

import { post } from "./forms.js";
import { showError } from "./messages.js";
import { fetchPage, here, replaceRegions, withParameters } from "./navigation.js";

const FEW_LEFT = 10;
let deck = null;
let handled = [];
let sending = Promise.resolve();
let unsent = 0;

const cards = () => [...deck.querySelectorAll("[data-pair]")];
const setStatus = (text) => (deck.querySelector("[data-said]").textContent = text);

function showFirst() {
  const waiting = cards();
  waiting.forEach((card, place) => (card.hidden = place > 0));
  deck.querySelector("[data-end]").hidden = waiting.length > 0 || unsent > 0;
  deck.querySelector("#keys").hidden = !waiting.length && !handled.length;
  for (const button of deck.querySelectorAll("[data-key]")) {
    button.disabled = !(button.dataset.key === "u" ? handled : waiting).length;
  }
  const current = waiting[0] ?? handled.at(-1)?.card;
  if (current) history.replaceState(null, "", withParameters((query) => query.set("pair", current.dataset.pair)));
}

function putBack(card) {
  deck.querySelector("#keys").after(card);
}

function enqueue(work) {
  const own = deck;
  unsent += 1;
  sending = sending
    .then(work)
    .then(async () => {
      if (own === deck && (unsent === 1 || cards().length < FEW_LEFT)) await refill(own);
    })
    .catch((error) => showError(error.message))
    .finally(() => {
      unsent -= 1;
      if (deck) showFirst();
    });
  showFirst();
}

async function refill(own) {
  const { page, ok } = await fetchPage(here());
  if (!ok || own !== deck) return;
  loadPairsFrom(page);
  replaceRegions(page, true);
}

/** Replaces the pairs ahead. The one in view stays, or a key could decide a pair that was not seen. */
function loadPairsFrom(page) {
  const [current, ...ahead] = cards();
  const known = new Set([current, ...handled.map((step) => step.card)].map((card) => card?.dataset.pair));
  const fresh = [...page.querySelectorAll("[data-pair]")].filter((card) => !known.has(card.dataset.pair));
  for (const card of ahead) card.remove();
  deck.querySelector("[data-end]").before(...fresh);
  showFirst();
}

function decide(verb, wording) {
  const [card] = cards();
  if (!card) return;
  const step = { card, decision: null, isUnsent: Boolean(verb) };
  handled.push(step);
  card.remove();
  setStatus(`${wording}: ${card.dataset.title}`);
  enqueue(async () => {
    if (!verb) return;
    try {
      const answer = await post(`/similarity/${card.dataset.pair}`, new URLSearchParams({ verb }));
      step.decision = answer.undo;
      if (!answer.undo) {
        handled = handled.filter((other) => other !== step); // it was someone else's decision
        setStatus(`Already ${wording.toLowerCase()} elsewhere: ${card.dataset.title}`);
      } else if (answer.message.startsWith("Voted")) setStatus(answer.message);
    } catch (error) {
      handled = handled.filter((other) => other !== step);
      setStatus(`Not decided: ${card.dataset.title}`);
      showError(`${card.dataset.title} was not decided. ${error.message}`);
    } finally {
      step.isUnsent = false;
    }
  });
}

function undo() {
  const step = handled.pop();
  if (!step) return;
  putBack(step.card);
  setStatus(`Undone: ${step.card.dataset.title}`);
  enqueue(() => step.decision && post("/undo", new URLSearchParams({ decision: step.decision })));
}

const ACTIONS = {
  m: () => decide("merge", "Merged"),
  d: () => decide("dismiss", "Dismissed"),
  s: () => decide(null, "Skipped"),
  u: undo,
  p: () => cards().length && sending.then(() => location.assign(cards()[0].dataset.preview)),
};

document.addEventListener("keydown", (event) => {
  const action = ACTIONS[event.key.toLowerCase()];
  const isTyping = event.target.matches("input:not([type=range]), textarea, select");
  if (!deck || !action || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-deck] [data-key]");
  if (button) ACTIONS[button.dataset.key]();
});

document.addEventListener("shown", ({ detail: page }) => {
  const found = document.querySelector("[data-deck]");
  if (found && found === deck) return loadPairsFrom(page);
  [deck, handled] = [found, []];
  // A <select> that keeps the focus would take the next key as a choice of option.
  if (deck && document.activeElement.matches("select:not(:focus-visible)")) document.activeElement.blur();
  if (deck) deck.querySelector("[data-key=u]").disabled = true;
});

addEventListener("beforeunload", (event) => handled.some((step) => step.isUnsent) && event.preventDefault());
