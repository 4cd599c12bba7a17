import { begin } from "../lib/api.js";
import { useAction } from "../lib/hooks.js";
import { createContext } from "../lib/ui.js";

/** Holds `ask(message)` for buttons inside results, such as "Restart api". */
export const Ask = createContext();

/** Sends a message to the conversation `id`, or to a new one that it then opens. */
export function useAsking(id) {
  return useAction(async (message, onSent) => {
    const { conversation_id } = await begin("/chat", { message, conversation_id: id });
    onSent?.();
    if (!id) location.hash = `/c/${conversation_id}`;
  });
}
