import { look } from "../lib/api.js";
import { clock, count } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { html, useLayoutEffect, useRef } from "../lib/ui.js";
import { Disclosure, Few, Loaded } from "../parts/widgets.js";

export const LEVEL_TONES = { critical: "critical", error: "critical", warning: "warning" };

export const totalOf = (data, noun) => `${data.total_is_exact ? "" : "At least "}${count(data.total, noun)}`;

export function LogMatches({ data }) {
  const line = (record) => html`<time class="muted">${clock(record.time)}</time>
    ${record.host && html`<span>${record.host}</span>`}
    <span class=${LEVEL_TONES[record.level] ?? "muted"}>${record.source}</span>
    <span class="clipped">${record.text.split("\n")[0]}</span>`;
  return html`<p class="caption">${totalOf(data, "line")}</p>
    <${Few} items=${data.matches} limit=${10}>${(records) => html`
      <div class="rows">
        ${records.map((record) =>
          html`<${Disclosure} class="log-line" summary=${line(record)}><${Surroundings} of=${record}
            text=${record.text} /><//>`)}
      </div>`}<//>`;
}

/** The lines around a record, read now. If they are gone, the record's own `text` remains. */
export function Surroundings({ of: { ref }, text }) {
  const context = useLoad(() => look("get_log_context", { ref }), [ref]);
  return html`<${Loaded} from=${context}>${(data) => html`<${LogContext} data=${data} />`}<//>
    ${context.error && html`<div class="log" tabindex="0"><div>${text}</div></div>`}`;
}

export function LogContext({ data: { before, record, after } }) {
  const box = useRef();
  useLayoutEffect(() => {
    box.current.scrollTop = box.current.querySelector("mark").offsetTop - box.current.clientHeight / 3;
  }, []);
  return html`<div class="log" ref=${box} tabindex="0">
    ${before.map(neighbour)}<mark>${record.text}</mark>${after.map(neighbour)}
  </div>`;
}

/** A neighbour's stack trace stays folded, or it would hide all the other lines. */
function neighbour({ text, level }) {
  const [first, ...trace] = text.split("\n");
  const tone = LEVEL_TONES[level] ?? "muted";
  return trace.length
    ? html`<details><summary class=${tone}>${first}</summary>${trace.join("\n")}</details>`
    : html`<div class=${tone}>${first}</div>`;
}
