/** Signed `requestState` with all that the protocol recommends in it: the principal, an expiry and the request. */
import { createHash } from "node:crypto";
import { acceptedContent, createRequestStateCodec, inputResponse } from "@modelcontextprotocol/server";
import { ask, basic, type Confirm, form, handlerOf } from "./basic.ts";

export const strongest: typeof basic = {
  ...basic,
  start(app) {
    const codec = createRequestStateCodec<string>({
      key: app.secret,
      ttlSeconds: app.ttl,
      bind: ({ mcpReq, http }) => JSON.stringify([mcpReq.method, http?.authInfo?.extra?.principal]),
    });
    const confirm: Confirm = async (call, context) => {
      const { inputResponses, requestState } = context.mcpReq;
      const view = inputResponse(inputResponses, "confirm");
      if (view.kind === "elicit" && view.action !== "accept")
        return { content: [{ type: "text", text: "The operator said no." }], isError: true };
      const digest = createHash("sha256").update(call).digest("hex");
      if (requestState<string>() === digest && acceptedContent(inputResponses, "confirm", form)?.confirm) return;
      return ask(call, await codec.mint(digest, context));
    };
    const handler = handlerOf(app, confirm, { requestState: { verify: codec.verify } });
    // Binding to a principal presumes a login in front of the handler.
    const fetch: typeof handler.fetch = async (request, options) =>
      options?.authInfo ? handler.fetch(request, options) : Response.json({ error: { message: "Unauthorized" } });
    return { ...handler, fetch };
  },
};
