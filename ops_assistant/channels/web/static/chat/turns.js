// Folds the hub's events into turns. A turn that changes becomes a new object, so only it is drawn again.

const replacing = (items, isTarget, change) => items.map((item) => (isTarget(item) ? { ...item, ...change } : item));
const inStep = (turn, id, change) => ({ steps: replacing(turn.steps, (step) => step.id === id, change) });

/** Other vendors' tools mostly send their JSON as text. */
function dataOf({ ok, output }) {
  try {
    const data = ok && /^\s*[[{]/.test(output) ? JSON.parse(output) : null;
    return Array.isArray(data) ? { items: data } : data;
  } catch {
    return null;
  }
}

const CHANGES = {
  text_delta: (turn, { text }) => ({ text: turn.text + text }),
  step_planned: (turn, { text, calls, describes }) =>
    calls.length ? { text: "", remarks: { ...turn.remarks, [calls[0].id]: text } } : { text, describes },
  tool_started: (turn, { call, parent_id, time }) => ({
    steps: [...turn.steps, { ...call, parentId: parent_id, time }],
  }),
  tool_progress: (turn, event) => inStep(turn, event.call_id, { progress: event }),
  tool_finished: (turn, event) => inStep(turn, event.call_id, { result: event, data: dataOf(event) }),
  result_shortened: (turn, event) => inStep(turn, event.call_id, { shortened: event.output }),
  confirmation_asked: (turn, event) => ({ confirmations: [...turn.confirmations, event] }),
  confirmation_answered: (turn, event) => ({
    state: "running",
    confirmations: replacing(turn.confirmations, (asked) => asked.confirmation_id === event.confirmation_id, {
      answer: event,
    }),
  }),
  notice: (turn, { text }) => ({ notices: [...turn.notices, text] }),
  turn_paused: () => ({ state: "paused" }),
  turn_ended: (turn, event) => ({
    state: "ended",
    end: event,
    // What was written before a stop is kept, and the reason becomes a notice.
    ...(["stopped", "interrupted", "failed"].includes(event.reason)
      ? { notices: [...turn.notices, event.answer] }
      : { text: event.answer }),
  }),
};

export function withEvent(turns, event) {
  if (event.type === "turn_started") {
    const empty = { state: "running", text: "", steps: [], remarks: {}, describes: [], confirmations: [], notices: [] };
    return [...turns, { id: event.turn_id, time: event.time, question: event.text, ...empty }];
  }
  return turns.map((turn) => (turn.id === event.turn_id ? { ...turn, ...CHANGES[event.type]?.(turn, event) } : turn));
}
