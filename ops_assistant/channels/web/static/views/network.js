import { words } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Badge, Facts } from "../parts/widgets.js";
import { LocatedTable } from "./fleet.js";

const COLUMNS = [
  ["Port", ({ port, protocol }) => html`${port} <span class="muted">${protocol}</span>`],
  ["Address", ({ address }) => html`<code>${address}</code>`],
  ["Process", ({ owner, user }) => (owner ? `${owner.unit ?? owner.name} (${owner.pid})` : `one of ${user}'s`), "wide"],
  [
    "Waiting",
    ({ accept_queue }) => (accept_queue ? html`<${Badge} tone="warning">${accept_queue}<//>` : accept_queue),
    "figure",
  ],
];

export function Network({ data }) {
  const states = Object.entries(data.tcp_connections).map(([state, total]) => [words(state.toLowerCase()), total]);
  return html`<${LocatedTable} columns=${COLUMNS} rows=${data.listeners} /><${Facts} of=${Object.fromEntries(states)} />`;
}
