// Modal dialogs. The browser keeps the focus inside one, and gives it back afterwards.

import { h } from "./dom.js";
import { button, form } from "./widgets.js";

/** Show a form, which closes once `submit` has succeeded. */
export function ask(title, { submit, ...options }, ...children) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", title),
    form(
      {
        beside: button("Cancel", close),
        ...options,
        submit: async (...values) => {
          await submit?.(...values);
          close();
        },
      },
      children,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** Ask before something that cannot be undone. */
export function confirm(title, label, submit, consequence, ...fields) {
  const text = h("p", consequence, " This cannot be undone.");
  ask(title, { label, look: "danger", submit }, text, fields);
}
