// Deciding pairs by key. The next pair is on the page already, and decisions are sent in order.

import { post } from "./forms.js";
import { complain } from "./messages.js";
import { fetchPage, here, replaceRegions, withParameters } from "./visits.js";

const FEW_LEFT = 10;
let deck = null;
let passed = [];
let sending = Promise.resolve();
let unsent = 0;

const cards = () => [...deck.querySelectorAll("[data-pair]")];
const say = (text) => (deck.querySelector("[data-said]").textContent = text);

function showFirst() {
  const waiting = cards();
  waiting.forEach((card, place) => (card.hidden = place > 0));
  deck.querySelector("[data-end]").hidden = waiting.length > 0 || unsent > 0;
  deck.querySelector("#keys").hidden = !waiting.length && !passed.length;
  for (const button of deck.querySelectorAll("[data-key]")) {
    button.disabled = !(button.dataset.key === "u" ? passed : waiting).length;
  }
  const current = waiting[0] ?? passed.at(-1)?.card;
  if (current) history.replaceState(null, "", withParameters((query) => query.set("pair", current.dataset.pair)));
}

function putBack(card) {
  deck.querySelector("#keys").after(card);
}

function inTurn(work) {
  const own = deck;
  unsent += 1;
  sending = sending
    .then(work)
    .then(async () => {
      if (own === deck && (unsent === 1 || cards().length < FEW_LEFT)) await refill(own);
    })
    .catch((error) => complain(error.message))
    .finally(() => {
      unsent -= 1;
      if (deck) showFirst();
    });
  showFirst();
}

async function refill(own) {
  const { page, ok } = await fetchPage(here());
  if (!ok || own !== deck) return;
  takeUp(page);
  replaceRegions(page, true);
}

/** The pair in view never changes by itself, or a key would decide one that was not seen. */
function takeUp(page) {
  const [current, ...ahead] = cards();
  const known = new Set([current, ...passed.map((step) => step.card)].map((card) => card?.dataset.pair));
  const fresh = [...page.querySelectorAll("[data-pair]")].filter((card) => !known.has(card.dataset.pair));
  for (const card of ahead) card.remove();
  deck.querySelector("[data-end]").before(...fresh);
  showFirst();
}

function pass(verb, wording) {
  const [card] = cards();
  if (!card) return;
  const step = { card, decision: null, isUnsent: Boolean(verb) };
  passed.push(step);
  card.remove();
  say(`${wording}: ${card.dataset.title}`);
  inTurn(async () => {
    if (!verb) return;
    try {
      const answer = await post(`/similarity/${card.dataset.pair}`, new URLSearchParams({ verb }));
      step.decision = answer.undo;
      if (!answer.undo) {
        passed = passed.filter((other) => other !== step); // it was someone else's decision
        say(`Already ${wording.toLowerCase()} elsewhere: ${card.dataset.title}`);
      } else if (answer.message.startsWith("Voted")) say(answer.message);
    } catch (error) {
      passed = passed.filter((other) => other !== step);
      say(`Not decided: ${card.dataset.title}`);
      complain(`${card.dataset.title} was not decided. ${error.message}`);
    } finally {
      step.isUnsent = false;
    }
  });
}

function undo() {
  const step = passed.pop();
  if (!step) return;
  putBack(step.card);
  say(`Undone: ${step.card.dataset.title}`);
  inTurn(() => step.decision && post("/undo", new URLSearchParams({ decision: step.decision })));
}

const ACTIONS = {
  m: () => pass("merge", "Merged"),
  d: () => pass("dismiss", "Dismissed"),
  s: () => pass(null, "Skipped"),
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
  if (found && found === deck) return takeUp(page);
  [deck, passed] = [found, []];
  // A list that was just chosen from would take the next key as another choice.
  if (deck && document.activeElement.matches("select:not(:focus-visible)")) document.activeElement.blur();
  if (deck) deck.querySelector("[data-key=u]").disabled = true;
});

addEventListener("beforeunload", (event) => passed.some((step) => step.isUnsent) && event.preventDefault());
