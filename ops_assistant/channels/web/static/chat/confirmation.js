// A server's question to the person. It is drawn from a `confirmation_asked` event and from nothing else.

import { begin } from "../lib/api.js";
import { clock, words } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { html, useRef } from "../lib/ui.js";
import { Choice, DecisionCard, Summary, useSecondsLeft } from "../parts/decision.js";
import { Disclosure, Icon, Problem } from "../parts/widgets.js";

const asksToConfirm = (form) => form.properties?.confirm?.type === "boolean";

export function Confirmation({ asked, turnEnded }) {
  const form = useRef();
  const isOpen = !asked.answer && !turnEnded;
  const secondsLeft = useSecondsLeft(asked.expires_at, isOpen);
  const fields = Object.entries(asked.form.properties ?? {});
  // For a plain yes or no, the buttons are the whole form.
  const isYesOrNo = fields.length === 1 && asksToConfirm(asked.form);

  const answering = useAction(async (accepted) => {
    if (accepted && !form.current.reportValidity()) return;
    const content = !accepted ? {} : isYesOrNo ? { confirm: true } : valuesOf(form.current, fields);
    const path = `/conversations/${asked.conversation_id}/confirmations/${asked.confirmation_id}`;
    await begin(path, { action: accepted ? "accept" : "decline", content });
  });

  if (!isOpen || secondsLeft <= 0) return html`<${Settled} asked=${asked} />`;
  return html`<${DecisionCard} title="${asked.host} asks you to ${isYesOrNo ? "confirm" : "answer"}"
    secondsLeft=${secondsLeft}>
    <${Summary} text=${asked.summary} />
    <form ref=${form} onSubmit=${(event) => event.preventDefault()}>
      ${
        !isYesOrNo &&
        fields.map(
          ([name, schema]) =>
            html`<${Field} name=${name} schema=${schema} required=${asked.form.required?.includes(name)} />`,
        )
      }
    </form>
    <${Problem} error=${answering.error} />
    <${Choice} yes=${isYesOrNo ? "Confirm" : "Submit"} no="Decline" busy=${answering.busy} onChoose=${answering.run} />
  <//>`;
}

function Settled({ asked: { answer, summary, form } }) {
  const accepted = answer?.action === "accept" && (!asksToConfirm(form) || answer.content.confirm === true);
  const verdict = answer ? `${accepted ? "Confirmed" : "Declined"} at ${clock(answer.time)}` : "Expired unanswered";
  const line = html`<${Icon} name=${accepted ? "shield-check" : "x"} /><strong>${verdict}</strong>
    <span class="muted clipped">${summary.split("\n")[0]}</span>`;
  return html`<${Disclosure} class="settled" summary=${line}><${Summary} text=${summary} /><//>`;
}

const INPUT_TYPES = { integer: "number", number: "number", email: "email", uri: "url", date: "date" };

function choicesOf(schema) {
  const { enum: values, enumNames, oneOf, anyOf } = schema.items ?? schema;
  return oneOf ?? anyOf ?? values?.map((value, index) => ({ const: value, title: enumNames?.[index] }));
}

// A field's own name could shadow a member of the form element, such as `elements`.
const controlName = (name) => `field:${name}`;

function Field({ name, schema, required }) {
  const choices = choicesOf(schema);
  const multiple = schema.type === "array";
  const shared = { name: controlName(name), required };
  let control;
  if (schema.type === "boolean") {
    control = html`<input type="checkbox" name=${shared.name} defaultChecked=${schema.default} />`;
  } else if (choices) {
    control = html`<select ...${shared} multiple=${multiple}>
      ${!multiple && html`<option value="" />`}
      ${choices.map(
        ({ const: value, title }) =>
          html`<option value=${value} defaultSelected=${[schema.default].flat().includes(value)}>
            ${title ?? value}
          </option>`,
      )}
    </select>`;
  } else {
    control = html`<input ...${shared} type=${INPUT_TYPES[schema.format ?? schema.type] ?? "text"}
      defaultValue=${schema.default} step=${schema.type === "integer" ? 1 : "any"} min=${schema.minimum}
        max=${schema.maximum}
      minlength=${schema.minLength} maxlength=${schema.maxLength} />`;
  }
  return html`<label class="field">
    <span>${schema.title ?? words(name)} <span class="muted">${schema.description}</span></span>${control}
  </label>`;
}

function valuesOf(form, fields) {
  const data = new FormData(form);
  const entries = fields.flatMap(([name, { type }]) => {
    const values = data.getAll(controlName(name));
    if (type === "boolean") return [[name, values.length > 0]];
    if (!values[0]) return [];
    return [[name, type === "array" ? values : INPUT_TYPES[type] === "number" ? Number(values[0]) : values[0]]];
  });
  return Object.fromEntries(entries);
}
