// Every host in one table, those in trouble first. Rows fill in as the hosts answer.

import { useAsking } from "../chat/asking.js";
import { getLines } from "../lib/api.js";
import { count, percent } from "../lib/format.js";
import { paced, useLoad } from "../lib/hooks.js";
import { App, html, useContext, useState } from "../lib/ui.js";
import { Page } from "../parts/page.js";
import { Badge, Loading, Problem, Table } from "../parts/widgets.js";
import { clockOffset, Labels, REASONS } from "../views/fleet.js";

const REFRESH_SECONDS = 30;
// In the order of the table.
const STATES = { critical: "critical", ...REASONS, warning: "warning", waiting: "asking…", healthy: "healthy" };
const TONES = { critical: "critical", healthy: "good", waiting: "", denied: "" };
const rank = ({ state }) => Object.keys(STATES).indexOf(state);
const StateBadge = ({ state, children }) =>
  html`<${Badge} tone=${TONES[state] ?? "warning"}>${children}${STATES[state]}<//>`;

function updated(rows, news) {
  const byName = new Map(news.map((row) => [row.name, row]));
  return rows.map((row) => byName.get(row.name) ?? row);
}

export function Hosts() {
  const [wanted, setWanted] = useState("");
  const choose = (event) => {
    event.preventDefault();
    setWanted(event.currentTarget.elements.hosts.value.trim());
  };
  return html`<${Page} title="Hosts">
    <div class="stack">
      <form role="search" onChange=${choose} onSubmit=${choose}>
        <label class="field">Names, globs or labels
          <input name="hosts" placeholder="web-*,env=prod" autocapitalize="none" autocomplete="off" />
        </label>
      </form>
      <${HostTable} key=${wanted} wanted=${wanted} />
    </div>
  <//>`;
}

function HostTable({ wanted }) {
  const asking = useAsking();
  const [rows, setRows] = useState();
  async function load() {
    const lines = getLines("/hosts", { hosts: wanted });
    const { value: everyHost } = await lines.next();
    // While a host is asked again, its last row stays.
    setRows((old = []) => updated(everyHost, old));
    for await (const news of lines) setRows((old) => updated(old, news));
  }
  const { error } = useLoad(load, [], paced(REFRESH_SECONDS, useContext(App).me));
  if (!rows) return error ? html`<${Problem} error=${error} />` : html`<${Loading} />`;

  const sorted = rows.toSorted((one, other) => rank(one) - rank(other));
  const host = ({ name, labels, trouble, clock_offset_seconds: offset }) =>
    html`<button type="button" class="host-name" title="Diagnose ${name}" onClick=${() => asking.run(`/why on ${name}`)}>
        ${name}
      </button> <${Labels} of=${labels} />
      ${trouble.slice(0, 2).map((text) => html`<p class="muted">${text.split(" To allow it,")[0]}</p>`)}
      ${offset !== 0 && html`<p class="warning">Its clock is ${clockOffset(offset)}.</p>`}`;
  const columns = [
    ["Host", host, "about wraps"],
    ["State", ({ state }) => html`<${StateBadge} state=${state} />`],
    ["CPU", (row) => percent(row.cpu_percent), "figure desktop-only"],
    ["Memory", (row) => percent(row.memory_percent), "figure desktop-only"],
    ["Disk", (row) => percent(row.disk_percent), "figure desktop-only"],
  ];

  return html`<${Problem} error=${error ?? asking.error} />
    <div class="card result hosts" role="group" aria-label="Hosts">
      <h2>${count(rows.length, "host")}</h2>
      <p class="caption">
        ${[...Map.groupBy(sorted, ({ state }) => state)].map(
          ([state, { length }]) => html`<${StateBadge} state=${state}>${`${length} `}<//> `,
        )}
      </p>
      <${Table} columns=${columns} rows=${sorted} limit=${100} keyOf=${({ name }) => name} />
    </div>`;
}
