// Templates build DOM nodes, never markup, so a value in one always stays text.

import htm from "../vendor/htm.js";
import { Component, createContext, h, render } from "../vendor/preact.js";

export * from "../vendor/preact-hooks.js";
export { Component, createContext, h, render };

export const html = htm.bind(h);

/** What every page shares: `{me, approvals, openMenu(), changed()}`. `changed` reloads the sidebar. */
export const App = createContext();
