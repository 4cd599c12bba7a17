// Alerts, newest first, each with what its investigation found.

import { Ask, useAsking } from "../chat/asking.js";
import { get } from "../lib/api.js";
import { count, minute } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { html } from "../lib/ui.js";
import { Page } from "../parts/page.js";
import { Badge, Icon, Loaded, Note, Older, Problem, Table } from "../parts/widgets.js";
import { Diagnosis } from "../views/findings.js";

const REFRESH_SECONDS = 10;
const at = (seconds) => minute(seconds * 1000);
const subject = ({ host, service }) => (service ? `${service} on ${host}` : host);

export function Alerts() {
  const asking = useAsking();
  return html`<${Page} title="Alerts">
    <${Ask.Provider} value=${asking.run}>
      <${Problem} error=${asking.error} />
      <${Investigations} />
    <//>
  <//>`;
}

/** One page of investigations, and on request the pages after it. */
function Investigations({ before }) {
  const page = useLoad(() => get("/alerts", before && { before }), [before], before ? 0 : REFRESH_SECONDS);
  const older = (next) => html`<${Older} label="Show older alerts"><${Investigations} before=${next} /><//>`;

  return html`<${Loaded} from=${page}>${({ investigations, before: next }) => html`
    ${investigations.map((each) => html`<${Investigation} key=${each.id} of=${each} />`)}
    ${next ? older(next) : !before && investigations.length === 0 && html`<${Empty} />`}`}<//>`;
}

function Investigation({ of: investigation }) {
  const { host, alerts, note, restart, created_at, resolved_at } = investigation;
  // Findings are a record of the past. Only the restart that the hub still offers gets a button.
  const findings = investigation.findings.map((each) => ({ ...each, hosts: [host], restart_helps: each.service === restart }));
  const columns = [
    ["Alert", (alert) => alert.name],
    ...(host ? [] : [["About", subject]]),
    ["Severity", (alert) => alert.severity],
    ["Summary", (alert) => alert.summary],
    ["State", (alert) => (alert.resolved_at ? `resolved ${at(alert.resolved_at)}` : `since ${at(alert.started_at)}`)],
  ];

  return html`<article class="investigation stack">
    <header>
      <h2>${host ? subject(investigation) : count(alerts.length, "alert")}</h2>
      <${Badge} tone=${resolved_at ? "good" : "critical"}>${resolved_at ? "resolved" : "firing"}<//>
      <span class="muted">${host ? "Investigated" : "Received"} ${at(created_at)}</span>
    </header>
    ${note && html`<${Note}>${note}<//>`}
    ${findings.length > 0 && html`<${Diagnosis} findings=${findings} />`}
    <div class="card"><${Table} columns=${columns} rows=${alerts} limit=${5} /></div>
  </article>`;
}

const Empty = () =>
  html`<div class="empty-page">
    <${Icon} name="triangle-alert" />
    <h2>No alerts</h2>
    <p class="muted">
      Point Alertmanager or Grafana at <code>${location.origin}/alerts</code>, and each alert appears here
      with its cause.
    </p>
  </div>`;
