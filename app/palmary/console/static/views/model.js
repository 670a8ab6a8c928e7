// The state of a gallery's models, kept current while the view is open.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { badge, button, empty, heading, notice, table, toast } from "../widgets.js";
import { BANDS, count, when } from "../words.js";

const POLL_MS = 3000;
const COLUMNS = ["Band", "State", "Version", "Trained on", "Last trained"];
const STATES = {
  ready: ["Ready", "good", "It has seen every change."],
  pending: ["Pending", "warn", "New palms are found all the same."],
  training: ["Training", "warn", "Searches go on meanwhile."],
  failed: ["Failed", "bad", "The last model stays in use."],
};

export async function model(_, signal) {
  const card = h("section.card");
  const fetchState = () => call("GET", "v1/admin/model");
  const show = (models) => fill(card, listing(models));

  async function retrain() {
    const models = await call("POST", "v1/admin/retrain", { query: { wait: true } });
    show(models);
    toast(
      Object.keys(models.bands).length
        ? "The new model is in use."
        : "There is nothing to train on yet.",
    );
  }

  async function poll() {
    if (signal.aborted) return;
    if (!document.hidden)
      await fetchState().then(show, (error) => fill(card, notice("bad", error.message)));
    setTimeout(poll, POLL_MS);
  }

  show(await fetchState());
  setTimeout(poll, POLL_MS);
  const summary =
    "Each band's model trains itself soon after samples change. Searches never wait for it.";
  return [heading("Model", summary, button("Retrain now", retrain, { look: "primary" })), card];
}

function listing({ bands }) {
  const rows = Object.entries(bands).map(row);
  return rows.length
    ? table(COLUMNS, rows)
    : empty("model", "No model yet", "This gallery gets one with its first palm.");
}

function row([band, { state, version, palms, samples, trained_at: trained, error }]) {
  const [label, tone, meaning] = STATES[state];
  return [
    h("strong", BANDS[band]),
    [badge(label, tone), h("small", meaning), error && h("small.bad", error)],
    version,
    `${count(palms, "palm")}, ${count(samples, "sample")}`,
    trained ? when(trained) : "Never",
  ];
}
