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
    const activity = turn.state === "running" && activityOf(turn);
    return html`<article class="turn" data-state=${turn.state} aria-busy=${turn.state === "running"}>
      <p class="question">${turn.question}</p>
      ${turn.steps.length > 0 && html`<${Steps} turn=${turn} />`}
      ${turn.notices.map((text) => html`<${Note} tone="warning">${text}<//>`)}
      ${turn.confirmations.map(
        (asked) => html`<${Confirmation} key=${asked.confirmation_id} asked=${asked} turnEnded=${Boolean(turn.end)} />`,
      )}
      ${activity && html`<p class="loading"><${Spinner} />${activity}</p>`}
      <${Answer} turn=${turn} />
      ${turn.end && html`<${Byline} turn=${turn} />`}
    </article>`;
  }
}

/** A confirmed action reports below its card, where the person is looking. */
function activityOf({ steps, confirmations, text }) {
  const open = steps.filter((step) => !step.result);
  if (!open.length) return !text && "Thinking…";
  return open.find((step) => confirmations.some(({ call_id }) => call_id === step.id))?.progress?.message;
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
