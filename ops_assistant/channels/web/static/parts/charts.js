import { minute, percent } from "../lib/format.js";
import { html, useState } from "../lib/ui.js";

const toneOf = (share) => (share >= 95 ? "critical" : share >= 85 ? "warning" : "");

/** A bar for a percentage. Its figure always stands beside it, so it is hidden from screen readers. */
export const Meter = ({ value, plain }) =>
  html`<span class="meter ${plain ? "" : toneOf(value)}" aria-hidden="true">
    <span style=${{ width: `${Math.min(value ?? 0, 100)}%` }} />
  </span>`;

export const Gauge = ({ label, value, detail }) =>
  html`<div class="gauge">
    <span class="label">${label}</span>
    <strong>${percent(value)}</strong>
    <${Meter} value=${value} />
    <span class="muted">${detail}</span>
  </div>`;

export function Histogram({ counts, label, tone = "" }) {
  const top = Math.max(1, ...counts);
  return html`<span class="histogram ${tone}" role="img" aria-label=${label} title=${label}>
    ${counts.map((value) =>
      html`<span class=${value ? "" : "empty"} style=${{ height: `${(100 * value) / top}%` }} />`)}
  </span>`;
}

/** Lines over time. `series` is `[{name, points: [{time, value}]}]`; a missing step breaks the line. */
export function LineChart({ series, stepSeconds, format, top, label }) {
  const [pointed, setPointed] = useState();
  const times = [...new Set(series.flatMap(({ points }) => points.map(({ time }) => Date.parse(time))))].sort();
  const [start, end] = [times[0], times.at(-1)];
  const x = (time) => (end > start ? (100 * (time - start)) / (end - start) : 50);
  const y = (value) => 100 - (100 * value) / top;
  const shown = pointed ?? end;
  const valueShown = (points) => points.find(({ time }) => Date.parse(time) === shown)?.value;

  function path(points) {
    let previous = -Infinity;
    const moves = points.map(({ time, value }) => {
      const joined = Date.parse(time) - previous <= stepSeconds * 1500;
      previous = Date.parse(time);
      return `${joined ? "L" : "M"}${x(previous)},${y(value)}h0`;
    });
    return moves.join("");
  }

  function point({ clientX, currentTarget }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distance = (time) => Math.abs(x(time) - (100 * (clientX - left)) / width);
    setPointed(times.reduce((best, time) => (distance(time) < distance(best) ? time : best)));
  }

  return html`<figure class="chart">
    <div class="y-axis">${[1, 0.5, 0].map((share) => html`<span>${format(top * share)}</span>`)}</div>
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=${label}
      onPointerMove=${point} onPointerLeave=${() => setPointed()}>
      <path class="grid" d="M0,0H100M0,50H100M0,100H100" />
      ${pointed && html`<path class="cursor" d="M${x(pointed)},0V100" />`}
      ${series.map(
        ({ points }, index) => html`<g class="series-${index % 6}">
        <path class="line" d=${path(points)} />
        ${valueShown(points) != null && html`<path class="marker" d="M${x(shown)},${y(valueShown(points))}h0" />`}
      </g>`,
      )}
    </svg>
    <div class="x-axis">
      ${end > start && [start, (start + end) / 2, end].map((time) => html`<span>${minute(time)}</span>`)}
    </div>
    <figcaption>
      <span class="muted">At ${minute(shown)}</span>
      ${series.map(
        ({ name, points }, index) => html`<span>
        <i class="dot series-${index % 6}" /> ${name} <strong>${format(valueShown(points))}</strong>
      </span>`,
      )}
    </figcaption>
  </figure>`;
}
