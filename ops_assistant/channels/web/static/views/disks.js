import { bytes, duration, percent } from "../lib/format.js";
import { html } from "../lib/ui.js";
import { Meter } from "../parts/charts.js";
import { Badge, Note } from "../parts/widgets.js";
import { LocatedTable, on } from "./fleet.js";

const share = (value) => html`<span class="share"><${Meter} value=${value} />${percent(value)}</span>`;

const mount = (disk) =>
  html`<code>${disk.mount}</code>
    ${disk.forced_read_only && html` <${Badge} tone="critical">read-only<//>`}
    ${disk.seconds_to_full != null && html` <${Badge}>full in ${duration(disk.seconds_to_full)}<//>`}`;

const FILESYSTEMS = [
  ["Mount", mount],
  ["Used", (disk) => share(disk.percent), "wide"],
  ["Free", (disk) => bytes(disk.available_bytes), "figure"],
  ["Size", (disk) => bytes(disk.total_bytes), "figure desktop-only"],
  ["Inodes", (disk) => percent(disk.inode_percent), "figure"],
];

const FILES = [
  [
    "Largest",
    (file) => html`<code>${file.path}</code> ${file.deleted && html`<${Badge} tone="warning">deleted<//>`}`,
    "wraps",
  ],
  ["Held by", ({ held_by }) => held_by && `${held_by.name} (${held_by.pid})`],
  ["Size", (file) => bytes(file.size_bytes), "figure"],
];

export function Disks({ data }) {
  const files = data.filesystems
    .filter(({ contents }) => contents)
    .flatMap(({ contents, host }) => [
      ...contents.deleted_files.map((file) => ({ ...file, deleted: true })),
      ...contents.largest_files,
      ...contents.largest_folders,
    ].map((file) => ({ ...file, host })));
  return html`<${LocatedTable} columns=${FILESYSTEMS} rows=${data.filesystems} />
    <${LocatedTable} columns=${FILES} rows=${files.sort((a, b) => b.size_bytes - a.size_bytes)} limit=${5} />
    ${data.dead_mounts.map((dead) => html`<${Note} tone="critical">${on(dead.mount, dead)}: ${dead.problem}<//>`)}`;
}
