// Who sends a request to an MCP server.
import type { RequestContext } from "countersign-protocol/mcp";

// #region principal
// `authInfo` is what your token verifier returned: here with a token's `sub`, and the `sid` of its login.
export function principal({ http }: Pick<RequestContext, "http">) {
  const { sub, sid } = http?.authInfo?.extra ?? {};
  if (typeof sub !== "string" || typeof sid !== "string") return undefined;
  return { tenant: "acme", subject: sub, session: JSON.stringify([sub, sid]) };
}
// #endregion
