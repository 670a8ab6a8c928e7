// Browse and search the subjects of a gallery.

import { demoButton } from "../demo.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { go } from "../navigation.js";
import { pagedTable } from "../paging.js";
import { currentGallery, may } from "../session.js";
import { badge, button, empty, heading, name, notice } from "../widgets.js";
import { asText, count, HANDS, when } from "../words.js";

const COLUMNS = ["Subject", "Palms", "Metadata", "Enrolled"];
const TYPING_MS = 200;

export function subjectLink(subject) {
  return button(name(subject), () => go("subjects", { subject }), { look: "link" });
}

export async function subjects() {
  const list = h("div", await found(""));
  let timer;

  async function search() {
    const q = input.value;
    const content = await found(q.trim()).catch((error) => notice("bad", error.message));
    if (q === input.value) fill(list, content);
  }

  const input = h("input", {
    type: "search",
    "aria-label": "Search by id",
    placeholder: "Search by id",
    maxlength: 128,
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(search, TYPING_MS);
    },
  });
  const { subjects: people, palms } = currentGallery() ?? {};
  const size = people
    ? `${count(people, "subject")} with ${count(palms, "palm")} in this gallery.`
    : "The people in this gallery.";
  const add =
    may("enrol") && button([icon("plus"), "Enrol a palm"], () => go("enrol"), { look: "primary" });
  return [heading("Subjects", size, add), h("section.card.stack", input, list)];
}

function found(q) {
  const nobody = q
    ? empty("subjects", "Nobody found", ["No id contains ", name(q), "."])
    : empty(
        "subjects",
        "Nobody is enrolled here",
        "Subjects appear with their first palm.",
        demoButton(),
      );
  return pagedTable("v1/subjects", { q }, COLUMNS, row, nobody);
}

function row({ subject, palms, metadata, created_at: created, expires_at: expiry }) {
  const images = (bands) =>
    count(
      Object.values(bands).reduce((a, b) => a + b, 0),
      "image",
    );
  const palm = ({ hand, bands }) => badge(`${HANDS[hand]}, ${images(bands)}`);
  const notes = Object.entries(metadata).map(([key, value]) => `${key}: ${asText(value)}`);
  return [
    subjectLink(subject),
    palms.length ? palms.map(palm) : badge("No images", "warn"),
    h("span.muted.clipped", name(notes.join(", ") || "None")),
    [when(created), expiry && h("small", `Expires ${when(expiry)}`)],
  ];
}
