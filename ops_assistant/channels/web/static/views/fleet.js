// What a result from several hosts adds: who did not answer, who stands out, and whose clock is off.

import { count, duration, number } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Badge, Disclosure, Icon, Table } from "../parts/widgets.js";

export const REASONS = {
  unreachable: "unreachable",
  timeout: "no answer",
  lost: "lost",
  denied: "not allowed",
  failed: "error",
  unsupported: "lacks the tool",
};

/** A merged row's hosts, or a single row's host. */
export function hostsOf({ host, hosts = host ? [host] : [], host_count = hosts.length }, shown = 2) {
  const named = hosts.slice(0, host_count > shown + 1 ? shown : shown + 1);
  const hidden = host_count - named.length;
  return named.join(", ") + (hidden ? ` and ${number(hidden)} more` : "");
}

/** The groups of hosts that should have answered. One that lacks the service is not among them. */
export const unheard = (result) => result?.fleet?.unanswered.filter(({ reason }) => reason in REASONS) ?? [];

export const clockOffset = (seconds) => `${duration(Math.abs(seconds))} ${seconds > 0 ? "ahead" : "behind"}`;

export const Labels = ({ of }) =>
  Object.entries(of).map(([key, value]) => html`<code class="muted">${key}=${value}</code> `);

/** A table that gains a column where its rows come from several hosts. */
export const LocatedTable = ({ columns, rows, limit }) =>
  html`<${Table} columns=${rows.some(({ host }) => host) ? [...columns, ["Host", (row) => hostsOf(row, 1)]] : columns}
    rows=${rows} limit=${limit} />`;

/** With several hosts, a figure is that of the worst one. */
export const on = (label, { host }) => (host ? `${label} on ${host}` : label);

export function Reach({ result }) {
  if (!result?.fleet) return null;
  const { asked, answered, outliers, clock_offset_seconds: clocks } = result.fleet;
  const explained = result.findings?.flatMap(({ severity, hosts }) => (severity === "info" ? [] : hosts)) ?? [];
  const odd = outliers.filter(({ host }) => !explained.includes(host));
  const offsets = Object.entries(clocks).map(([host, seconds]) => `${host} is ${clockOffset(seconds)}`);

  return html`
    ${unheard(result).map(
      (group) =>
        html`<${Fold} icon="triangle-alert" tone="warning" line="${hostsOf(group, 5)}: ${REASONS[group.reason]}">
          ${group.host_count > 6 && html`<p>${hostsOf(group, Infinity)}</p>`}<p class="verbatim">${group.detail}</p>
        <//>`,
    )}
    ${
      odd.length > 0 &&
      html`<${Fold} icon="info" line="Unlike the other hosts: ${odd.map(({ host }) => host).join(", ")}">
        ${odd.flatMap(({ host, differences }) =>
          differences.map(
            ({ what, value, usual }) => html`<p>${host}: <code>${what}</code> is ${`${value}, usually ${usual}`}</p>`,
          ),
        )}
      <//>`
    }
    ${offsets.length > 0 && html`<p class="gaps">Clocks: ${offsets.join(", ")}.</p>`}
    <p class="gaps">From ${answered > 1 ? `${number(answered)} of ${count(asked, "host")}` : result.host}</p>`;
}

const Fold = ({ icon, tone, line, children }) =>
  html`<${Disclosure} class="gaps"
    summary=${html`<${Icon} name=${icon} tone=${tone} /><span class="clipped">${line}</span>`}>${children}<//>`;

const INVENTORY = [
  ["Host", ({ name }) => name],
  ["Labels", ({ labels }) => html`<${Labels} of=${labels} />`, "wide wraps"],
];

export const Inventory = ({ data }) =>
  html`<p class="caption">${count(data.total, "host")}</p><${Table} columns=${INVENTORY} rows=${data.hosts} />`;

/** A rolling restart, with a row for every host that was confirmed. */
export function Roll({ data }) {
  const operations = new Map(data.operations.map((operation) => [operation.host, operation]));
  const rowsOf = (names, tone, state) =>
    names.map((name) => ({ name, tone, state: state ?? operations.get(name)?.outcome ?? "done" }));
  const rows = [
    ...rowsOf(data.failed, "critical"),
    ...rowsOf(data.done, "good"),
    ...rowsOf(data.untouched, "", "not touched"),
  ];
  const columns = [
    ["Host", ({ name }) => name],
    ["State", ({ tone, state }) => html`<${Badge} tone=${tone}>${state.replace("_", " ")}<//>`],
    ["Report", ({ name }) => operations.get(name)?.message, "wide wraps"],
  ];
  return html`<p class="caption">${data.done.length} of ${count(rows.length, "host")}</p>
    <${Table} columns=${columns} rows=${rows} />`;
}
