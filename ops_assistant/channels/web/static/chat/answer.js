// The answer and the results behind it, with nothing said twice.

import { Markdown } from "../lib/markdown.js";
import { html } from "../lib/ui.js";
import { Diagnosis, Findings, RestartOffers } from "../views/findings.js";
import { Gaps } from "../views/coverage.js";
import { hasView, Result } from "../views/index.js";

// A model may make dozens of calls. The others stay one click away, in their steps.
const DRAWN_FOR_A_MODEL = 2;

export function Answer({ turn }) {
  const whole = turn.text && html`<div class="answer"><${Markdown} text=${turn.text} /></div>`;
  if (!turn.end) return whole;
  const { findings, planner } = turn.end;

  // The built-in planner's text spells out results for terminals. Here they are drawn instead.
  const described = turn.steps.filter(({ id }) => turn.describes.includes(id));
  if (described.length && described.every((step) => step.data && hasView(step.name))) {
    const [lead] = turn.text.split("\n\n");
    return html`<div class="answer">
        ${findings.length ? html`<${Diagnosis} findings=${findings} />` : !lead.startsWith("- ") && html`<${Markdown} text=${lead} />`}
      </div>
      ${described.map(drawn)}`;
  }

  if (planner !== "model") return html`${whole}<${RestartOffers} findings=${findings} />`;
  const results = turn.steps.filter((step) => step.data && !step.parentId);
  return html`${whole}
    <${Findings} findings=${findings.filter(({ severity }) => severity !== "info")} />
    ${results.slice(-DRAWN_FOR_A_MODEL).map(drawn)}`;
}

/** A diagnosis is all findings, and those are shown already. */
const drawn = ({ id, name, data }) =>
  name === "diagnose" ? html`<${Gaps} key=${id} result=${data} />` : html`<${Result} key=${id} tool=${name} data=${data} />`;
