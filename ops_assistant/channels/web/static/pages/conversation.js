import { Ask, useAsking } from "../chat/asking.js";
import { Composer } from "../chat/composer.js";
import { useConversation } from "../chat/follow.js";
import { Turn } from "../chat/turn.js";
import { post, remove } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { App, html, useCallback, useContext, useEffect, useLayoutEffect, useRef } from "../lib/ui.js";
import { Page } from "../parts/page.js";
import { Icon, IconButton, Loading, Note, Problem } from "../parts/widgets.js";

export function Conversation({ id }) {
  const path = `/conversations/${id}`;
  const { changed } = useContext(App);
  const { title = "Conversation", turns, earlier, offline, error, loadEarlier } = useConversation(path);
  const scroller = useFollowing(turns);
  const asking = useAsking(id);
  const ask = useCallback(asking.run, []);
  const stopping = useAction(() => post(`${path}/stop`));
  const extending = useAction(loadEarlier);
  const deleting = useAction(async () => {
    if (!confirm(`Delete "${title}"? Restarts stay in the audit record.`)) return;
    await remove(path);
    changed();
    location.hash = "/";
  });
  const running = turns?.some((turn) => turn.state === "running");
  const latest = turns?.at(-1);
  useEffect(changed, [latest?.id, running]);

  if (error) return html`<${Page} title="Not found"><${Problem} error=${error} /><//>`;
  const actions = html`
    <a class="icon-button" href="/api${path}/timeline" download aria-label="Export as a timeline"
      title="Export as a timeline">
      <${Icon} name="download" />
    </a>
    <${IconButton} icon="trash" label="Delete the conversation" onClick=${deleting.run} />`;
  const footer = html`
    ${offline && html`<${Note} tone="warning" role="status">The connection to the hub is lost. Reconnecting…<//>`}
    <${Problem} error=${stopping.error ?? deleting.error ?? extending.error} />
    <${Composer} asking=${asking} onStop=${running ? stopping.run : null}
      placeholder="Ask more, or type / for commands" />`;

  return html`<${Page} title=${title} actions=${actions} footer=${footer} scroller=${scroller}>
    ${
      earlier > 0 &&
      html`<button type="button" class="button earlier" disabled=${extending.busy} onClick=${extending.run}>
        Show earlier messages
      </button>`
    }
    <${Ask.Provider} value=${ask}>
      ${turns ? turns.map((turn) => html`<${Turn} key=${turn.id} turn=${turn} />`) : html`<${Loading} />`}
    <//>
    <p class="unseen" role="status">${latest && announcement(latest)}</p>
  <//>`;
}

const announcement = ({ state, text }) =>
  ({ running: "Working.", paused: "A confirmation waits for you.", ended: `Answer: ${text.split("\n")[0]}` })[state];

/**
 * Follows the latest turn as it grows, until the person scrolls away. It stops with the start
 * of the answer in view, so that long results never push it out of sight.
 */
function useFollowing(turns) {
  const scroller = useRef();
  const placed = useRef({});

  useLayoutEffect(() => {
    const box = scroller.current;
    const latest = box?.querySelector(".turn:last-of-type");
    if (!latest) return;
    const { first, last, top, height } = placed.current;
    // A turn that shrinks moves the view too, and that is not the person scrolling.
    const untouched = Math.abs(box.scrollTop - Math.min(top, box.scrollHeight - box.clientHeight)) < 40;
    if (last === turns.at(-1).id && first !== turns[0].id) {
      box.scrollTop += box.scrollHeight - height;
    } else if (last !== turns.at(-1).id || untouched) {
      const answerTop = latest.querySelector(".answer")?.offsetTop ?? box.scrollHeight;
      box.scrollTop = Math.max(latest.offsetTop, answerTop - box.clientHeight / 2);
      latest.querySelector(".decision")?.scrollIntoView({ block: "nearest" });
      placed.current.top = box.scrollTop;
    }
    Object.assign(placed.current, { first: turns[0].id, last: turns.at(-1).id, height: box.scrollHeight });
  }, [turns]);

  return scroller;
}
