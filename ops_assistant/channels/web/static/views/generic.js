// Any JSON: lists of flat records become tables, other objects labelled values.

import { formatFor, words } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Code, Facts, Few, Table } from "../parts/widgets.js";

const MAX_DEPTH = 3;
const MAX_COLUMNS = 8;

const isPlain = (value) => value === null || typeof value !== "object";
const isFlatRecord = (value) => !isPlain(value) && !Array.isArray(value) && Object.values(value).every(isPlain);
const labelOf = (name) => words(name.replace(/_(bytes(_per_second)?|seconds)$/, ""));

function draw(value, name, depth) {
  if (typeof value === "number" && /_(bytes|second|seconds|percent)$/.test(name)) return formatFor(name)(value);
  if (isPlain(value)) return value === null ? null : String(value);
  if (Object.keys(value).length === 0) return null;
  if (depth > MAX_DEPTH) return html`<${Code} text=${JSON.stringify(value, null, 2)} />`;
  if (Array.isArray(value)) return list(value, name, depth);
  // Built from entries, so that two names with the same label both stay.
  const rows = Object.entries(value).map(([key, inner]) => ({ [labelOf(key)]: draw(inner, key, depth + 1) }));
  return rows.map((row) => html`<${Facts} class="pairs" of=${row} />`);
}

function list(items, name, depth) {
  const keys = items.every(isFlatRecord) ? [...new Set(items.flatMap(Object.keys))] : [];
  if (keys.length > 0 && keys.length <= MAX_COLUMNS) {
    const columns = keys.map((key) => [labelOf(key), (row) => draw(row[key] ?? null, key, depth), "wraps"]);
    return html`<${Table} columns=${columns} rows=${items} />`;
  }
  return html`<${Few} items=${items} limit=${10}>${(shown) => html`
    <ul class="items">${shown.map((item) => html`<li>${draw(item, name, depth + 1)}</li>`)}</ul>`}<//>`;
}

export function Generic({ data: { coverage, truncated, ...rest } }) {
  return html`<div class="generic">${draw(rest, "", 0) ?? html`<span class="muted">Empty.</span>`}</div>`;
}
