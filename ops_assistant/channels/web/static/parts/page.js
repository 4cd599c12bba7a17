import { App, html, useContext, useEffect } from "../lib/ui.js";
import { IconButton } from "./widgets.js";

/** The frame of every page: a title bar, a scrolling column, and a `footer` that stays in view. */
export function Page({ title, actions, footer, scroller, children }) {
  const { openMenu } = useContext(App);
  useEffect(() => {
    document.title = `${title} · ops-assistant`;
  }, [title]);
  // Keys then start in the page, not behind the sidebar's long list. A footer takes the focus itself.
  useEffect(() => {
    if (!footer) document.querySelector("h1").focus();
  }, []);

  return html`<main>
    <header class="title-bar">
      <span class="phone-only"><${IconButton} icon="menu" label="Open the menu" onClick=${openMenu} /></span>
      <h1 tabindex="-1">${title}</h1>
      ${actions}
    </header>
    <div class="scroller" ref=${scroller} tabindex="0" role="region" aria-label=${title}>
      <div class="column">${children}</div>
    </div>
    ${footer && html`<div class="dock"><div class="column">${footer}</div></div>`}
  </main>`;
}
