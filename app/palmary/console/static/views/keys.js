// Make and revoke API keys.

import { at, call, stored } from "../api.js";
import { ask, confirm } from "../dialogs.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { redraw } from "../navigation.js";
import { session } from "../session.js";
import { badge, button, checkbox, empty, field, heading, name, table, toast } from "../widgets.js";
import { when } from "../words.js";

const COLUMNS = ["Name", "Scopes", "Galleries", "Rate limit", "Created", ""];
const SCOPES = {
  identify: "Search everyone, or check a claim",
  verify: "Check a claim only",
  enrol: "Add palms",
  manage: "See, edit and erase subjects",
  metrics: "Read the metrics",
  admin: "Everything, keys included",
};

export async function keys() {
  const list = h("section.card", await listing());
  const add = button([icon("plus"), "New key"], () => create(list), { look: "primary" });
  return [
    heading("Keys", "Give each device or program its own key, with only the scopes it needs.", add),
    list,
  ];
}

async function listing() {
  const { items } = await call("GET", "v1/admin/keys");
  if (!items.length)
    return empty(
      "keys",
      "No keys yet",
      "The admin key from the service's settings is not listed here.",
    );
  return table(COLUMNS, items.reverse().map(row));
}

function row(key) {
  return [
    [h("strong", name(key.name)), h("small", h("code", key.id))],
    key.scopes.map((scope) => badge(scope)),
    key.galleries ? key.galleries.join(", ") || "None" : "All",
    key.rate_limit ? `${key.rate_limit} a minute` : "None",
    when(key.created_at),
    key.revoked_at
      ? badge("Revoked", "bad")
      : button("Revoke", () => revoke(key), { look: "caution" }),
  ];
}

function create(list) {
  async function submit(values, data) {
    const [scopes, galleries] = [data.getAll("scope"), data.getAll("galleries")];
    if (!scopes.length) throw new Error("Choose at least one scope.");
    if (!galleries.length) throw new Error("Choose at least one gallery, or all.");
    const body = {
      name: values.name.trim(),
      scopes,
      galleries: galleries.includes("*") ? null : galleries,
      rate_limit: Number(values.rate_limit) || null,
    };
    reveal(await call("POST", "v1/admin/keys", { body }));
    fill(list, await listing());
  }
  const scope = ([value, hint]) =>
    checkbox({ name: "scope", value, checked: value === "identify" }, value, hint);
  const gallery = ({ name: value }) =>
    checkbox({ name: "galleries", value, checked: value === stored.gallery }, value);
  const all =
    !session.key.galleries && checkbox({ name: "galleries", value: "*" }, "All, later ones too");
  ask(
    "New key",
    { label: "Create", submit },
    field(
      "Name",
      h("input", { name: "name", required: true, maxlength: 128, placeholder: "Front door" }),
    ),
    h("fieldset", h("legend", "Scopes"), h("div.pair", Object.entries(SCOPES).map(scope))),
    h("fieldset", h("legend", "Galleries"), h("div.pair", session.galleries.map(gallery), all)),
    field(
      "Requests a minute",
      h("input", { name: "rate_limit", type: "number", min: 1, placeholder: "No limit" }),
    ),
  );
}

function reveal({ key }) {
  const secret = h("input.secret", { readonly: true, value: key, onfocus: () => secret.select() });
  async function copy() {
    await navigator.clipboard.writeText(key);
    fill(copier, "Copied");
  }
  const copier = navigator.clipboard && button("Copy", copy);
  const hint = "It is shown this once. The service keeps only its hash.";
  ask("Copy the new key", { label: "Done", beside: copier }, field("Secret", secret, hint));
}

function revoke(key) {
  async function submit() {
    await call("DELETE", at("admin/keys", key.id));
    toast("The key is revoked.");
    redraw();
  }
  const own = key.id === session.key.id && " You are signed in with it.";
  confirm("Revoke this key?", "Revoke", submit, [
    "Whatever uses ",
    h("strong", name(key.name)),
    " is refused from its next request on.",
    own,
  ]);
}
