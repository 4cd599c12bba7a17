// Figures and times as people read them. Times are in the browser's zone.

const NONE = "–";
const formatter = (options) => new Intl.DateTimeFormat("en-GB", options);
const CLOCK = formatter({ timeStyle: "medium" });
const MINUTE = formatter({ timeStyle: "short" });
const DAY = formatter({ day: "numeric", month: "short" });

export const number = (value) => value?.toLocaleString("en", { maximumFractionDigits: 2 }) ?? NONE;
export const percent = (value) => (value == null ? NONE : `${Number(value.toFixed(value < 10 ? 1 : 0))}%`);
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const words = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

export function bytes(value) {
  if (value == null) return NONE;
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, Math.abs(value))) / 10));
  const scaled = value / 1024 ** power;
  return `${Number(scaled.toFixed(scaled < 100 ? 1 : 0))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

export const rate = (value) => `${bytes(value)}/s`;

export function duration(seconds) {
  if (seconds == null) return NONE;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 90) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export const daysAgo = (time) =>
  Math.round((new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / 86_400_000);

const dated = (format) => (time) =>
  time == null ? NONE : `${daysAgo(time) ? `${DAY.format(new Date(time))} ` : ""}${format.format(new Date(time))}`;

export const clock = dated(CLOCK);
export const minute = dated(MINUTE);

const UNITS = [
  [/bytes_per_second$/, rate],
  [/bytes$/, bytes],
  [/percent$/, percent],
  [/seconds$/, duration],
];

/** Field names carry their units. */
export const formatFor = (name) => UNITS.find(([suffix]) => suffix.test(name))?.[1] ?? number;
