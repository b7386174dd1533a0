import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { referenceAdapter } from "../../../src/adapter/index.ts";
import { conform, renderReport } from "../../../src/conformance/index.ts";

test("the failure that the manual shows is what an implementation that ignores the session gets", async () => {
  const reference = referenceAdapter();
  const careless = (request) => reference(request.op === "respond" ? { ...request, session: "chat-1" } : request);
  const report = await conform(careless, { profiles: ["lifecycle"], filter: "/respond.session/session-other" });
  const [shown] = /^== 1.*?#at=/ms.exec(readFileSync("docs/conformance.md", "utf8"));
  expect(renderReport(report, "text", { command: ["./adapter"] })).toContain(shown);
});
