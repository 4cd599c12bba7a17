import { bytes, percent } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Badge } from "../parts/widgets.js";
import { LocatedTable } from "./fleet.js";

const USUAL_STATES = ["running", "sleeping", "idle"];

const name = (process) =>
  html`<span title=${process.command}>${process.name}</span>
    ${process.unit && html` <span class="muted">${process.unit}</span>`}
    ${!USUAL_STATES.includes(process.state) && html` <${Badge} tone="warning">${process.state}<//>`}`;

const COLUMNS = [
  ["Process", name, "wide"],
  ["PID", (process) => process.pid, "figure"],
  ["User", (process) => process.user, "desktop-only"],
  ["CPU", (process) => percent(process.cpu_percent), "figure"],
  ["Memory", (process) => bytes(process.memory_bytes), "figure"],
];

export const Processes = ({ data }) =>
  data.processes.length
    ? html`<${LocatedTable} columns=${COLUMNS} rows=${data.processes} />`
    : html`<p class="muted">No process matches.</p>`;
