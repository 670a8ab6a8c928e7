// Store the images of one palm under a subject.

import { at, call, stored, withImages } from "../api.js";
import { CapturePanel } from "../capture/panel.js";
import { fill, h } from "../dom.js";
import { go } from "../navigation.js";
import { may } from "../session.js";
import { button, checkbox, field, form, heading, name, notice, segments } from "../widgets.js";
import { count } from "../words.js";
import { detailFields, readDetails } from "./details.js";
import { subjectLink } from "./subjects.js";

const HANDS = { left: "Left", right: "Right", unspecified: "Not stated" };

export function enrol({ subject: known, hand = "unspecified" }, signal) {
  const [outcome, existing] = [h("div", { role: "status" }), h("span")];
  const panel = new CapturePanel("enrol", signal);
  const id = h("input", {
    name: "subject",
    required: true,
    maxlength: 128,
    value: known,
    onchange: lookUp,
  });
  const subject = () => (id.value === known ? known : id.value.trim());

  async function lookUp() {
    const asked = subject();
    const found =
      asked && may("manage") && (await call("GET", at("subjects", asked)).catch(() => null));
    const text = found
      ? "This subject exists, so the images will be added to theirs."
      : "Your own id for the person, such as a name or a staff number.";
    if (asked === subject()) fill(existing, text).className = found ? "warn" : "";
  }

  async function submit(values) {
    fill(outcome);
    if (!panel.shots.length) throw new Error("Add at least one image of the palm.");
    const fields = {
      ...values,
      ...readDetails(values),
      subject: subject(),
      input: panel.input.value,
    };
    const reply = await call("POST", "v1/enrol", { body: withImages(panel.shots, fields) });
    panel.clear();
    // Nothing of this person, least of all an override, may carry over to the next.
    details.reset();
    id.value = "";
    details.elements.hand.value = "unspecified";
    lookUp();
    const next = may("identify") && button("Try a search", () => go("identify"), { look: "link" });
    const who = may("manage") ? subjectLink(reply.subject) : name(reply.subject);
    fill(
      outcome,
      notice("good", "Enrolled ", who, ` with ${count(reply.samples.length, "image")}. `, next),
    );
  }

  const details = form(
    { label: "Enrol", submit, explain },
    field("Subject", id, existing),
    h("div.field", h("span.label", "Hand"), segments("Hand", "hand", HANDS, hand)),
    h(
      "details",
      h("summary", "More options"),
      h("div.stack", detailFields(), may("manage") && overrides()),
    ),
  );
  lookUp();
  return [
    heading("Enrol", [
      "Store one palm, best from two or three images, in the gallery ",
      h("strong", stored.gallery),
      ".",
    ]),
    h(
      "div.columns",
      panel.element,
      h("section.card.stack", h("h2", "Whose palm is it?"), details, outcome),
    ),
  ];
}

function overrides() {
  return [
    checkbox(
      { name: "replace", value: "true" },
      "Replace this hand's samples",
      "The earlier ones are erased.",
    ),
    checkbox(
      { name: "allow_duplicate", value: "true" },
      "Allow a duplicate",
      "Enrol even if another subject or hand has this palm.",
    ),
  ];
}

function explain({ kind, problem, advice }) {
  const owner = kind === "duplicate-palm" && problem.subjects?.[0];
  return owner
    ? ["This palm is already enrolled under ", subjectLink(owner), ". Nothing was stored."]
    : advice;
}
