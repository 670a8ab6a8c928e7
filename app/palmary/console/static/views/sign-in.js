// Ask for a key.

import { h } from "../dom.js";
import { redraw } from "../navigation.js";
import { signIn } from "../session.js";
import { brand } from "../sidebar.js";
import { field, form, notice } from "../widgets.js";

export function signInView(message) {
  async function submit({ key }) {
    // A header can hold nothing else, and fetch would blame the network.
    if (!/^[ -~]+$/.test(key.trim())) throw new Error("That is not a key. Paste it by itself.");
    await signIn(key.trim());
    redraw();
  }
  const input = h("input", {
    name: "key",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const hint = [
    "The admin key is in the file ",
    h("code", "admin.key"),
    ", whose place the service prints when it starts. Only this tab remembers it.",
  ];
  return h(
    "main.gate",
    brand(),
    h(
      "section.card.stack",
      h("h1", "Sign in"),
      message && notice("bad", message),
      form({ label: "Sign in", submit }, field("API key", input, hint)),
    ),
    h("a", { href: "docs" }, "API reference"),
  );
}
