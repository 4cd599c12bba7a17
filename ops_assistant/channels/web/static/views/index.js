// How each tool's result is drawn. A view takes `{data}`; a tool with no row gets the generic one.

import { words } from "../lib/format.js";
import { html, useErrorBoundary } from "../lib/ui.js";
import { Gaps } from "./coverage.js";
import { Disks } from "./disks.js";
import { Findings } from "./findings.js";
import { Inventory, Roll } from "./fleet.js";
import { Generic } from "./generic.js";
import { History } from "./history.js";
import { Cpu, Memory, Overview } from "./host.js";
import { LogGroups } from "./log-groups.js";
import { LogContext, LogMatches } from "./log-lines.js";
import { Network } from "./network.js";
import { Operation, Operations } from "./operations.js";
import { Processes } from "./processes.js";
import { LastLines, ServiceHealth, Services } from "./services.js";

const Restart = ({ data }) =>
  data.untouched
    ? html`<${Roll} data=${data} /><${LastLines} lines=${data.last_log_lines} />`
    : html`<${Operation} data=${data} />`;

const VIEWS = new Map([
  ["diagnose", { title: "Findings", View: ({ data }) => html`<${Findings} findings=${data.findings} firstOpen />` }],
  ["get_host_overview", { title: "Host", View: Overview }],
  ["get_cpu_usage", { title: "CPU", View: Cpu }],
  ["get_memory_info", { title: "Memory", View: Memory }],
  ["get_disk_usage", { title: "Disks", View: Disks }],
  ["get_network_info", { title: "Network", View: Network }],
  ["get_metric_history", { title: "History", View: History }],
  ["list_processes", { title: "Processes", View: Processes }],
  ["get_recent_errors", { title: "Errors", View: LogGroups }],
  ["get_log_patterns", { title: "Log patterns", View: LogGroups }],
  ["search_log_by_keyword", { title: "Log lines", View: LogMatches }],
  ["get_log_context", { title: "Surrounding lines", View: LogContext }],
  ["list_services", { title: "Services", View: Services }],
  ["check_service_health", { title: "Service", View: ServiceHealth }],
  ["list_hosts", { title: "Hosts", View: Inventory }],
  ["restart_service", { title: "Operation", View: Restart }],
  ["get_operation", { title: "Operation", View: Operation }],
  ["list_operations", { title: "Recent operations", View: Operations }],
]);

export const hasView = (tool) => VIEWS.has(tool);

export function Result({ tool, data }) {
  // Another vendor's tool may share a name with one of ours, and not its shape.
  const [misfit] = useErrorBoundary((error) => console.error(error));
  const { title, View } = (!misfit && VIEWS.get(tool)) || { title: words(tool), View: Generic };
  return html`<div class="card result" role="group" aria-label=${title}>
    <h2>${title}</h2>
    <${View} data=${data} />
    ${!misfit && html`<${Gaps} result=${data} />`}
  </div>`;
}
