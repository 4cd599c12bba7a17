import { html } from "../lib/ui.js";
import { Disclosure, Icon } from "../parts/widgets.js";

/** What a result leaves out. Nothing found and not allowed to look must never look alike. */
export function Gaps({ result }) {
  const gaps = result?.coverage?.gaps ?? [];
  const line = html`<${Icon} name="triangle-alert" />
    <span class="clipped">Not fully read: ${gaps.map(({ what }) => what).join(", ")}</span>`;
  return html`
    ${
      gaps.length > 0 &&
      html`<${Disclosure} class="gaps" summary=${line}>
      ${gaps.map(({ what, reason, detail }) => html`<p><strong>${what}</strong> (${reason}): ${detail}</p>`)}
    <//>`
    }
    ${result?.truncated && html`<p class="gaps">There is more than fits here. A narrower question shows it.</p>`}`;
}
