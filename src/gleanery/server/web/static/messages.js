// The message shown after an action. It is always set as text, never as HTML.

const SECONDS_SHOWN = 12;
let timer = null;

export function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function showMessage(text, ...controls) {
  const toast = show(text, "toast", controls);
  const leave = () => {
    if (toast.matches(":hover, :focus-within")) timer = setTimeout(leave, 2000);
    else toast.remove();
  };
  timer = setTimeout(leave, SECONDS_SHOWN * 1000);
}

/** An error stays until it is closed, or until something else is said. */
export function showError(text) {
  show(text, "toast bad", []);
}

export function clearMessages() {
  clearTimeout(timer);
  document.getElementById("toasts").replaceChildren();
}

function show(text, className, controls) {
  clearMessages();
  const toast = element("div", className, "");
  const close = element("button", "quiet small", "Close");
  close.addEventListener("click", clearMessages);
  toast.append(element("span", "", text), ...controls, close);
  document.getElementById("toasts").append(toast);
  return toast;
}
