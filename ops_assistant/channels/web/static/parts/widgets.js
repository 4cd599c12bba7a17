// Small pieces that every page uses. A tone is `critical`, `warning`, `good` or `info`.

import { html, useState } from "../lib/ui.js";

export const TONE_ICONS = { critical: "circle-alert", warning: "triangle-alert", good: "circle-check", info: "info" };

export const Icon = ({ name, tone = "" }) =>
  html`<svg class="icon icon-${name} ${tone}" aria-hidden="true">
    <use href="/static/vendor/lucide.svg#${name}" />
  </svg>`;

export const Spinner = () => html`<${Icon} name="loader-circle" />`;

export const IconButton = ({ icon, label, ...rest }) =>
  html`<button type="button" class="icon-button" aria-label=${label} title=${label} ...${rest}>
    <${Icon} name=${icon} />
  </button>`;

export const Badge = ({ tone = "", children }) => html`<span class="badge ${tone}">${children}</span>`;

export const Note = ({ tone = "info", children, ...rest }) =>
  html`<div class="note ${tone}" ...${rest}><${Icon} name=${TONE_ICONS[tone]} /><div>${children}</div></div>`;

export const Problem = ({ error }) => error && html`<${Note} tone="critical" role="alert">${error.message}<//>`;

export const Loading = () => html`<p class="loading" role="status"><${Spinner} /> Loading…</p>`;

/** What `useLoad` returned: its failure, a spinner, or `children(data)`. */
export const Loaded = ({ from: { data, error }, children }) =>
  html`<${Problem} error=${error} />${data ? children(data) : !error && html`<${Loading} />`}`;

export function CopyButton({ text, label = "Copy" }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (!navigator.clipboard) return null;
  return html`<${IconButton} icon=${copied ? "check" : "copy"} label=${copied ? "Copied" : label} onClick=${copy} />`;
}

export const Code = ({ text }) =>
  html`<div class="code"><pre tabindex="0">${text}</pre><${CopyButton} text=${text} /></div>`;

/** Its content is drawn, and loads what it needs, only once it is open. */
export function Disclosure({ summary, children, class: name = "", startOpen = false }) {
  const [chosen, setChosen] = useState();
  const open = chosen ?? startOpen;
  return html`<div class="disclosure ${name}">
    <button type="button" aria-expanded=${open} onClick=${() => setChosen(!open)}>
      ${summary}<${Icon} name="chevron-right" />
    </button>
    ${open && html`<div class="disclosed">${children}</div>`}
  </div>`;
}

export function Tabs({ names, shown, onChoose }) {
  const tab = (name) =>
    html`<button type="button" aria-pressed=${name === shown} onClick=${() => onChoose(name)}>${name}</button>`;
  return html`<div class="tabs">${names.map(tab)}</div>`;
}

/** Draws the first `limit` items, and the others on request. */
export function Few({ items, limit, children }) {
  const [all, setAll] = useState(false);
  const cut = !all && items.length > limit + 1;
  return html`${children(cut ? items.slice(0, limit) : items)}
  ${cut && html`<button type="button" class="more"
    onClick=${() => setAll(true)}>Show ${items.length - limit} more</button>`}`;
}

/** Draws `children`, which load the next page of a list, on request. */
export function Older({ label, children }) {
  const [wanted, setWanted] = useState(false);
  return wanted
    ? children
    : html`<button type="button" class="more" onClick=${() => setWanted(true)}>${label}</button>`;
}

/** A column is `[heading, cell(row), class]`. */
export const Table = ({ columns, rows, limit = 10, keyOf }) =>
  rows.length > 0 &&
  html`<${Few} items=${rows} limit=${limit}>${(shown) => html`
    <div class="scrolls" tabindex="0">
      <table>
        <thead><tr>${columns.map(([heading, , name]) => html`<th class=${name}>${heading}</th>`)}</tr></thead>
        <tbody>
          ${shown.map((row) => html`<tr key=${keyOf?.(row)}>${columns.map(([, cell, name]) =>
            html`<td class=${name}>${cell(row)}</td>`)}</tr>`)}
        </tbody>
      </table>
    </div>`}<//>`;

/** Labelled values. Those that are missing are left out. */
export const Facts = ({ of, class: name = "facts" }) =>
  html`<dl class=${name}>
    ${Object.entries(of)
      .filter(([, value]) => value || value === 0)
      .map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}
  </dl>`;
