// The message box, with completion of slash commands and service names.

import { get, look } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Icon, Problem } from "../parts/widgets.js";

const MAX_SERVICES = 8;

/** Each option's `text` is the whole message once it is taken. */
function completions(text, commands = [], services = []) {
  const [, name, service] = text.match(/^\/(\S*)(?: +(\S*))?$/) ?? [];
  if (name === undefined) return [];
  if (service === undefined) {
    return commands
      .filter((command) => command.name.startsWith(name))
      .map((command) => ({ text: `/${command.name} `, label: `/${command.name}`, ...command }));
  }
  if (!/^\[?SERVICE/.test(commands.find((command) => command.name === name)?.usage)) return [];
  const place = (row) => row.name.toLowerCase().indexOf(service.toLowerCase());
  return services
    .filter((row) => place(row) >= 0)
    .sort((a, b) => place(a) - place(b) || (b.name === service) - (a.name === service))
    .slice(0, MAX_SERVICES)
    .map((row) => ({ text: `/${name} ${row.name} `, label: row.name, description: row.state }));
}

export function Composer({ asking, onStop, placeholder }) {
  const box = useRef();
  const [text, setText] = useState("");
  const [picked, setPicked] = useState(null);
  const [dismissed, setDismissed] = useState(false);
  const isCommand = text.startsWith("/");
  const commands = useLoad(() => get("/commands"));
  const services = useLoad(async () => (isCommand ? (await look("list_services")).services : []), [isCommand]);
  const options = dismissed ? [] : completions(text, commands.data, services.data);
  // With nothing left to complete, Enter sends, unless an arrow key chose an option.
  const isWhole = text.endsWith(" ") || options.some((option) => option.text.trim() === text);
  const active = picked ?? (isWhole ? null : 0);

  useEffect(() => {
    if (matchMedia("(hover: hover)").matches) box.current.focus();
  }, []);
  useLayoutEffect(() => {
    box.current.style.height = "auto";
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [text]);
  useEffect(() => {
    document.getElementById(`option-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  function write(value) {
    setText(value);
    setPicked(null);
    setDismissed(false);
  }

  function send() {
    const message = box.current.value;
    if (!message.trim() || asking.busy) return;
    // The text stays until the hub has it, and so does anything typed meanwhile.
    asking.run(message, () => box.current && write(box.current.value.replace(message, "")));
  }

  function actionFor({ key, shiftKey }) {
    if (shiftKey) return null;
    if (!options.length) return { Enter: send, Escape: onStop }[key];
    const take = () => write(options[active ?? 0].text);
    return {
      ArrowDown: () => setPicked(((active ?? -1) + 1) % options.length),
      ArrowUp: () => setPicked((active || options.length) - 1),
      Tab: take,
      Enter: active === null ? send : take,
      Escape: () => setDismissed(true),
    }[key];
  }

  function onKeyDown(event) {
    // These keys belong to an input method. Safari marks the last one only by its code.
    if (event.isComposing || event.keyCode === 229) return;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  return html`<${Problem} error=${asking.error} />
    <div class="composer">
      ${
        options.length > 0 &&
        html`<ul id="options" role="listbox" aria-label="Completions" onMouseDown=${(event) => event.preventDefault()}>
        ${options.map(
          (option, index) =>
            html`<li id="option-${index}" role="option" aria-selected=${index === active}
              onClick=${() => write(option.text)}>
              <code>${option.label} <span class="muted">${option.usage}</span></code>
              <span class="muted">${option.description}</span>
            </li>`,
        )}
      </ul>`
      }
      <textarea ref=${box} rows="1" aria-label="Message" placeholder=${placeholder} value=${text} enterkeyhint="send"
        aria-autocomplete="list" aria-controls=${options.length ? "options" : null}
        aria-activedescendant=${options[active] ? `option-${active}` : null}
        onInput=${(event) => write(event.target.value)} onKeyDown=${onKeyDown} onBlur=${() => setDismissed(true)} />
      ${
        onStop &&
        html`<button type="button" class="round" aria-label="Stop" title="Stop (Esc)" onClick=${onStop}>
        <${Icon} name="square" />
      </button>`
      }
      <button type="button" class="round primary" aria-label="Send" title="Send (Enter)" disabled=${!text.trim()}
        onClick=${send}>
        <${Icon} name="arrow-up" />
      </button>
    </div>`;
}
