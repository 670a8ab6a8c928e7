// The audit trail of a gallery.

import { call } from "../api.js";
import { h } from "../dom.js";
import { pagedTable } from "../paging.js";
import { empty, heading, name } from "../widgets.js";
import { when } from "../words.js";

const COLUMNS = ["Change", "When", "By", "Pseudonym"];

export async function activity() {
  const { items } = await call("GET", "v1/admin/keys");
  const names = new Map(items.map((key) => [key.id, key.name]));
  const row = ({ action, at, actor, pseudonym }) => [
    h("strong", action[0].toUpperCase() + action.slice(1).replace(/[._]/g, " ")),
    when(at),
    name(names.get(actor) ?? actor),
    pseudonym ? h("code", pseudonym) : h("span.muted", "None"),
  ];
  const nothing = empty(
    "activity",
    "Nothing has changed yet",
    "Enrolments, edits and erasures are listed here.",
  );
  return [
    heading("Activity", "Who changed what in this gallery. Searches are in the service's log."),
    h("section.card", await pagedTable("v1/admin/audit", {}, COLUMNS, row, nothing)),
  ];
}
