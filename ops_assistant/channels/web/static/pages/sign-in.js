import { get, post } from "../lib/api.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html } from "../lib/ui.js";
import { Problem } from "../parts/widgets.js";

// The address carries only a key, so that nobody can put their own words on this page.
const PROBLEMS = new Map([
  ["link", "That link was used already, or has expired."],
  ["provider", "Single sign-on failed. Try again; the hub's log has the cause."],
]);

export function SignIn() {
  const ways = useLoad(() => get("/signin"));
  const earlierProblem = PROBLEMS.get(new URLSearchParams(location.search).get("failed"));
  const signingIn = useAction(async (event) => {
    event.preventDefault();
    await post("/signin", Object.fromEntries(new FormData(event.target)));
    history.replaceState(null, "", `/${location.hash}`);
    location.reload();
  });

  return html`<main class="sign-in">
    <form class="stack" method="post" onSubmit=${signingIn.run}>
      <img src="/static/logo.svg" alt="" />
      <h1>Sign in to ops-assistant</h1>
      <${Problem} error=${signingIn.error ?? (earlierProblem && { message: earlierProblem })} />
      ${
        ways.data?.openid &&
        html`<a class="button" href="/signin/openid?${new URLSearchParams({ page: location.hash.slice(1) })}">
          Use single sign-on
        </a>
        <hr />`
      }
      <label class="field">Name <input name="name" required autocomplete="username" autocapitalize="none" /></label>
      <label class="field">
        Password <input name="password" type="password" required autocomplete="current-password" />
      </label>
      <button class="button primary" disabled=${signingIn.busy}>Sign in</button>
      <p class="muted">
        No password? On the hub's host, get a one-time link with <code>ops-assistant user link NAME</code>
      </p>
    </form>
  </main>`;
}
