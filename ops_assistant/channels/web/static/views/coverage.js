import { html } from "../lib/ui.js";
import { Disclosure, Icon } from "../parts/widgets.js";
import { on, Reach } from "./fleet.js";

/** What a result leaves out. Nothing found and not allowed to look must never look alike. */
export function Gaps({ result }) {
  const gaps = result?.coverage?.gaps?.filter(({ what }) => what !== "hosts") ?? []; // Reach names those.
  const line = html`<${Icon} name="triangle-alert" />
    <span class="clipped">Not fully read: ${gaps.map(({ what }) => what).join(", ")}</span>`;
  return html`
    <${Reach} result=${result} />
    ${
      gaps.length > 0 &&
      html`<${Disclosure} class="gaps" summary=${line}>
      ${gaps.map((gap) => html`<p><strong>${gap.what}</strong> (${on(gap.reason, gap)}): ${gap.detail}</p>`)}
    <//>`
    }
    ${result?.truncated && html`<p class="gaps">There is more than fits here. A narrower question shows it.</p>`}`;
}
