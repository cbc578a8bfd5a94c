// The edit dialog. It is open for as long as the address has `edit`.

import { visit, withParameters } from "./navigation.js";

document.addEventListener("click", (event) => {
  event.target.closest("[data-close]")?.closest("dialog").close();
  const link = event.target.closest("a[data-dialog]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  visit(withParameters((query) => query.set("edit", link.dataset.dialog)), { whole: false });
});

let opener = null;

document.addEventListener("shown", () => {
  const dialog = document.querySelector("dialog");
  if (!dialog) {
    document.getElementById(opener)?.focus();
    opener = null;
  } else if (!dialog.open) {
    opener = dialog.dataset.opener;
    dialog.showModal();
    dialog.addEventListener("close", () => {
      history.replaceState(null, "", withParameters((query) => query.delete("edit")));
      dialog.remove();
      document.getElementById(opener)?.focus();
      opener = null;
    });
  }
});
