/**
 * After "Policy-Based Tool Approvals" too: signed approval requests, messages checked against the SDK's own schema, and
 * a policy that denies by default.
 */
import { modelMessageSchema, ToolLoopAgent } from "ai";
import { basic, registered, statuses } from "./basic.ts";

export const strongest: typeof basic = {
  ...basic,
  start: ({ tools, policy, secret }) => ({
    route: ({ model, messages }) =>
      new ToolLoopAgent({
        model,
        tools: Object.fromEntries(tools.map(registered)),
        toolApproval: ({ toolCall }) => statuses[policy(toolCall.toolName) ?? "deny"],
        experimental_toolApprovalSecret: secret,
      }).generate({ messages: messages.map((each) => modelMessageSchema.parse(each)) }),
  }),
};
