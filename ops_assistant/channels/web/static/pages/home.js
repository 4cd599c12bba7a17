// The first screen: what needs attention now, and questions worth asking.

import { Ask, useAsking } from "../chat/asking.js";
import { Composer } from "../chat/composer.js";
import { look } from "../lib/api.js";
import { count, duration } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { App, html, useContext } from "../lib/ui.js";
import { Page } from "../parts/page.js";
import { Icon, Problem, Spinner, TONE_ICONS } from "../parts/widgets.js";
import { Findings } from "../views/findings.js";
import { Vitals } from "../views/host.js";
import { Result } from "../views/index.js";
import { Gaps } from "../views/coverage.js";

const REFRESH_SECONDS = 30;
const QUESTIONS = ["How is this host?", "Any errors in the last 10 minutes?", "What is using the memory?", "Is the disk full?"];

const useTool = (tool) => useLoad(() => look(tool), [], REFRESH_SECONDS);

export function Home() {
  const { me } = useContext(App);
  const asking = useAsking();
  const [diagnosis, overview, errors] = [useTool("diagnose"), useTool("get_host_overview"), useTool("get_recent_errors")];
  const problems = diagnosis.data?.findings.filter(({ severity }) => severity !== "info") ?? [];
  const ailing = [...new Set(problems.map(({ service }) => service).filter(Boolean))];
  const questions = [...ailing.slice(0, 2).map((service) => `Why is ${service} failing?`), ...QUESTIONS].slice(0, 4);

  const footer = html`<div class="suggestions">
      ${questions.map((text) => html`<button type="button" class="button" onClick=${() => asking.run(text)}>${text}</button>`)}
    </div>
    <${Composer} asking=${asking} placeholder="Ask about ${me.host}, or type / for commands" />`;

  return html`<${Page} title=${me.host} footer=${footer}>
    <${Ask.Provider} value=${asking.run}>
      <div class="stack">
        <${Verdict} diagnosis=${diagnosis} problems=${problems} host=${overview.data} />
        <${Problem} error=${diagnosis.error ?? overview.error ?? errors.error} />
        <${Findings} findings=${problems} firstOpen />
        <${Gaps} result=${diagnosis.data} />
        ${overview.data && html`<div class="card"><${Vitals} data=${overview.data} /></div>`}
        ${errors.data && html`<${Result} tool="get_recent_errors" data=${errors.data} />`}
      </div>
    <//>
  <//>`;
}

function Verdict({ diagnosis, problems, host }) {
  let [tone, text] = [null, "Checking this host…"];
  if (diagnosis.error) [tone, text] = ["warning", "This host could not be checked"];
  else if (problems.length) {
    tone = problems.some(({ severity }) => severity === "critical") ? "critical" : "warning";
    text = `${count(problems.length, "thing needs", "things need")} attention`;
  } else if (diagnosis.data) [tone, text] = ["good", "Nothing needs attention"];

  return html`<header class="verdict">
    <h2>${tone ? html`<${Icon} name=${TONE_ICONS[tone]} tone=${tone} />` : html`<${Spinner} />`}${text}</h2>
    <p class="muted">${host && `Up ${duration(host.uptime_seconds)} · Linux ${host.kernel}`}</p>
  </header>`;
}
