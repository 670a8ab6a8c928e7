// Search for a palm, among everyone or under one subject.

import { call, withImages } from "../api.js";
import { CapturePanel } from "../capture/panel.js";
import { demoButton } from "../demo.js";
import { fill, h } from "../dom.js";
import { go } from "../navigation.js";
import { currentGallery, may } from "../session.js";
import { button, empty, field, heading } from "../widgets.js";
import { noVerdict, verdict } from "./verdict.js";

const CANDIDATES = 3;

export function identify(_, signal) {
  const result = h("div.stack", { "aria-live": "polite" }, invitation());
  const panel = new CapturePanel("identify", signal, search);
  const claim = h("input", {
    onchange: search,
    autocomplete: "off",
    placeholder: may("identify") && "Anyone",
  });
  let latest;

  async function search() {
    const [shots, subject] = [panel.shots, claim.value.trim()];
    // The last answer must not stand beside the next person's image.
    fill(
      result,
      shots.length ? h("div.empty", { "aria-busy": "true" }, "Searching…") : invitation(),
    );
    const answer = (latest = shots.length ? decide(shots, subject, panel.input.value) : null);
    const content = await answer;
    if (!content || answer !== latest) return;
    fill(result, content).firstChild.scrollIntoView({ block: "nearest" });
  }

  const hint = "Give a subject's id to check that claim alone.";
  panel.element.append(field("Compare with", claim, hint));
  return [
    heading("Identify", "Find whose palm an image shows, or that it is nobody's."),
    h("div.columns", panel.element, h("section.card.result", { "aria-label": "Result" }, result)),
  ];
}

async function decide(shots, subject, input) {
  if (!subject && !may("identify"))
    return noVerdict("This key may only verify. Say whom to compare with.");
  const body = withImages(shots, { subject, input, top: may("manage") && CANDIDATES });
  try {
    const reply = await call("POST", subject ? "v1/verify" : "v1/identify", { body });
    const seen = await Promise.all(shots.map(({ inspection }) => inspection));
    return verdict(reply, seen.find(({ crop }) => crop)?.crop, subject);
  } catch (error) {
    return noVerdict(error.advice ?? error.message);
  }
}

function invitation() {
  if (currentGallery()?.palms !== 0) {
    return empty(
      "identify",
      "Ready",
      "Give an image, and the answer appears here. Nothing is stored.",
    );
  }
  const text = "Enrol a palm, or look around with drawn hands in a gallery of their own.";
  const actions = [demoButton("primary"), button("Enrol a palm", () => go("enrol"))];
  return empty("identify", "Nobody is enrolled in this gallery", text, actions);
}
