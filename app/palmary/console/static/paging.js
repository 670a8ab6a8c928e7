// A table that grows a page at a time.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, table } from "./widgets.js";

/** Fetch the first page of a list, and return its table, or `otherwise` if it has no rows. */
export async function pagedTable(path, query, columns, row, otherwise) {
  let page = await call("GET", path, { query });
  if (!page.items.length) return otherwise;
  const element = table(columns, page.items.map(row));
  const footer = h("div.more");

  async function more() {
    page = await call("GET", path, { query: { ...query, cursor: page.next_cursor } });
    const rows = [...table(columns, page.items.map(row)).tBodies[0].rows];
    element.tBodies[0].append(...rows);
    rows[0]?.querySelector("button")?.focus();
    if (!page.next_cursor) fill(footer);
  }

  return [element, fill(footer, page.next_cursor && button("Show more", more))];
}
