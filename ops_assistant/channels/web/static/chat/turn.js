// One question and all that followed from it.

import { clock, number } from "../lib/format.js";
import { Component, html } from "../lib/ui.js";
import { CopyButton, Note, Spinner } from "../parts/widgets.js";
import { Answer } from "./answer.js";
import { Confirmation } from "./confirmation.js";
import { Steps } from "./steps.js";

export class Turn extends Component {
  shouldComponentUpdate({ turn }) {
    return turn !== this.props.turn;
  }

  render({ turn }) {
    const thinking = turn.state === "running" && !turn.text && turn.steps.every((step) => step.result);
    return html`<article class="turn" data-state=${turn.state} aria-busy=${turn.state === "running"}>
      <p class="question">${turn.question}</p>
      ${turn.steps.length > 0 && html`<${Steps} turn=${turn} />`}
      ${turn.confirmations.map(
        (asked) => html`<${Confirmation} key=${asked.confirmation_id} asked=${asked} turnEnded=${Boolean(turn.end)} />`,
      )}
      ${thinking && html`<p class="loading"><${Spinner} /> Thinking…</p>`}
      ${turn.notices.map((text) => html`<${Note} tone="warning">${text}<//>`)}
      <${Answer} turn=${turn} />
      ${turn.end && html`<${Byline} turn=${turn} />`}
    </article>`;
  }
}

function Byline({ turn: { end, text } }) {
  const { input_tokens: read, output_tokens: written } = end.usage;
  const parts = [
    end.planner === "model" ? "Model" : "Built-in planner",
    read + written > 0 && `${number(read)} tokens in, ${number(written)} out`,
    clock(end.time),
  ];
  return html`<footer class="byline">
    ${text && html`<${CopyButton} text=${text} label="Copy the answer" />`}${parts.filter(Boolean).join(" · ")}
  </footer>`;
}
