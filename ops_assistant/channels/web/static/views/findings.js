// Findings come most likely cause first.

import { Ask } from "../chat/asking.js";
import { App, html, useContext } from "../lib/ui.js";
import { Disclosure, Icon, TONE_ICONS } from "../parts/widgets.js";

/** Findings as an answer: the first in full, the others in a line each. */
export function Diagnosis({ findings: [first, ...others] }) {
  return html`<div class="diagnosis">
    <p class="lead"><${Headline} finding=${first} /></p>
    ${first.severity !== "info" && html`<${Grounds} finding=${first} />`}
    ${others.length > 0 && html`<p class="label">Also found</p><${Findings} findings=${others} />`}
  </div>`;
}

export const Findings = ({ findings, firstOpen = false }) =>
  findings.length > 0 &&
  html`<div class="card rows">
    ${findings.map(
      (finding, index) =>
        html`<${Disclosure} class="finding" summary=${html`<${Headline} finding=${finding} />`}
          startOpen=${firstOpen && index === 0}>
          <${Grounds} finding=${finding} />
        <//>`,
    )}
  </div>`;

const Headline = ({ finding: { severity, summary } }) =>
  html`<${Icon} name=${TONE_ICONS[severity]} tone=${severity} />
    <span class="unseen">${severity}: </span><span class="grows">${summary}</span>`;

const Grounds = ({ finding }) =>
  html`<div class="grounds">
    <ul class="evidence" aria-label="Evidence">${finding.evidence.map((fact) => html`<li>${fact}</li>`)}</ul>
    <p><strong>Next step:</strong> ${finding.next_step}</p>
    <${RestartOffers} findings=${[finding]} />
  </div>`;

/** These only ask. The server's confirmation still follows. */
export function RestartOffers({ findings }) {
  const ask = useContext(Ask);
  const { me } = useContext(App);
  const subjects = new Set(
    findings
      .filter((each) => each.restart_helps && each.service)
      .map(({ service, hosts }) => (hosts ? `${service} on ${hosts.join(", ")}` : service)),
  );
  return (
    subjects.size > 0 &&
    html`<div class="offers">
      ${[...subjects].map(
        (subject) =>
          html`<button type="button" class="button" onClick=${() => ask(`/restart ${subject}`)}>
            <${Icon} name="rotate-cw" />Restart ${me.host_count > 1 ? subject : subject.split(" ")[0]}…
          </button>`,
      )}
    </div>`
  );
}
