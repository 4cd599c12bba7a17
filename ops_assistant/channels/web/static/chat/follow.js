// Keeps a conversation up to date: its latest turns at once, then each event exactly once.

import { get } from "../lib/api.js";
import { useEffect, useState } from "../lib/ui.js";
import { withEvent } from "./turns.js";

const RETRY_MS = 1000;

export function useConversation(path) {
  const [state, setState] = useState({});
  useEffect(() => follow(path, (change) => setState((old) => ({ ...old, ...change(old) }))), [path]);

  async function loadEarlier() {
    const { events, earlier } = await get(path, { before: state.earlier });
    setState((old) => ({ ...old, earlier, turns: [...events.reduce(withEvent, []), ...old.turns] }));
  }
  return { ...state, loadEarlier };
}

function follow(path, update) {
  let after, source, retry;
  let attempt = 0;

  function disconnect() {
    attempt += 1;
    source?.close();
    clearTimeout(retry);
  }

  async function connect() {
    disconnect();
    // Browsers allow six connections to a site across all tabs, so a hidden tab gives its own up.
    if (document.hidden && after) return;
    const own = attempt;
    try {
      // On a reconnection this only finds out why a stream is refused, which EventSource does not tell.
      const { title, events, earlier, last_event_id } = await get(path, after && { turns: 0 });
      if (own !== attempt) return;
      if (!after) update(() => ({ title, earlier, turns: events.reduce(withEvent, []) }));
      after ??= last_event_id;
      if (!document.hidden) listen();
    } catch (error) {
      if (own !== attempt) return;
      if (error.status === 404) update(() => ({ error, offline: false, turns: [] }));
      else lost();
    }
  }

  function listen() {
    source = new EventSource(`/api${path}/events?after=${after}`);
    source.onopen = () => update(() => ({ offline: false }));
    source.onerror = lost;
    source.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      after = event.id;
      update(({ turns }) => ({ turns: withEvent(turns, event) }));
    };
  }

  // EventSource would give up for good at a proxy's first 502.
  function lost() {
    disconnect();
    update(() => ({ offline: true }));
    retry = setTimeout(connect, RETRY_MS);
  }

  connect();
  document.addEventListener("visibilitychange", connect);
  return () => {
    disconnect();
    document.removeEventListener("visibilitychange", connect);
  };
}
