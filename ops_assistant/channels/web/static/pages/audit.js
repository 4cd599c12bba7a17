// The audit record, newest first. `#/audit/ID` shows one operation.

import { get } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { App, html, useContext, useState } from "../lib/ui.js";
import { Summary } from "../parts/decision.js";
import { Page } from "../parts/page.js";
import { Disclosure, Facts, Loaded, Older } from "../parts/widgets.js";
import { Reach } from "../views/fleet.js";
import { RecordLine } from "../views/operations.js";

const EVENTS = [
  "asked",
  "pending_approval",
  "approved",
  "restarted",
  "reloaded",
  "unhealthy",
  "failed",
  "declined",
  "expired",
  "denied",
];

export function Audit({ id = "" }) {
  const { me } = useContext(App);
  const [filter, setFilter] = useState({ operation_id: id });
  const change = ({ target }) => setFilter({ ...filter, [target.name]: target.value.trim() });

  return html`<${Page} title="Audit record">
    <div class="stack">
      <form class="filters" role="search" onChange=${change} onSubmit=${(event) => event.preventDefault()}>
        ${
          me.host_count > 1 &&
          html`<label class="field">Hosts <input name="hosts" placeholder="All" autocapitalize="none" /></label>`
        }
        <label class="field">Service <input name="service" placeholder="Any" autocapitalize="none" /></label>
        <label class="field">Person <input name="user" placeholder="Anyone" autocapitalize="none" /></label>
        <label class="field">Event
          <select name="event">
            <option value="">Any</option>
            ${EVENTS.map((event) => html`<option value=${event}>${event.replace("_", " ")}</option>`)}
          </select>
        </label>
      </form>
      ${id && html`<p class="muted">Only operation <code>${id}</code>. <a href="#/audit">Show all</a></p>`}
      <div class="card rows"><${Entries} key=${JSON.stringify(filter)} query=${filter} /></div>
      <p class="muted">
        To check that no entry was edited or removed, run <code>ops-assistant audit verify</code> on the host.
      </p>
    </div>
  <//>`;
}

/** One page of entries, and on request the pages after it. */
function Entries({ query }) {
  const page = useLoad(() => get("/audit", query));
  const older = (cursor) => html`<${Older} label="Show older entries"><${Entries} query=${{ ...query, cursor }} /><//>`;

  return html`<${Loaded} from=${page}>${({ entries, next_cursor, truncated }) => html`
    ${entries.map((entry) => html`<${Entry} key=${entry.hash} entry=${entry} />`)}
    ${entries.length === 0 && html`<p class="muted">No entries.</p>`}
    ${next_cursor && older(next_cursor)}
    ${truncated && !next_cursor && html`<p class="muted">Choose one host to see its older entries.</p>`}
    <${Reach} result=${page.data} />`}<//>`;
}

function Entry({ entry }) {
  const line = html`<${RecordLine} time=${entry.time} state=${entry.event} subject=${entry.service}>${entry.message}<//>
    <span class="desktop-only">${entry.user}</span>`;
  return html`<${Disclosure} class="record" summary=${line}>
    <p>${entry.message}</p>
    <${Facts} of=${{
      Host: entry.host,
      By: entry.user && [entry.user, ...entry.accounts].join(", also "),
      Through: [entry.via, entry.client].filter(Boolean).join(", "),
      "Requested by": entry.requester,
      Reason: entry.reason,
      Operation:
        entry.operation_id &&
        html`<a href="#/audit/${encodeURIComponent(entry.operation_id)}">${entry.operation_id}</a>`,
      [`Hash of entry ${entry.number}`]: html`<code>${entry.hash}</code>`,
    }} />
    ${entry.summary && html`<div class="shown"><p class="label">What was shown</p><${Summary}
      text=${entry.summary} /></div>`}
  <//>`;
}
