// Call the service. Paths are relative, so the console also works under a proxy's prefix.

/** The key and the chosen gallery last as long as the tab. */
export const stored = sessionStorage;

/** A failed call. `kind` is the last part of the problem document's type. */
export class Problem extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
    this.kind = problem.type?.split(":").at(-1);
  }

  /** The message, with a refused image named by its file, since a person sees no fields. */
  get advice() {
    const image = this.kind === "image-refused" && this.problem.errors[0];
    return image ? `${image.file}: ${image.message}` : this.message;
  }
}

/** Make a call in the chosen gallery, or in `gallery` (null for none), and return its reply. */
export async function call(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : JSON.parse(await response.text(), keepLongNumbers);
}

export async function send(method, path, { gallery = stored.gallery, query, body, key } = {}) {
  const search = new URLSearchParams(filled({ gallery, ...query }));
  const headers = { authorization: `Bearer ${key ?? stored.secret}` };
  if (body?.constructor === Object)
    body = new Blob([JSON.stringify(body)], { type: "application/json" });
  const response = await fetch(`${path}?${search}`, { method, headers, body }).catch(() => {
    throw new Problem({ detail: "The service cannot be reached. Check that it is running." });
  });
  if (response.ok) return response;
  if (response.status === 401 && !key) dispatchEvent(new Event("keyrefused"));
  const fallback = { detail: `Something other than Palmary answered, with ${response.status}.` };
  const problem = await response.json().catch(() => null);
  throw new Problem(problem?.detail ? problem : fallback);
}

/** Make the body of a call with images. Each shot has a `band` and a `file`. */
export function withImages(shots, fields = {}) {
  const form = new FormData();
  for (const [name, value] of filled(fields)) form.append(name, value);
  for (const { band, file } of shots) form.append(band, file);
  return form;
}

export function at(collection, id) {
  return `v1/${collection}/${encodeURIComponent(id)}`;
}

function filled(fields) {
  return Object.entries(fields).filter(([, value]) => value);
}

// A 20-digit badge number in metadata would otherwise be rounded, and saved back so.
function keepLongNumbers(_, value, context) {
  const long = Number.isInteger(value) && !Number.isSafeInteger(value);
  return long && context ? JSON.rawJSON(context.source) : value;
}
