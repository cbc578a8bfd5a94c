// Fetches an export before saving it, so that a failure or a warning can be shown.

import { showError, clearMessages, showMessage } from "./messages.js";
import { request } from "./navigation.js";

async function download(url) {
  showMessage("Preparing the file…");
  const response = await request(url);
  if (!response.ok) throw new Error((await response.json()).detail);
  const [, escaped, plain] = response.headers.get("Content-Disposition").match(/filename(?:\*=utf-8''(.+)|="(.+)")/);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: plain ?? decodeURIComponent(escaped) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const warnings = response.headers.get("Gleanery-Warnings");
  if (warnings) showError(decodeURIComponent(warnings));
  else clearMessages();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-download]");
  if (!link) return;
  event.preventDefault();
  link.closest("details")?.removeAttribute("open");
  download(link.href).catch((error) => showError(error.message));
});
