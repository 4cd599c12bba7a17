import { bytes, duration } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Badge, Facts } from "../parts/widgets.js";
import { LocatedTable, on } from "./fleet.js";

const STATE_TONES = {
  failed: "critical",
  restarting: "critical",
  starting: "warning",
  stopping: "warning",
  running: "good",
};

const state = (service) => html`<${Badge} tone=${STATE_TONES[service.state]}>${service.state}<//>`;

const COLUMNS = [
  [
    "Service",
    ({ name, description }) => html`${name} <span class="muted desktop-only">${description}</span>`,
    "wide wraps",
  ],
  ["State", state],
  ["PID", ({ pid }) => pid, "figure"],
];

export const Services = ({ data }) =>
  html`<p class="caption">${
    Object.entries(data.states)
      .map(([name, total]) => `${total} ${name}`)
      .join(", ") || "None"
  }</p>
    <${LocatedTable} columns=${COLUMNS} rows=${data.services} />`;

export const ServiceHealth = ({ data }) =>
  html`<p class="caption">${on(data.name, data)}</p>
    <${Facts} of=${{
      State: state(data),
      "Health probe": data.probe && html`<span class=${data.probe.ok ? "" : "critical"}>${data.probe.detail}</span>`,
      PID: data.pid,
      Uptime: data.uptime_seconds && duration(data.uptime_seconds),
      Memory: data.memory_bytes && bytes(data.memory_bytes),
      Restarts: data.restart_count,
      "Last exit": data.last_exit?.meaning,
    }} />
    <${LastLines} lines=${data.last_log_lines} />`;

export const LastLines = ({ lines }) =>
  lines?.length > 0 && html`<div class="log from-end" tabindex="0"><div>${lines.join("\n")}</div></div>`;
