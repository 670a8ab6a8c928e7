// Make, set and erase galleries.

import { at, call, stored } from "../api.js";
import { demoButton } from "../demo.js";
import { ask, confirm } from "../dialogs.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { go, redraw } from "../navigation.js";
import { session } from "../session.js";
import { badge, button, field, heading, select, table, toast } from "../widgets.js";
import { BANDS, count, odds } from "../words.js";

const DEFAULT_FPIR = 1e-4;
const USUAL_FPIRS = [1e-3, 1e-4, 1e-5, 1e-6];
const COLUMNS = ["Gallery", "Holds", "Band", "Naming a stranger", ""];

export function galleries() {
  const add =
    !session.key.galleries && button([icon("plus"), "New gallery"], create, { look: "primary" });
  return [
    heading(
      "Galleries",
      "Separate sets of subjects. No search crosses from one to another.",
      demoButton(),
      add,
    ),
    h("section.card", table(COLUMNS, session.galleries.map(row))),
  ];
}

function row(gallery) {
  const { name, subjects, palms, bands, fpir } = gallery;
  return [
    [
      button(name, () => go("subjects", { gallery: name }), { look: "link" }),
      " ",
      name === stored.gallery && badge("In use", "good"),
    ],
    `${count(subjects, "subject")}, ${count(palms, "palm")}`,
    bands.map((band) => BANDS[band]).join(", ") || h("span.muted", "None yet"),
    `Aims for ${odds(fpir)}`,
    h(
      "div.actions",
      button("Edit", () => edit(gallery)),
      button("Erase", () => erase(gallery), { look: "caution" }),
    ),
  ];
}

function fpirField(chosen) {
  const rates = [...new Set([...USUAL_FPIRS, chosen])].sort((a, b) => b - a);
  const options = rates.map((rate) => [rate, `${odds(rate)} searches`]);
  const hint =
    "The gallery's fpir. A smaller chance raises the threshold, so enrolled people are turned away more often.";
  return field(
    "Accepted chance of naming a stranger",
    select(options, chosen, { name: "fpir" }),
    hint,
  );
}

function create() {
  async function submit({ name, fpir }) {
    const body = { name: name.trim(), fpir: Number(fpir) };
    await call("POST", "v1/admin/galleries", { body });
    go("galleries", { gallery: body.name });
  }
  const rule = "Up to 64 of A–Z, a–z, 0–9, _ . and -, starting with a letter or digit.";
  const input = h("input", {
    name: "name",
    required: true,
    pattern: "\\s*[A-Za-z0-9][\\w.\\-]{0,63}\\s*",
    title: rule,
  });
  ask(
    "New gallery",
    { label: "Create", submit },
    field("Name", input, rule),
    fpirField(DEFAULT_FPIR),
  );
}

function edit({ name, fpir }) {
  async function submit(values) {
    await call("PATCH", at("admin/galleries", name), { body: { fpir: Number(values.fpir) } });
    toast("Saved.");
    redraw();
  }
  ask(`Edit ${name}`, { label: "Save", submit }, fpirField(fpir));
}

function erase({ name, subjects }) {
  async function submit(values) {
    if (values.name.trim() !== name) throw new Error(`Type ${name} to erase it.`);
    await call("DELETE", at("admin/galleries", name));
    toast(`The gallery ${name} is erased.`);
    redraw();
  }
  const text = `This erases ${count(subjects, "subject")}, with all their samples.${name === "default" ? " The empty gallery stays." : ""}`;
  confirm(
    `Erase ${name}?`,
    "Erase",
    submit,
    text,
    field("Type the gallery's name", h("input", { name: "name", required: true })),
  );
}
