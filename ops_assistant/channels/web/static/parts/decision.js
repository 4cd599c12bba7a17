// The card on which a person agrees to an action. Markdown has no way to draw its frame or its buttons.

import { useNow } from "../lib/hooks.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { Icon } from "./widgets.js";

// A card may appear under a pointer that is about to click on something else.
const ARMING_MS = 600;

export function useSecondsLeft(expiresAt, ticking) {
  const now = useNow(ticking && Boolean(expiresAt));
  return expiresAt ? Math.ceil((Date.parse(expiresAt) - now) / 1000) : Infinity;
}

export const DecisionCard = ({ title, secondsLeft, closed, children }) =>
  html`<section class="decision ${closed ? "closed" : ""}" role="group" aria-label=${title}>
    <header>
      <${Icon} name="shield-alert" /><strong>${title}</strong>
      ${secondsLeft < Infinity && html`<span role="timer">${expiry(secondsLeft)}</span>`}
    </header>
    ${children}
  </section>`;

const expiry = (seconds) =>
  seconds > 0 ? `Expires in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` : "Expired";

/** The server's own words, as plain text. The labels of `Label: value` lines are aligned. */
export function Summary({ text }) {
  const [question, ...lines] = text.split("\n");
  const line = (content) => {
    const [, label, value] = content.match(/^(\w[\w ]{0,15}:)( .*)$/) ?? [];
    if (!label) return html`<p>${content}</p>`;
    return html`<p class="labelled ${label === "Warning:" ? "warning" : ""}">
      <span>${label}</span><span>${value}</span>
    </p>`;
  };
  return html`<div class="summary"><strong>${question}</strong>${lines.map(line)}</div>`;
}

/** Nothing here takes the focus, and Enter never agrees: it takes a click or the space bar. */
export function Choice({ yes, no, busy, onChoose, children }) {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    setTimeout(() => setArmed(true), ARMING_MS);
  }, []);

  return html`<div class="choice">
    ${
      yes &&
      html`<button type="button" class="button danger" disabled=${busy || !armed} onClick=${() => onChoose(true)}
      onKeyDown=${(event) => event.key === "Enter" && event.preventDefault()}>${yes}</button>`
    }
    ${no && html`<button type="button" class="button" disabled=${busy} onClick=${() => onChoose(false)}>${no}</button>`}
    <span class="hint muted">Press Space, not Enter</span>
    ${children}
  </div>`;
}
