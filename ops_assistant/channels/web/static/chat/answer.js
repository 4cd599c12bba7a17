// The answer and the results behind it, with nothing said twice.

import { Markdown } from "../lib/markdown.js";
import { html } from "../lib/ui.js";
import { Icon, TONE_ICONS } from "../parts/widgets.js";
import { Gaps } from "../views/coverage.js";
import { Diagnosis, Findings, RestartOffers } from "../views/findings.js";
import { unheard } from "../views/fleet.js";
import { hasView, Result } from "../views/index.js";
import { STATE_TONES } from "../views/operations.js";

// A model may make dozens of calls. The others stay one click away, in their steps.
const DRAWN_FOR_A_MODEL = 2;

export function Answer({ turn }) {
  const whole = turn.text && html`<div class="answer"><${Markdown} text=${turn.text} /></div>`;
  if (!turn.end) return whole;
  const { findings, planner } = turn.end;

  // The built-in planner's text spells out results for terminals. Here they are drawn instead.
  const described = turn.steps.filter(({ id }) => turn.describes.includes(id));
  if (described.length && described.every((step) => step.data && hasView(step.name))) {
    const lead = findings.length
      ? html`<${Diagnosis} findings=${findings} />`
      : html`<${Lead} text=${turn.text} results=${described.map(({ data }) => data)} />`;
    return html`<div class="answer">${lead}</div>${described.map(drawn)}`;
  }

  if (planner !== "model") return html`${whole}<${RestartOffers} findings=${findings} />`;
  const results = turn.steps.filter(
    (step) => step.data && !step.parentId && (hasView(step.name) || step === turn.steps.at(-1)),
  );
  return html`${whole}
    <${Findings} findings=${findings.filter(({ severity }) => severity !== "info")} />
    ${results.slice(-DRAWN_FOR_A_MODEL).map(drawn)}`;
}

function Lead({ text, results }) {
  const tone = STATE_TONES[results[0].outcome];
  // The text starts with any hosts that did not answer, and those are drawn with the result.
  const paragraph = text.split("\n\n")[results.flatMap(unheard).length ? 1 : 0];
  if (paragraph.startsWith("- ")) return null;
  return html`<div class="lead">
    ${tone && html`<${Icon} name=${TONE_ICONS[tone]} tone=${tone} />`}<${Markdown} text=${paragraph} />
  </div>`;
}

/** A diagnosis is all findings, and those are shown already. */
const drawn = ({ id, name, data }) =>
  name === "diagnose"
    ? html`<${Gaps} key=${id} result=${data} />`
    : html`<${Result} key=${id} tool=${name} data=${data} />`;
