// One subject: their details and samples, and all that can be done to them.

import { at, call, send } from "../api.js";
import { ask, confirm } from "../dialogs.js";
import { fill, h } from "../dom.js";
import { go, redraw } from "../navigation.js";
import { may } from "../session.js";
import { button, facts, field, heading, name, table, toast } from "../widgets.js";
import { asText, BANDS, count, HANDS, when } from "../words.js";
import { detailFields, readDetails } from "./details.js";

export async function subject({ subject: id }) {
  const person = await call("GET", at("subjects", id));
  const metadata = Object.entries(person.metadata).map(([key, value]) => [
    name(key),
    name(asText(value)),
  ]);
  const hand = person.palms.length === 1 ? person.palms[0].hand : undefined;
  const columns = ["Hand", "Band", "Enrolled", "Device", ""];
  return [
    button("← All subjects", () => go("subjects"), { look: "link.back" }),
    heading(
      name(id),
      count(person.palms.length, "palm"),
      button("Rename", () => rename(id)),
      button("Merge", () => merge(id)),
      may("admin") && button("Export", () => download(person)),
      button("Erase", () => erase(person), { look: "caution" }),
    ),
    h(
      "section.card.stack",
      h(
        "div.bar",
        h("h2", "Details"),
        button("Edit", () => edit(person)),
      ),
      facts([
        ["Enrolled", when(person.created_at)],
        ["Expires", person.expires_at ? when(person.expires_at) : "Never"],
        ["Pseudonym in logs", h("code", person.pseudonym)],
        ["Metadata", metadata.length ? facts(metadata) : "None"],
      ]),
    ),
    h(
      "section.card.stack",
      h(
        "div.bar",
        h("h2", "Samples"),
        may("enrol") && button("Add images", () => go("enrol", { subject: id, hand })),
      ),
      person.samples.length
        ? table(columns, person.samples.map(sampleRow))
        : h("p.muted", "None. No search can find this subject."),
    ),
  ];
}

function sampleRow({ id, hand, band, created_at: created, device }) {
  async function submit() {
    await call("DELETE", at("samples", id));
    toast("The sample is erased.");
    redraw();
  }
  const remove = () =>
    confirm(
      "Erase this sample?",
      "Erase",
      submit,
      "Its image and template are erased. The subject stays.",
    );
  const action = button("Erase sample", remove, { look: "caution" });
  return [
    HANDS[hand],
    BANDS[band],
    when(created),
    device ? name(device) : h("span.muted", "Not stated"),
    action,
  ];
}

function rename(id) {
  async function submit(values) {
    const body = { subject: values.subject.trim() };
    const { subject } = await call("PATCH", at("subjects", id), { body });
    toast(["Renamed to ", name(subject), "."]);
    go("subjects", { subject });
  }
  const input = h("input", { name: "subject", required: true, maxlength: 128, value: id });
  ask(
    "Rename subject",
    { label: "Rename", submit },
    field("New id", input, "Searches give the new id from now on."),
  );
  input.select();
}

function edit(person) {
  const fields = detailFields(person);
  async function submit(values) {
    // Only what was touched is sent, so that an expiry keeps its seconds.
    const touched = ([key]) => {
      const control = document.querySelector(`dialog [name=${key}]`);
      return control.value !== control.defaultValue;
    };
    const body = Object.fromEntries(Object.entries(readDetails(values)).filter(touched));
    await call("PATCH", at("subjects", person.subject), { body });
    toast("Saved.");
    redraw();
  }
  ask("Edit details", { label: "Save", submit }, fields);
}

function merge(source) {
  const suggestions = h("datalist", { id: "targets" });
  async function suggest() {
    const page = await call("GET", "v1/subjects", { query: { q: input.value, limit: 10 } }).catch(
      () => null,
    );
    const others = page?.items.filter(({ subject }) => subject !== source) ?? [];
    fill(
      suggestions,
      others.map(({ subject }) => h("option", { value: subject })),
    );
  }
  async function submit({ target }) {
    const { subject } = await call("POST", "v1/merge", { body: { source, target } });
    toast(["Merged into ", name(subject), "."]);
    go("subjects", { subject });
  }
  const input = h("input", {
    name: "target",
    required: true,
    maxlength: 128,
    list: "targets",
    oninput: suggest,
  });
  const text = [
    "The samples of ",
    h("strong", name(source)),
    " move to the other subject, and this id ceases to exist.",
  ];
  confirm(
    "Merge two ids of one person",
    "Merge",
    submit,
    text,
    field("Merge into", input),
    suggestions,
  );
  suggest();
}

function erase({ subject, samples }) {
  async function submit() {
    await call("DELETE", at("subjects", subject));
    toast("The subject is erased.");
    history.replaceState(null, "");
    redraw();
  }
  const text = [
    "The id ",
    h("strong", name(subject)),
    `, its metadata and ${count(samples.length, "sample")} are erased.`,
  ];
  confirm("Erase this subject?", "Erase", submit, text);
}

async function download({ subject, pseudonym }) {
  const response = await send("GET", at("admin/export", subject));
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `palmary-export-${pseudonym}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
