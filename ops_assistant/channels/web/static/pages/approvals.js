// Restarts that wait for a person: from clients that cannot ask, or that need a second approver.

import { look, post } from "../lib/api.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { App, html, useContext, useEffect, useState } from "../lib/ui.js";
import { Choice, DecisionCard, Summary, useSecondsLeft } from "../parts/decision.js";
import { Page } from "../parts/page.js";
import { Icon, Loaded, Note, Problem, Spinner } from "../parts/widgets.js";
import { Reach } from "../views/fleet.js";
import { Result } from "../views/index.js";
import { STATE_TONES } from "../views/operations.js";

// Each host chooses its own ids.
const keyOf = (row) => JSON.stringify([row.host, row.operation_id]);

export function Approvals() {
  const { approvals, changed } = useContext(App);
  const recent = useLoad(() => look("list_operations"), [approvals.data]);
  useEffect(changed, []);
  // A card keeps its place once shown, so that no other slides under the pointer.
  const [seen] = useState(() => new Map());
  for (const row of approvals.data?.toReversed() ?? []) seen.set(keyOf(row), row);
  const waiting = new Set(approvals.data?.map(keyOf));

  return html`<${Page} title="Approvals">
    <div class="stack">
      <${Loaded} from=${approvals}>${() =>
        seen.size
          ? [...seen].map(
              ([id, row]) => html`<${Approval} key=${id} row=${row} waits=${waiting.has(id)} onDecided=${changed} />`,
            )
          : html`<div class="empty-page">
              <${Icon} name="shield-check" />
              <h2>Nothing waits for approval</h2>
              <p class="muted">
                A restart appears here when it needs a second person, or comes from a client that cannot ask.
              </p>
            </div>`}<//>
      ${
        recent.data?.operations.length > 0
          ? html`<${Result} tool="list_operations" data=${recent.data} />`
          : html`<${Reach} result=${recent.data} />`
      }
    </div>
  <//>`;
}

function Approval({ row, waits, onDecided }) {
  const secondsLeft = useSecondsLeft(row.expires_at, waits);
  const deciding = useAction((approve) =>
    post(`/approvals/${encodeURIComponent(row.operation_id)}`, { approve, host: row.host }).finally(onDecided),
  );
  const { result, error, busy } = deciding;
  const isOpen = waits && secondsLeft > 0 && !result && !busy;

  function footer() {
    if (result) return html`<${Note} tone=${STATE_TONES[result.state]} role="status">${result.message}<//>`;
    if (busy) return html`<p class="loading" role="status"><${Spinner} /> Waiting for ${row.host}…</p>`;
    if (!isOpen) return html`<p class="muted">This no longer waits. Its outcome is in the list below.</p>`;
    return html`<${Choice} yes=${row.may_decide && "Approve"} no=${row.may_decline && "Decline"}
      onChoose=${deciding.run}>
      ${!row.may_decide && html`<span class="muted">Someone else has to approve this.</span>`}
    <//>`;
  }

  return html`<${DecisionCard} title="${row.requester} asks for approval on ${row.host}"
    secondsLeft=${isOpen ? secondsLeft : Infinity} closed=${!isOpen}>
    <${Summary} text=${row.summary} />${footer()}<${Problem} error=${error} />
  <//>`;
}
