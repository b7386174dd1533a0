import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { referenceAdapter } from "../../src/adapter/index.ts";
import { serve } from "../../src/adapter/serve.ts";

async function repliesTo(input: string) {
  const output = new PassThrough();
  const written = text(output);
  await serve(referenceAdapter(), Readable.from([Buffer.from(input)], { objectMode: false }), output);
  output.end();
  return (await written)
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const requests = [
  { op: "reset", profile: "lifecycle" },
  { op: "host", host: "billing", secretId: "k", secret: "s".repeat(32) },
  {
    op: "open",
    worker: "a",
    host: "billing",
    principal: { tenant: "t", subject: "s", session: "c" },
    key: "k",
    tool: "read_invoice",
    args: '{"invoice":"1\u2028"}',
  },
  { op: "propose", worker: "a", now: 1, escalation: "allow", warnings: [] },
  { op: "execute", worker: "a", now: 1 },
].map((request, index) => JSON.stringify({ id: index + 1, ...request }));

test("lines with a byte order mark, CRLF and blanks read as clean ones do", async () => {
  const clean = await repliesTo(`${requests.join("\n")}\n`);
  expect(clean.slice(1).map(({ ok, refusal }) => refusal ?? ok)).toEqual([true, true, true, "wrong_state"]);
  expect(await repliesTo(`\ufeff${requests.join("\r\n\r\n")}`)).toEqual(clean);
});

test("a malformed request is an error and never a refusal, and the next is still answered", async () => {
  const replies = await repliesTo(`${requests[0]}\n{"id":2,"op":"propose"}\n${requests[1]}`);
  expect(replies[1]).toEqual({ id: 2, error: expect.stringContaining("malformed request") });
  expect(replies[2].ok).toBe(true);
});

test("a line that is no request stops the adapter, and is named", async () => {
  await expect(repliesTo(`${requests[0]}\nhello\n`)).rejects.toThrow("on line 2");
});
