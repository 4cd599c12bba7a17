import { get, post } from "../lib/api.js";
import { daysAgo } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { App, html, useContext, useState } from "../lib/ui.js";
import { PAGES } from "../pages/index.js";
import { Badge, Icon, IconButton, Problem } from "./widgets.js";

const PERIODS = [
  [0, "Today"],
  [1, "Yesterday"],
  [7, "Past week"],
  [Infinity, "Earlier"],
];
const periodOf = ({ updated_at }) => PERIODS.find(([days]) => daysAgo(updated_at * 1000) <= days)[1];

export function Sidebar({ route, revision, onLeave }) {
  const app = useContext(App);
  const signOut = useAction(() => post("/signout").then(() => location.replace("/")));
  const link = (path, content) =>
    html`<a key=${path} href="#/${path}" onClick=${onLeave} aria-current=${path === route ? "page" : null}>
      ${content}
    </a>`;
  const label = (page) =>
    html`<${Icon} name=${page.icon} />${page.label}
      ${page.badge?.(app) > 0 && html`<${Badge} tone="warning">${page.badge(app)}<//>`}`;

  return html`<nav class="sidebar" aria-label="Main">
    <div class="brand"><img src="/static/logo.svg" alt="" /> ops-assistant</div>
    <div class="links">
      ${Object.entries(PAGES)
        .filter(([, page]) => page.label && !page.hidden?.(app))
        .map(([path, page]) => link(path, label(page)))}
    </div>
    <${Conversations} revision=${revision} link=${link} />
    <${Problem} error=${signOut.error} />
    <div class="account">
      <div><strong>${app.me.user}</strong><span class="muted">${app.me.model ?? "Built-in planner"}</span></div>
      <${IconButton} icon="sun-moon" label="Switch between light and dark" onClick=${switchTheme} />
      <${IconButton} icon="log-out" label="Sign out" onClick=${signOut.run} />
    </div>
  </nav>`;
}

function Conversations({ revision, link }) {
  const [search, setSearch] = useState("");
  const { data } = useLoad(() => get("/conversations", { search }), [search, revision], 30);

  return html`<label class="search">
      <${Icon} name="search" />
      <input id="search" type="search" placeholder="Search" aria-label="Search conversations" maxlength="200"
        autocomplete="off" value=${search} onInput=${(event) => setSearch(event.target.value)} />
    </label>
    <div class="links history">
      ${[...Map.groupBy(data ?? [], periodOf)].map(
        ([period, headings]) =>
          html`<div class="label">${period}</div>
            ${headings.map(({ id, title }) => link(`c/${id}`, html`<span>${title}</span>`))}`,
      )}
      ${data?.length === 0 && html`<p class="muted">${search ? "Nothing matches." : "No conversations yet."}</p>`}
    </div>`;
}

const root = document.documentElement;
root.style.colorScheme = localStorage.theme ?? "";

/** Switches between the system's scheme and its opposite. */
function switchTheme() {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.style.colorScheme = localStorage.theme = root.style.colorScheme === opposite ? "" : opposite;
}
