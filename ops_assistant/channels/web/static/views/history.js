import { formatFor, words } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { LineChart } from "../parts/charts.js";
import { on } from "./fleet.js";

/** The next round figure at or above `value`, in the steps that its unit is written in. */
function roundUp(value, unit) {
  const base = unit.startsWith("bytes") ? 2 : 10;
  const power = base ** Math.floor(Math.log(value) / Math.log(base));
  return power * [1, 2, 4, 6, 8, 10].find((factor) => factor * power >= value);
}

export function History({ data }) {
  const values = data.series.flatMap(({ points }) => points.map(({ value }) => value));
  if (!values.length) return html`<p class="muted">Nothing was recorded in this period.</p>`;
  const series = data.series.map((each) => ({ ...each, name: on(each.name, each) }));
  return html`<p class="caption">${words(data.metric)}</p>
    <${LineChart} series=${series} stepSeconds=${data.step_seconds} format=${formatFor(data.unit)}
      top=${roundUp(Math.max(1, ...values), data.unit)} label="${words(data.metric)} over time" />`;
}
