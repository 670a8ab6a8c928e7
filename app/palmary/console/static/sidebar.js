// The frame around every view: the choice of gallery, the list of views, and the way out.

import { stored } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { go } from "./navigation.js";
import { may, session, signOut } from "./session.js";
import { button, field, name, select } from "./widgets.js";

export function brand() {
  return h("div.brand", h("img", { src: "console/icon.svg", alt: "" }), "Palmary");
}

export function sidebar(views, current) {
  const link = ({ id, title }) => {
    const onclick = (event) => {
      event.preventDefault();
      go(id);
    };
    const attributes = { href: `#${id}`, "aria-current": id === current.id && "page", onclick };
    return h("a", attributes, icon(id), title);
  };
  return h(
    "aside",
    brand(),
    field("Gallery", galleryChoice(current)),
    h("nav", { "aria-label": "Views" }, views.map(link)),
    h(
      "footer",
      h("a", { href: "docs", target: "_blank" }, icon("book"), "API reference"),
      button([icon("leave"), "Sign out"], signOut),
      h("small", "Key: ", name(session.key.name)),
    ),
  );
}

function galleryChoice(view) {
  const onchange = ({ target }) => go(view.id, { gallery: target.value.trim() || "default" });
  const attributes = { name: "gallery", onchange };
  // A key for all galleries that is no admin's may use any, but cannot list them.
  if (!may("admin") && !session.key.galleries)
    return h("input", { ...attributes, value: stored.gallery });
  return select(
    session.galleries.map(({ name }) => [name, name]),
    stored.gallery,
    attributes,
  );
}
