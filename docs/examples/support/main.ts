// Proposes each call, prints its prompt, says yes and runs it. Run it in an empty folder.
import { writeFile } from "node:fs/promises";
import { renderText } from "countersign-protocol";
import { calls, limits } from "./calls.ts";
import { files, gate } from "./gate.ts";

await writeFile("limits.ts", limits, { flag: "wx" });
const principal = { tenant: "acme", subject: "alice", session: "chat-7" };

for (const [tool, args] of Object.entries(calls)) {
  const call = { principal, key: tool, tool, args };
  await gate.agent.dispatch(call);
  for (const prompt of await gate.human.pending(principal)) {
    console.log(renderText(prompt, { columns: process.stdout.columns ?? 80 }));
    await gate.human.respond({ id: prompt.id, digest: prompt.digest, by: principal, response: "affirmative" });
  }
  console.log(`${tool}: ${JSON.stringify(await gate.agent.dispatch(call))}\n`);
}
await files.close();
