import { clock, count, minute, number } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Histogram } from "../parts/charts.js";
import { Badge, Disclosure, Few } from "../parts/widgets.js";
import { hostsOf } from "./fleet.js";
import { LEVEL_TONES, Surroundings, totalOf } from "./log-lines.js";

export function LogGroups({ data }) {
  const period = data.since ? `, ${minute(data.since)} to ${minute(data.until)}` : "";
  const found = data.total ? `${totalOf(data, "line")} in ${count(data.total_groups, "group")}` : "None found";
  return html`<p class="caption">${found}${period}</p>
    <${Few} items=${data.groups} limit=${5}>${(groups) => html`
      <div class="rows">
        ${groups.map((group) => html`<${Group} key=${group.source + group.pattern} group=${group} />`)}
      </div>`}<//>`;
}

function Group({ group }) {
  const seen = group.count > 1 ? `${clock(group.first_seen)} to ${clock(group.last_seen)}` : clock(group.last_seen);
  const pattern = group.pattern
    .split(/(<\*>)/)
    .map((part, index) => (index % 2 ? html`<span class="wildcard">*</span>` : part));
  const line = html`<strong class="tally">${number(group.count)}</strong>
    <span class="grows">
      <code>${pattern}</code>
      <span class="muted">
        ${group.is_new && html`<${Badge} tone="warning">new<//> `}${group.sources.join(", ")} · ${seen}
        ${group.host && ` · ${hostsOf(group)}`}
      </span>
    </span>
    <${Histogram} counts=${group.histogram} tone=${LEVEL_TONES[group.level]} label="${group.level} lines over time" />`;
  return html`<${Disclosure} class="log-group" summary=${line}>
    <${Surroundings} of=${group} text=${group.sample} />
  <//>`;
}
