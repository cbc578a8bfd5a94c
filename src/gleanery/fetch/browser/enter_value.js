// Gives a form's control its values, with the events that a visitor would cause.
(control, values) => {
  const send = (type) => control.dispatchEvent(new Event(type, { bubbles: true }));
  if (control.type === "checkbox" || control.type === "radio") {
    // After our answer, since a change may leave the page.
    if (control.checked !== values.length > 0) setTimeout(() => control.click());
    return;
  }
  control.focus();
  if (control.localName === "select") {
    for (const option of control.options) option.selected = values.includes(option.value);
  } else {
    // A framework may replace the element's own setter, and would then see no change.
    const prototype = control.localName === "input" ? HTMLInputElement : HTMLTextAreaElement;
    Object.getOwnPropertyDescriptor(prototype.prototype, "value").set.call(control, values[0]);
  }
  setTimeout(() => {
    send("input");
    control.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true }));
    send("change");
  });
}
