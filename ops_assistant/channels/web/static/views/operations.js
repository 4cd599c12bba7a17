import { look } from "../lib/api.js";
import { clock } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { html, useRef } from "../lib/ui.js";
import { Badge, Disclosure, Facts, Few } from "../parts/widgets.js";
import { LastLines } from "./services.js";

const FOLLOW_SECONDS = 3;

export const STATE_TONES = {
  restarted: "good",
  reloaded: "good",
  unhealthy: "critical",
  failed: "critical",
  denied: "critical",
  pending_approval: "warning",
  acting: "info",
  watching: "info",
};

export const StateBadge = ({ state }) => html`<${Badge} tone=${STATE_TONES[state]}>${state.replace("_", " ")}<//>`;

const isOpen = ({ outcome }) => outcome === "pending_approval" || outcome === "in_progress";

/** An operation that was still open when the answer was written is followed to its outcome. */
export function Operation({ data }) {
  const latest = useRef(data);
  const refresh = async () => {
    const { operation_id, host: hosts } = data;
    if (isOpen(latest.current)) latest.current = await look("get_operation", { operation_id, hosts });
  };
  useLoad(refresh, [], isOpen(latest.current) ? FOLLOW_SECONDS : 0);
  const now = latest.current;

  return html`<p class="caption">${now.service} on ${now.host}</p>
    <${OperationFacts} operation=${now} state=${html`<${StateBadge} state=${now.state} />`} />
    <${LastLines} lines=${now.last_log_lines} />`;
}

const OperationFacts = ({ operation, state }) =>
  html`<${Facts} of=${{
    State: state,
    PID: operation.new_pid && `${operation.old_pid ?? "none"} → ${operation.new_pid}`,
    "Requested by": operation.requester,
    "Decided by": operation.decided_by,
    Reason: operation.reason,
    Finished: operation.finished_at && clock(operation.finished_at),
    [isOpen(operation) ? "Waits in" : "Record"]: isOpen(operation)
      ? html`<a href="#/approvals">Approvals</a>`
      : html`<a href="#/audit/${encodeURIComponent(operation.operation_id)}">Audit</a>`,
  }} />`;

export const RecordLine = ({ time, state, subject, children }) =>
  html`<time class="muted">${clock(time)}</time>
    <span class="state"><${StateBadge} state=${state} /></span>
    <strong>${subject}</strong>
    <span class="clipped muted">${children}</span>`;

export function Operations({ data }) {
  const line = (row) =>
    html`<${RecordLine} time=${row.created_at} state=${row.state} subject=${row.service}>${row.message}<//>`;
  if (!data.operations.length) return html`<p class="muted">None so far.</p>`;
  return html`<${Few} items=${data.operations} limit=${10}>${(rows) => html`
    <div class="rows">
      ${rows.map(
        (row) => html`<${Disclosure} key=${row.operation_id} class="record" summary=${line(row)}>
          <p>${row.message}</p><${OperationFacts} operation=${row} />
        <//>`,
      )}
    </div>`}<//>`;
}
