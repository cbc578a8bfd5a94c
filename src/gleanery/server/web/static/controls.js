// Small controls: menus that close, sliders that show their value, dropped columns, the theme.

const YEAR_IN_SECONDS = 31_536_000;

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=${YEAR_IN_SECONDS}; samesite=lax`;
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (target.closest("[data-theme-switch]")) switchTheme();
});

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus(null);
});

document.addEventListener("input", ({ target }) => {
  if (target.type === "range") document.querySelector(`output[for="${target.id}"]`).value = `${target.value}%`;
  const table = target.name === "keep" && target.closest("table[data-droppable]");
  if (!table) return;
  const column = target.closest("th").cellIndex;
  for (const row of table.rows) row.cells[column].classList.toggle("dropped", !target.checked);
});

document.addEventListener("mouseover", ({ target }) => {
  if (target.matches("time[datetime]")) target.title = new Date(target.dateTime).toLocaleString();
});

document.addEventListener("shown", () => {
  for (const field of document.querySelectorAll("[data-own-zone]")) {
    field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
    delete field.dataset.ownZone;
  }
});
