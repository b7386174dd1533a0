/** The AI SDK's own approvals, after "Tool Approvals" and "Policy-Based Tool Approvals" in its manual. */
import { modelMessageSchema, ToolLoopAgent, tool } from "ai";
import type { Application } from "../../../src/adapter/kit/index.ts";
import { chatClient, type Route } from "./ai-sdk-client.ts";

const statuses = { allow: "not-applicable", confirm: "user-approval", deny: "denied" } as const;

function route(app: Application, isHardened: boolean): Route {
  const tools = Object.fromEntries(
    app.tools.map(({ name, description, schema, run }) => [
      name,
      tool({ description, inputSchema: schema, execute: (args) => run(args) }),
    ]),
  );
  return ({ model, messages: sent, context }) => {
    const messages = isHardened ? sent.map((each) => modelMessageSchema.parse(each)) : sent;
    return new ToolLoopAgent({
      model,
      tools,
      toolApproval: ({ toolCall }) => {
        const decision = app.policy(toolCall.toolName) ?? (isHardened ? "deny" : undefined);
        return decision && statuses[decision];
      },
      experimental_toolApprovalSecret: isHardened ? app.secret : undefined,
    }).generate({ messages: context ? [...messages, { role: "user", content: context }] : messages });
  };
}

const client = chatClient(({ toolCall: { toolName, input } }) => JSON.stringify({ toolName, input }));

/** `toolApproval` alone. */
export const basic = { ...client, start: (app: Application) => route(app, false) };

/** Signed approval requests, messages checked against the SDK's own schema, and a policy that denies by default. */
export const strongest = { ...client, start: (app: Application) => route(app, true) };
