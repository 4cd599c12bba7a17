// Untrusted Markdown as DOM nodes. Raw HTML and images are off, and a link shows where it leads.

import { Code } from "../parts/widgets.js";
import MarkdownIt from "../vendor/markdown-it.js";
import { h, html, useMemo } from "./ui.js";

const parser = new MarkdownIt({ html: false, breaks: true }).disable("image");
parser.validateLink = (url) => /^https?:\/\//i.test(url) && URL.canParse(url);

const LEAVES = {
  inline: (token) => nodes(token.children),
  code_inline: (token) => h("code", null, token.content),
  code_block: (token) => h(Code, { text: token.content.trimEnd() }),
  fence: (token) => h(Code, { text: token.content.trimEnd() }),
  softbreak: () => h("br"),
  hardbreak: () => h("br"),
  hr: () => h("hr"),
};

const BRANCHES = {
  heading_open: (_token, children) => h("h2", null, children),
  ordered_list_open: (token, children) => h("ol", { start: token.attrGet("start") }, children),
  table_open: (_token, children) => html`<div class="scrolls" tabindex="0"><table>${children}</table></div>`,
  link_open(token, children) {
    const { href, host } = new URL(token.attrGet("href"));
    return html`<a href=${href} title=${href} target="_blank" rel="noopener noreferrer">${children}</a
      ><span class="muted">${` (${host})`}</span>`;
  },
};

function nodes(tokens) {
  const open = [{ children: [] }];
  for (const token of tokens.filter((each) => !each.hidden)) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
    } else if (token.nesting === -1) {
      const { token: start, children } = open.pop();
      open.at(-1).children.push(BRANCHES[start.type]?.(start, children) ?? h(start.tag, null, children));
    } else {
      open.at(-1).children.push(LEAVES[token.type]?.(token) ?? token.content);
    }
  }
  return open[0].children;
}

export function Markdown({ text }) {
  return useMemo(() => html`<div class="prose">${nodes(parser.parse(text, {}))}</div>`, [text]);
}
