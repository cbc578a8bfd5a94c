// Selecting pages, entities and records for the bar of bulk actions, and expanding pages.

import { withParameters } from "./navigation.js";

const boxes = (within, name) => [...within.querySelectorAll(`input[type=checkbox][name=${name}]`)];
const ticked = (within, name) => boxes(within, name).filter((box) => box.checked);
const counted = (count, one, many) => (count ? [`${count} ${count === 1 ? one : many}`] : []);
let kept = new Set();

function updateTally(form) {
  const isAlone = (box) => !(box.matches("[data-with-page]") && ticked(box.closest("[data-page]"), "page").length);
  const records = ticked(form, "record").length;
  const parts = [
    ...counted(ticked(form, "page").length, "page", "pages"),
    ...counted(ticked(form, "entity").filter(isAlone).length, "entity", "entities"),
    ...counted(records, "record", "records"),
  ];
  form.toggleAttribute("data-selected", parts.length > 0);
  // Only ticked entities are acted on, and a closed page does not show how many those are.
  const entities = ticked(form, "entity").length;
  const inAll = ticked(form, "page").length ? `: ${counted(entities, "entity", "entities")[0] ?? "no entity"} in all` : "";
  form.querySelector("[data-tally]").textContent = `${parts.join(", ")} selected${inAll}`;
  form.querySelector("[data-needs-two]")?.toggleAttribute("disabled", records < 2);
}

/** Ticks the entities listed under a page. Unless a status is shown, decided ones are left out. */
function tickPage(box, checked) {
  box.checked = checked;
  for (const entity of boxes(box.closest("[data-page]"), "entity")) {
    entity.checked = checked && (entity.checked || entity.matches("[data-with-page]"));
  }
}

document.addEventListener("change", ({ target }) => {
  const form = target.closest("[data-selection]");
  if (!form) return;
  if (target.matches("[data-all]")) for (const box of boxes(form, "page")) tickPage(box, target.checked);
  else if (target.name === "page") tickPage(target, target.checked);
  else if (target.matches("[data-with-page]") && !target.checked) boxes(target.closest("[data-page]"), "page")[0].checked = false;
  updateTally(form);
});

// Enter on a checkbox moves the focus to the bulk actions, which are otherwise many Tabs away.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("[data-selection] [type=checkbox]")) return;
  event.preventDefault();
  [...event.target.form.querySelectorAll(".bulk button:enabled")].at(-1).focus();
});

document.addEventListener("reset", ({ target }) => target.removeAttribute("data-selected"));

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-expand]")) return;
  const pages = [...document.querySelectorAll("details[data-key]")];
  const open = pages.some((page) => !page.open);
  for (const page of pages) page.open = open;
});

document.addEventListener("toggle", ({ target }) => {
  if (!target.matches("details[data-key]") || !target.isConnected) return;
  const pages = [...document.querySelectorAll("details[data-key]")];
  const button = document.querySelector("[data-expand]");
  if (button) button.textContent = pages.every((page) => page.open) ? "Collapse all" : "Expand all";
  const place = withParameters((query) => {
    query.delete("open");
    for (const page of pages) if (page.open) query.append("open", page.dataset.key);
  });
  history.replaceState(null, "", place);
}, true);

document.addEventListener("sent", ({ target }) => {
  const stays = target.matches("[data-keeps-selection]");
  kept = new Set(stays ? [...document.querySelectorAll("[data-selection] :checked")].map((box) => box.value) : []);
});

function restore() {
  const form = document.querySelector("[data-selection]");
  if (!form) return;
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked ||= kept.has(box.value);
  kept.clear();
  updateTally(form);
}

document.addEventListener("shown", restore);
addEventListener("pageshow", restore);
