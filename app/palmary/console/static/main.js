// Start the console, and draw the view that the URL names.

import { stored } from "./api.js";
import { fill, h } from "./dom.js";
import { place, redraw } from "./navigation.js";
import { may, refreshGalleries, session, signIn, signOut } from "./session.js";
import { sidebar } from "./sidebar.js";
import { activity } from "./views/activity.js";
import { enrol } from "./views/enrol.js";
import { galleries } from "./views/galleries.js";
import { identify } from "./views/identify.js";
import { keys } from "./views/keys.js";
import { model } from "./views/model.js";
import { signInView } from "./views/sign-in.js";
import { subject } from "./views/subject.js";
import { subjects } from "./views/subjects.js";
import { button, empty } from "./widgets.js";

// `draw` gets the place and a signal that fires when the view is left. It returns the content.
const VIEWS = [
  { id: "identify", title: "Identify", scopes: ["identify", "verify"], draw: identify },
  { id: "enrol", title: "Enrol", scopes: ["enrol"], draw: enrol },
  {
    id: "subjects",
    title: "Subjects",
    scopes: ["manage"],
    draw: (where) => (where.subject ? subject(where) : subjects(where)),
  },
  { id: "galleries", title: "Galleries", scopes: ["admin"], draw: galleries },
  { id: "keys", title: "Keys", scopes: ["admin"], draw: keys },
  { id: "model", title: "Model", scopes: ["admin"], draw: model },
  { id: "activity", title: "Activity", scopes: ["admin"], draw: activity },
];
const NOTHING = {
  title: "No access",
  draw: () => empty("keys", "Nothing to show", "This key has no scope that the console uses."),
};

const app = document.getElementById("app");
let visit = new AbortController();

async function draw() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (!session.key) return showSignIn();
  const views = VIEWS.filter(({ scopes }) => may(...scopes));
  const view = views.find(({ id }) => id === place().view) ?? views[0] ?? NOTHING;
  // Until the next view has arrived, the last one must not act on what may be another gallery.
  app.querySelector("main")?.setAttribute("inert", "");
  const content = await refreshGalleries()
    .then(() => view.draw(place(), signal))
    .catch(failure);
  if (signal.aborted) return;
  const choosingGallery = document.activeElement.name === "gallery";
  document.title = `${view.title} · Palmary`;
  fill(app, sidebar(views, view), h("main", content));
  app.querySelector(choosingGallery ? "[name=gallery]" : "h1")?.focus();
}

function failure(error) {
  return empty("warning", "This cannot be shown", error.message, button("Try again", redraw));
}

function showSignIn(message) {
  fill(app, signInView(message)).querySelector("input").focus();
}

addEventListener("popstate", draw);
addEventListener("keyrefused", signOut);
// A file dropped beside its target would make the browser leave the console to show it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}

if (stored.secret) signIn(stored.secret).then(draw, (error) => showSignIn(error.message));
else showSignIn();
