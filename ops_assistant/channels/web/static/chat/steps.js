// A turn's tool calls, live. Each opens to its drawn result and to exactly what the planner was given.

import { count, duration } from "../lib/format.js";
import { useNow } from "../lib/hooks.js";
import { html, useState } from "../lib/ui.js";
import { Meter } from "../parts/charts.js";
import { Code, Disclosure, Icon, Spinner, Tabs } from "../parts/widgets.js";
import { Result } from "../views/index.js";

export function Steps({ turn, parentId = null }) {
  return html`<ol class="steps">
    ${turn.steps
      .filter((step) => step.parentId === parentId)
      .map((step) => html`<${Step} key=${step.id} step=${step} turn=${turn} />`)}
  </ol>`;
}

function Step({ step, turn }) {
  const { result, progress } = step;
  const asked = turn.confirmations.findLast(({ call_id }) => call_id === step.id);
  const waiting = asked && !asked.answer;
  const running = !result && !waiting && turn.state === "running";
  const elapsed = Math.floor((useNow(running) - Date.parse(asked?.answer?.time ?? step.time)) / 1000);
  const inner = turn.steps.filter(({ parentId }) => parentId === step.id).length;
  const innerSteps = inner > 0 && html`<${Steps} turn=${turn} parentId=${step.id} />`;

  const line = html`
    ${running ? html`<${Spinner} />` : html`<${Icon} ...${mark(result, waiting)} />`}
    <code>${step.name}</code>
    <span class="clipped">${(running && !asked && progress?.message) || describe(step.arguments)}</span>
    ${result?.ok === false && html`<span class="critical">failed</span>`}
    ${running && progress?.total > 0 && html`<${Meter} value=${(100 * progress.progress) / progress.total} plain />`}
    ${inner > 0 && html`<span>${count(inner, "check")}</span>`}
    <span class="desktop-only">${result?.host ?? asked?.host}</span>
    <span class="took">${result ? duration(result.seconds) : running && elapsed > 0 && duration(elapsed)}</span>`;

  return html`<li>
    ${turn.remarks[step.id] && html`<p class="remark">${turn.remarks[step.id]}</p>`}
    <${Disclosure} class="step" summary=${line}>${result && innerSteps}<${Details} step=${step} /><//>
    ${!result && innerSteps}
    ${running && progress?.partial && html`<${Result} tool=${step.name} data=${JSON.parse(progress.partial)} />`}
  </li>`;
}

function mark(result, waiting) {
  if (!result) return { name: waiting ? "clock" : "minus" };
  return result.ok ? { name: "check", tone: "good" } : { name: "x", tone: "critical" };
}

const describe = (args) =>
  Object.entries(args)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(" · ");

function Details({ step }) {
  const [chosen, setChosen] = useState();
  const tabs = {
    Result: step.data && html`<${Result} tool=${step.name} data=${step.data} />`,
    "Exact output": step.result && html`<${Code} text=${step.result.output} />`,
    "As shortened for the model": step.shortened && html`<${Code} text=${step.shortened} />`,
    Arguments: html`<${Code} text=${JSON.stringify(step.arguments, null, 2)} />`,
  };
  const names = Object.keys(tabs).filter((name) => tabs[name]);
  const shown = chosen ?? names[0];

  return html`<${Tabs} names=${names} shown=${shown} onChoose=${setChosen} />${tabs[shown]}`;
}
