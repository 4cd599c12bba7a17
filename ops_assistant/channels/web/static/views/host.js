import { bytes, count, number, percent } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Gauge } from "../parts/charts.js";
import { Facts } from "../parts/widgets.js";
import { on } from "./fleet.js";
import { Processes } from "./processes.js";

const CpuGauge = ({ cpu }) =>
  html`<${Gauge} label=${on("CPU", cpu)} value=${cpu.percent}
    detail="${count(cpu.cores, "core")}, load ${number(cpu.load_average?.[0])}" />`;

const MemoryGauge = ({ memory }) =>
  html`<${Gauge} label=${on("Memory", memory)} value=${memory.percent} detail=${free(memory)} />`;

const free = ({ available_bytes, total_bytes }) => `${bytes(available_bytes)} free of ${bytes(total_bytes)}`;
const stalled = (pressure) => pressure && percent(pressure.some_percent);

export function Vitals({ data: { cpu, memory, disks } }) {
  const [fullest] = disks.filesystems.filter((disk) => !disk.read_only).sort((a, b) => b.percent - a.percent);
  return html`<div class="gauges">
    <${CpuGauge} cpu=${cpu} />
    <${MemoryGauge} memory=${memory} />
    ${fullest && html`<${Gauge} label=${on(`Disk ${fullest.mount}`, fullest)}
      value=${fullest.percent} detail=${free(fullest)} />`}
  </div>`;
}

export const Overview = ({ data }) =>
  html`<${Vitals} data=${data} /><${Processes} data=${{ processes: data.top_cpu }} />`;

export const Cpu = ({ data }) =>
  html`<div class="gauges"><${CpuGauge} cpu=${data} /></div>
    <${Facts} of=${{
      User: percent(data.user_percent),
      System: percent(data.system_percent),
      "I/O wait": percent(data.iowait_percent),
      Steal: percent(data.steal_percent),
      Stalled: stalled(data.pressure),
      "Load (1, 5, 15 min)": data.load_average?.map(number).join(", "),
    }} />`;

export const Memory = ({ data }) =>
  html`<div class="gauges">
      <${MemoryGauge} memory=${data} />
      ${
        data.swap?.total_bytes > 0 &&
        html`<${Gauge} label="Swap" value=${data.swap.percent}
          detail="${bytes(data.swap.used_bytes)} of ${bytes(data.swap.total_bytes)}" />`
      }
      ${data.limits.map((limit) =>
        html`<${Gauge} label=${on(limit.unit ?? limit.group, limit)} value=${limit.percent}
          detail="of its limit" />`)}
    </div>
    <${Facts} of=${{
      Used: bytes(data.used_bytes),
      Stalled: stalled(data.pressure),
      "OOM kills since boot": data.oom_kills_since_boot,
    }} />`;
