// Move between views. A subject's id is kept out of the URL, which the browser would remember.

import { stored } from "./api.js";

export function go(view, { gallery, ...state } = {}) {
  if (gallery) stored.gallery = gallery;
  history.pushState({ ...state, gallery: stored.gallery }, "", `#${view}`);
  redraw();
}

export function redraw() {
  dispatchEvent(new Event("popstate"));
}

/** An id belongs to its gallery: after a change of gallery, Back must not open its namesake. */
export function place() {
  const state = history.state?.gallery === stored.gallery ? history.state : {};
  return { ...state, view: location.hash.slice(1) };
}
