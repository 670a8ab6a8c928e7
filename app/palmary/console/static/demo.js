// A gallery of drawn hands, to try the console without enrolling anyone.

import { call, send, stored, withImages } from "./api.js";
import { h } from "./dom.js";
import { go } from "./navigation.js";
import { may, session } from "./session.js";
import { button, toast } from "./widgets.js";

const GALLERY = "synthetic-demo";
const ENROLLED = [1, 2, 3, 4, 5, 6, 7, 8];
const PROBES = [1, 2, 3, 4, 9, 10];
const PROBE_SHOT = 2;

const subjectOf = (palm) => `demo-${palm}`;
const pathOf = (palm, shot) => `console/demo/${palm}-${shot}.jpg`;

export function demoButton(look) {
  return may("admin") && !session.key.galleries && button("Load demo palms", load, { look });
}

/** Offer hands to search for, if the demo is the chosen gallery. `use` gets a list of files. */
export function demoProbes(use) {
  const probe = (palm) =>
    button(
      [
        h("img", { src: pathOf(palm, PROBE_SHOT), alt: "" }),
        ENROLLED.includes(palm) ? subjectOf(palm) : "Stranger",
      ],
      async () => use([await hand(palm, PROBE_SHOT)]),
      { look: "probe" },
    );
  return (
    stored.gallery === GALLERY &&
    h(
      "div.stack.tight",
      h("small", "Or try a drawn hand. It shows the steps, not the accuracy."),
      h("div.probes", PROBES.map(probe)),
    )
  );
}

async function load() {
  const options = { gallery: null, body: { name: GALLERY } };
  await call("POST", "v1/admin/galleries", options).catch(unless("name-taken"));
  const { items } = await call("GET", "v1/subjects", { gallery: GALLERY });
  const missing = ENROLLED.filter((palm) => !items.some((s) => s.subject === subjectOf(palm)));
  for (const palm of missing) await enrol(palm);
  toast(`Drawn hands are enrolled in the gallery ${GALLERY}.`);
  go("identify", { gallery: GALLERY });
}

async function enrol(palm) {
  const files = await Promise.all([hand(palm, 0), hand(palm, 1)]);
  const shots = files.map((file) => ({ band: "white", file }));
  const body = withImages(shots, { subject: subjectOf(palm), metadata: '{"synthetic": true}' });
  // The subject may have been renamed since the last time.
  await call("POST", "v1/enrol", { gallery: GALLERY, body }).catch(unless("duplicate-palm"));
}

async function hand(palm, shot) {
  const response = await send("GET", pathOf(palm, shot), { gallery: null });
  return new File([await response.blob()], `drawn-hand-${palm}.jpg`);
}

function unless(kind) {
  return (error) => {
    if (error.kind !== kind) throw error;
  };
}
