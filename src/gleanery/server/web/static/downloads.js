// Fetches an export before saving it, so that a failure or a warning can be shown.

import { complain, hush, tell } from "./messages.js";
import { ask } from "./visits.js";

async function download(url) {
  tell("Preparing the file…");
  const response = await ask(url);
  if (!response.ok) throw new Error((await response.json()).detail);
  const [, escaped, plain] = response.headers.get("Content-Disposition").match(/filename(?:\*=utf-8''(.+)|="(.+)")/);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: plain ?? decodeURIComponent(escaped) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const warnings = response.headers.get("Gleanery-Warnings");
  if (warnings) complain(decodeURIComponent(warnings));
  else hush();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-download]");
  if (!link) return;
  event.preventDefault();
  link.closest("details")?.removeAttribute("open");
  download(link.href).catch((error) => complain(error.message));
});
