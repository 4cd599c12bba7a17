// The page's root: signs in, then shows the sidebar and the page that the address names.

import { get } from "./lib/api.js";
import { paced, useLoad, useWindowEvent } from "./lib/hooks.js";
import { App, html, render, useMemo, useState } from "./lib/ui.js";
import { PAGES } from "./pages/index.js";
import { SignIn } from "./pages/sign-in.js";
import { Sidebar } from "./parts/sidebar.js";
import { Problem } from "./parts/widgets.js";

const currentRoute = () => location.hash.slice(2);

function Root() {
  const me = useLoad(() => get("/me"));
  if (me.data) return html`<${Shell} me=${me.data} />`;
  return me.error?.status === 401 ? html`<${SignIn} />` : html`<${Problem} error=${me.error} />`;
}

function Shell({ me }) {
  const [route, setRoute] = useState(currentRoute);
  const [menuOpen, setMenuOpen] = useState(false);
  const [revision, setRevision] = useState(0);
  const approvals = useLoad(() => get("/approvals"), [revision], paced(10, me));

  // Reloading drops everything that the user could see.
  useWindowEvent("signed-out", () => location.reload());
  useWindowEvent("hashchange", () => setRoute(currentRoute()));
  useWindowEvent("keydown", (event) => {
    if (event.key === "Escape") setMenuOpen(false);
    if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      document.getElementById("search").focus();
    }
  });

  const app = useMemo(
    () => ({ me, approvals, openMenu: () => setMenuOpen(true), changed: () => setRevision((count) => count + 1) }),
    [approvals.data, approvals.error],
  );
  const [name, id] = route.split("/");
  const { View } = Object.hasOwn(PAGES, name) ? PAGES[name] : PAGES[""];

  return html`<${App.Provider} value=${app}>
    <div class="shell ${menuOpen ? "menu-open" : ""}">
      <${Sidebar} route=${route} revision=${revision} onLeave=${() => setMenuOpen(false)} />
      <div class="backdrop" onClick=${() => setMenuOpen(false)} />
      <${View} key=${route} id=${id} />
    </div>
  <//>`;
}

render(html`<${Root} />`, document.getElementById("app"));
