// The enrolled people: search, export and delete.

import { portrait } from "../answers.js";
import { fill, h } from "../dom.js";
import { button, confirmDialog, heading, placeholder, reporting } from "../widgets.js";
import { counted, day } from "../words.js";

const PAGE_SIZE = 24;
const TYPING_PAUSE_MS = 200;

export function subjectsView(session, signal) {
  const outlet = h("div");
  const list = h("ul.subjects");
  const ending = h("div.ending");
  const search = h("input", {
    type: "search",
    maxlength: 200,
    placeholder: "Search by name or id",
    "aria-label": "Search",
  });
  let listing = new AbortController();
  let typing;

  async function showPage(cursor) {
    fill(ending);
    const current = AbortSignal.any([signal, listing.signal]);
    const page = await nextPage(session, search.value.trim(), cursor, current);
    current.throwIfAborted();
    list.append(...page.items.map((subject) => card(session, subject, outlet, restart, current)));
    if (page.next_cursor) {
      const more = reporting(outlet, () => showPage(page.next_cursor));
      fill(ending, button("Show more", more));
    } else if (!list.children.length) {
      const why = search.value ? "Nobody matches this search." : "Nobody is enrolled yet.";
      fill(ending, placeholder("subjects", why));
    }
  }

  const restart = reporting(outlet, () => {
    listing.abort();
    listing = new AbortController();
    fill(list);
    return showPage();
  });

  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(restart, TYPING_PAUSE_MS);
  });
  restart();
  return [
    heading("Subjects", "The people enrolled in the collection.", search),
    outlet,
    list,
    ending,
  ];
}

// A search of a large collection can answer with empty pages before it finds anyone.
async function nextPage(session, search, cursor, signal) {
  const query = { search, limit: PAGE_SIZE, ...(cursor && { cursor }) };
  const page = await session.api.get(`${session.collectionPath}/subjects`, query, signal);
  if (page.items.length || !page.next_cursor) return page;
  return nextPage(session, search, page.next_cursor, signal);
}

function card(session, subject, outlet, deleted, signal) {
  const { id, name } = subject;
  const address = session.subjectPath(id);

  async function save() {
    const href = URL.createObjectURL(await session.api.download(`${address}/export`));
    h("a", { href, download: `${id}.json` }).click();
    URL.revokeObjectURL(href);
  }

  async function erase() {
    await session.api.delete(address);
    deleted();
  }

  const consequence = "Their faces, templates and details are erased. This cannot be undone.";
  const ask = () => confirmDialog(`Delete ${name || id}?`, consequence, "Delete", erase);
  return h(
    "li.card",
    {},
    portrait(session, id, name, signal),
    h(
      "div.who",
      {},
      h("bdi", {}, name || id),
      name && h("bdi.muted", {}, id),
      h(
        "span.footnote",
        {},
        `${counted(subject.enrollment_count, "clip")} · ${day(subject.created_at)}`,
      ),
    ),
    h(
      "div.actions",
      {},
      button("Export", reporting(outlet, save), "quiet"),
      button("Delete", ask, "quiet"),
    ),
  );
}
