import { required } from "../../extensions/required.ts";
import { type Fault, lookUp, type ParsedCall } from "../gate/evaluate.ts";
import type { CallRequest } from "../gate/request.ts";
import { name } from "../gate/risk.ts";
import type { GrantOffer } from "../lifecycle/notes.ts";

const label = name.max(2000).optional();

/** The standing grant that a call's tool offers, if it offers one for this call. */
export async function grantOffer(
  request: CallRequest,
  subject: ParsedCall,
): Promise<{ readonly value: GrantOffer | undefined } | Fault | undefined> {
  const { registered, parsed } = subject;
  const { grant } = registered.tool;
  if (!grant) return undefined;
  const { ttl = 3600, uses = 10 } = grant;
  return lookUp(request, subject, {
    source: "the tool's grant label",
    ask: () => grant.label(registered.toShow(parsed)),
    read(said) {
      const text = required("label", label, said);
      return text === undefined ? undefined : { label: text, ttl, uses };
    },
  });
}
