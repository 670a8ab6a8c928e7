// Who is signed in, and which galleries they can see.

import { call, stored } from "./api.js";

export const session = { key: null, galleries: [] };

export function may(...scopes) {
  return ["admin", ...scopes].some((scope) => session.key.scopes.includes(scope));
}

export async function signIn(secret) {
  session.key = await call("GET", "console/key", { gallery: null, key: secret });
  stored.secret = secret;
  await refreshGalleries();
}

export function signOut() {
  stored.clear();
  // A reload also drops every image and name that the page holds.
  location.reload();
}

/** Only an admin may list galleries. Other keys know the names that they are limited to. */
export async function refreshGalleries() {
  const named = session.key.galleries ?? [...new Set(["default", stored.gallery ?? "default"])];
  session.galleries = may("admin")
    ? (await call("GET", "v1/admin/galleries", { gallery: null })).items
    : named.map((name) => ({ name }));
  if (!currentGallery()) stored.gallery = session.galleries[0]?.name ?? "default";
}

export function currentGallery() {
  return session.galleries.find(({ name }) => name === stored.gallery);
}
