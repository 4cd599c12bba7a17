// The first screen: what needs attention now, and questions worth asking.

import { Ask, useAsking } from "../chat/asking.js";
import { Composer } from "../chat/composer.js";
import { look } from "../lib/api.js";
import { count, duration } from "../lib/format.js";
import { paced, useLoad } from "../lib/hooks.js";
import { App, html, useContext, useState } from "../lib/ui.js";
import { Page } from "../parts/page.js";
import { Disclosure, Icon, Loaded, Problem, Spinner, Tabs, TONE_ICONS } from "../parts/widgets.js";
import { Gaps } from "../views/coverage.js";
import { Findings } from "../views/findings.js";
import { Reach, unheard } from "../views/fleet.js";
import { History } from "../views/history.js";
import { Vitals } from "../views/host.js";
import { Result } from "../views/index.js";

const REFRESH_SECONDS = 30;
const METRICS = { CPU: "cpu", Memory: "memory", Disk: "disk", "Disk I/O": "disk_io", Network: "network" };
const QUESTIONS = ["Any errors in the last 10 minutes?", "What is using the memory?", "Is the disk full?"];

const useTool = (tool, args) => useLoad(() => look(tool, args), [], paced(REFRESH_SECONDS, useContext(App).me));

export function Home() {
  const { me } = useContext(App);
  const asking = useAsking();
  const [diagnosis, overview, errors] = [
    useTool("diagnose"),
    useTool("get_host_overview"),
    useTool("get_recent_errors"),
  ];
  const problems = diagnosis.data?.findings.filter(({ severity }) => severity !== "info") ?? [];
  const ailing = [...new Set(problems.map(({ service }) => service).filter(Boolean))];
  const isFleet = me.host_count > 1;
  const place = isFleet ? count(me.host_count, "host") : me.host;
  const questions = [
    ...ailing.slice(0, 2).map((service) => `Why is ${service} failing?`),
    isFleet ? "How is the fleet?" : "How is this host?",
    ...QUESTIONS,
  ].slice(0, 4);

  const footer = html`<div class="suggestions">
      ${questions.map((text) =>
        html`<button type="button" class="button" onClick=${() => asking.run(text)}>${text}</button>`)}
    </div>
    <${Composer} asking=${asking} placeholder="Ask about ${place}, or type / for commands" />`;

  return html`<${Page} title=${place} footer=${footer}>
    <${Ask.Provider} value=${asking.run}>
      <div class="stack">
        <${Verdict} diagnosis=${diagnosis} problems=${problems} host=${!isFleet && overview.data} place=${place} />
        <${Problem} error=${diagnosis.error ?? overview.error ?? errors.error} />
        ${overview.data &&
        html`<div class="card"><${Vitals} data=${overview.data} />${!isFleet && html`<${Trends} />`}</div>`}
        ${unheard(overview.data).length > 0 && html`<${Reach} result=${overview.data} />`}
        <${Findings} findings=${problems} firstOpen />
        <${Gaps} result=${diagnosis.data} />
        ${errors.data && html`<${Result} tool="get_recent_errors" data=${errors.data} />`}
      </div>
    <//>
  <//>`;
}

function Trends() {
  const [shown, setShown] = useState("CPU");
  return html`<${Disclosure} class="trend" summary=${html`<span class="grows">The last 6 hours</span>`}>
    <${Tabs} names=${Object.keys(METRICS)} shown=${shown} onChoose=${setShown} />
    <${Trend} key=${shown} metric=${METRICS[shown]} />
  <//>`;
}

function Trend({ metric }) {
  const history = useTool("get_metric_history", { metric, minutes: 360 });
  return html`<${Loaded} from=${history}>${(data) => html`<${History} data=${data} />`}<//>`;
}

function Verdict({ diagnosis, problems, host, place }) {
  const silent = unheard(diagnosis.data).reduce((sum, { host_count }) => sum + host_count, 0);
  let [tone, text] = [null, `Checking ${place}…`];
  if (diagnosis.error) [tone, text] = ["warning", `${place} could not be checked`];
  else if (problems.length) {
    tone = problems.some(({ severity }) => severity === "critical") ? "critical" : "warning";
    text = `${count(problems.length, "thing needs", "things need")} attention`;
  } else if (silent) [tone, text] = ["warning", `${count(silent, "host")} could not be checked`];
  else if (diagnosis.data) [tone, text] = ["good", "Nothing needs attention"];

  return html`<header class="verdict">
    <h2>${tone ? html`<${Icon} name=${TONE_ICONS[tone]} tone=${tone} />` : html`<${Spinner} />`}${text}</h2>
    <p class="muted">${host && `Up ${duration(host.uptime_seconds)} · Linux ${host.kernel}`}</p>
  </header>`;
}
