import { hash } from "node:crypto";
import { canonicalJson } from "../protocol/canonical.ts";
import type { Principal } from "../protocol/values.ts";
import { labelled } from "./secret.ts";

/** What makes a call the call that it is. No definition, default, policy or secret is among it. */
export interface CallFields {
  readonly host: string;
  readonly principal: Readonly<Principal>;
  /** Where the call stands in its conversation. */
  readonly key: string;
  readonly tool: string;
  /** The digest of the arguments as they were sent. */
  readonly arguments: string;
}

/** One call, and its one identity. */
export class Call implements CallFields {
  readonly host: string;
  readonly principal: Readonly<Principal>;
  readonly key: string;
  readonly tool: string;
  readonly arguments: string;
  /** The key that every way of ending the call claims. Like the digest within it, it is not for showing. */
  readonly consumptionId: string;

  /** @throws TypeError if a field is missing, or is not Unicode text. */
  constructor({ host, principal: { tenant, subject, session, delegation }, key, tool, arguments: sent }: CallFields) {
    this.host = host;
    this.principal = Object.freeze({ tenant, subject, session, delegation });
    this.key = key;
    this.tool = tool;
    this.arguments = sent;
    // Names that are already in order make the canonical text much quicker to write.
    const text = canonicalJson({
      arguments: sent,
      host,
      key,
      principal: { delegation, session, subject, tenant },
      tool,
    });
    this.consumptionId = hash("sha256", labelled("Call", text));
    Object.freeze(this);
  }
}
