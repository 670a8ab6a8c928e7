// The fields for a subject's metadata and expiry, which enrolling and editing share.

import { h } from "../dom.js";
import { field } from "../widgets.js";

export function detailFields({ metadata = {}, expires_at: expiry } = {}) {
  const json = Object.keys(metadata).length ? JSON.stringify(metadata, null, 2) : "";
  const text = h(
    "textarea",
    { name: "metadata", rows: 4, spellcheck: "false", placeholder: '{"team": "night"}' },
    json,
  );
  const time = h("input", {
    name: "expires_at",
    type: "datetime-local",
    min: localTime(new Date()),
    value: expiry && localTime(new Date(expiry)),
  });
  return [
    field("Metadata", text, "A JSON object of your own."),
    field("Erase automatically on", time, "In this computer's time zone. Blank sets no date."),
  ];
}

/** Return the fields as the service takes them. Metadata stays text, so no number is rounded. */
export function readDetails({ metadata, expires_at: expiry }) {
  return {
    metadata: metadata.trim() || null,
    expires_at: expiry ? new Date(expiry).toISOString() : null,
  };
}

function localTime(date) {
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
