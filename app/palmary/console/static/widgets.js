// The parts that views are made of.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

let lastId = 0;

export function heading(title, summary, ...actions) {
  return h(
    "header.heading",
    h("div", h("h1", { tabindex: -1 }, title), summary && h("p.muted", summary)),
    actions.some(Boolean) && h("div.actions", actions),
  );
}

/** Text from a user: its spaces are kept, and its direction does not spill into ours. */
export function name(text) {
  return h("bdi", text);
}

export function badge(text, tone = "plain") {
  return h(`span.badge.${tone}`, text);
}

export function notice(tone, ...children) {
  const sign = icon(tone === "good" ? "good" : "warning");
  return h(`div.notice.${tone}`, { role: tone === "bad" && "alert" }, sign, h("div", children));
}

export function empty(sign, title, text, ...actions) {
  return h("div.empty", icon(sign), h("h2", title), h("p.muted", text), h("div.actions", actions));
}

export function toast(message, tone = "good") {
  const element = notice(tone, message);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), tone === "good" ? 4000 : 10000);
}

/** Run an action once at a time. The control is not disabled, which would cost it the focus. */
export async function busy(control, action) {
  if (control.ariaBusy) return;
  const running = action();
  if (!(running instanceof Promise)) return;
  control.ariaBusy = "true";
  await running.finally(() => (control.ariaBusy = null));
}

export function button(label, action, { look = "plain", ...attributes } = {}) {
  const onclick = () => busy(element, action).catch((error) => toast(error.message, "bad"));
  const element = h(`button.${look}`, { type: "button", onclick, ...attributes }, label);
  return element;
}

/** A form that gives its values to `submit`, and shows what goes wrong above its buttons. */
export function form({ label, look = "primary", submit, explain, beside }, ...children) {
  const [errors, send] = [h("div.errors"), h(`button.${look}`, label)];
  async function onsubmit(event) {
    event.preventDefault();
    fill(errors);
    const data = new FormData(event.target);
    await busy(send, async () => submit(Object.fromEntries(data), data)).catch((error) =>
      fill(errors, notice("bad", explain?.(error) || error.message)),
    );
  }
  const buttons = h("div.actions", beside, send);
  return h("form.stack", { onsubmit, autocomplete: "off" }, children, errors, buttons);
}

export function field(label, control, hint) {
  control.id = `field-${++lastId}`;
  if (hint) control.setAttribute("aria-describedby", `hint-${lastId}`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("small", { id: `hint-${lastId}` }, hint),
  );
}

export function select(options, chosen, attributes = {}) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  const entries = Array.isArray(options) ? options : Object.entries(options);
  return h("select", attributes, entries.map(option));
}

export function checkbox(attributes, label, hint) {
  const text = h("span", label, hint && h("small", hint));
  return h("label.check", h("input", { type: "checkbox", ...attributes }), text);
}

/** A row of radio buttons that looks like one switch. */
export function segments(legend, group, options, chosen, onchange) {
  const option = ([value, label]) =>
    h("label", h("input", { type: "radio", name: group, value, checked: value === chosen }), label);
  const attributes = { role: "radiogroup", "aria-label": legend, onchange };
  return h("div.segments", attributes, Object.entries(options).map(option));
}

/** A table. Each cell names its column, for the narrow layout, which has no header row. */
export function table(columns, rows) {
  const head = h(
    "tr",
    columns.map((column) => h("th", { scope: "col" }, column || h("span.unseen", "Actions"))),
  );
  const row = (cells) =>
    h(
      "tr",
      cells.map((cell, i) => h("td", { "data-column": columns[i] }, h("div", cell))),
    );
  return h("table", h("thead", head), h("tbody", rows.map(row)));
}

export function facts(pairs) {
  return h(
    "dl",
    pairs.map(([term, value]) => [h("dt", term), h("dd", value)]),
  );
}
