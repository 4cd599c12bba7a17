// The pages, by the first part of the address after `#/`. Those with a label are in the sidebar.

import { Alerts } from "./alerts.js";
import { Approvals } from "./approvals.js";
import { Audit } from "./audit.js";
import { Conversation } from "./conversation.js";
import { Home } from "./home.js";
import { Hosts } from "./hosts.js";

export const PAGES = {
  "": { View: Home, label: "New question", icon: "square-pen" },
  hosts: { View: Hosts, label: "Hosts", icon: "server", hidden: ({ me }) => me.host_count < 2 },
  alerts: { View: Alerts, label: "Alerts", icon: "triangle-alert" },
  approvals: {
    View: Approvals,
    label: "Approvals",
    icon: "shield-check",
    badge: ({ approvals }) => approvals.data?.filter((row) => row.may_decide).length,
  },
  audit: { View: Audit, label: "Audit record", icon: "scroll-text" },
  c: { View: Conversation },
};
