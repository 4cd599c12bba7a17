import { hubNow } from "./api.js";
import { useCallback, useEffect, useState } from "./ui.js";

/** Loads now, when `inputs` change and, with `everySeconds`, again while the tab is in view. */
export function useLoad(load, inputs = [], everySeconds = 0) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  const reload = useCallback(() => setRound((count) => count + 1), []);

  useEffect(() => {
    const over = new AbortController();
    const reloadIfSeen = () => over.signal.aborted || document.hidden || reload();
    const settle = (change) => {
      if (over.signal.aborted) return;
      setState((old) => ({ data: old.data, ...change }));
      if (!everySeconds) return;
      setTimeout(reloadIfSeen, everySeconds * 1000);
      document.addEventListener("visibilitychange", reloadIfSeen, { signal: over.signal });
    };
    load().then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => over.abort();
  }, [round, ...inputs]);

  return { ...state, reload };
}

/** How often to poll, so that a tab costs a large fleet no more than a small one. */
export const paced = (seconds, { host_count }) => seconds * Math.ceil(host_count / 50);

/** Wraps what a click does, and keeps its progress and its failure for the page to show. */
export function useAction(action) {
  const [state, setState] = useState({ busy: false });
  async function run(...args) {
    setState({ busy: true });
    try {
      setState({ busy: false, result: await action(...args) });
    } catch (error) {
      setState({ busy: false, error });
    }
  }
  return { ...state, run };
}

/** The hub's time in milliseconds, renewed each second while `ticking`. */
export function useNow(ticking = true) {
  const [, setTick] = useState(0);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setTick((tick) => tick + 1), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return hubNow();
}

export function useWindowEvent(type, listener) {
  useEffect(() => {
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  }, [type, listener]);
}
