// The gate on the memory store, beside the work that any gate must do.
import { hash, randomBytes } from "node:crypto";
import canonicalize from "canonicalize";
import { renderHtml, renderText } from "countersign-protocol";
import { jwtVerify, SignJWT } from "jose";
import { canonicalJson } from "../../dist/src/protocol/canonical.js";
import { application, principal, small } from "./application.ts";
import { compare, cpuTime, printRatio } from "./measure.ts";

// The key is imported once, which is jose at its fastest.
const key = await crypto.subtle.importKey("raw", randomBytes(32), { name: "HMAC", hash: "SHA-256" }, false, [
  "sign",
  "verify",
]);
async function signAndVerify() {
  const token = new SignJWT({ principal, args: small }).setProtectedHeader({ alg: "HS256" }).setExpirationTime("5m");
  await jwtVerify(await token.sign(key), key);
}

for (const [kind, atMost] of [
  ["confirmed", 1.5],
  ["allowed", 0.5],
] as const) {
  const call = application()[kind];
  for (const work of [call, signAndVerify]) await cpuTime(work, 2000);
  await compare(`${kind} call / jose HS256 sign and verify`, { atMost }, "µs", async () => [
    await cpuTime(call, 250),
    await cpuTime(signAndVerify, 250),
  ]);
}

const record = (_: unknown, index: number) => ({
  sku: `sku-${100_000 + index}`,
  cents: 1999,
  note: "Ten boxes, left at the door",
});
const shapes = {
  records: (bytes: number) => ({
    ...small,
    lines: Array.from({ length: bytes / (JSON.stringify(record(0, 0)).length + 1) }, record),
  }),
  text: (bytes: number) => ({ ...small, memo: "One line of a long file.\n".repeat(bytes / 26) }),
};
for (const [size, bytes] of Object.entries({ "64 KB": 64_000, "4 MB": 4_000_000 })) {
  for (const [shape, make] of Object.entries(shapes)) {
    const args = make(bytes);
    for (const [form, sent] of Object.entries({ "a value": args, JSON: JSON.stringify(args) })) {
      await compare(
        `${size} of ${shape} as ${form}: confirmed / canonicalize, SHA-256`,
        { atMost: 5 },
        "µs",
        async () => {
          const { confirmed } = application();
          return [
            await cpuTime(() => confirmed(sent), 200),
            await cpuTime(() => hash("sha256", canonicalize(args)), 200),
          ];
        },
      );
    }
  }
}

for (const [name, args] of Object.entries({
  "550 bytes": small,
  "64 KB of records": shapes.records(64_000),
  "64 KB of text": shapes.text(64_000),
})) {
  // Hashing makes each side finish its string.
  await compare(`our RFC 8785 writer / canonicalize, ${name}`, undefined, "µs", async () => [
    await cpuTime(() => hash("sha256", canonicalJson(args)), 50),
    await cpuTime(() => hash("sha256", canonicalize(args)), 50),
  ]);
}

/** Microseconds a kilobyte to make a prompt of such a text, and to render it for a terminal and for a page. */
async function showing(piece: string, bytes: number) {
  const { agent, human, callOf } = application();
  const call = callOf("pay", { ...small, memo: piece.repeat(bytes / (Buffer.byteLength(JSON.stringify(piece)) - 2)) });
  await agent.dispatch(call);
  const show = async () => {
    const [prompt] = await human.pending(principal);
    return [renderText(prompt, { columns: 80 }), renderHtml(prompt)];
  };
  return (await cpuTime(show)) / (bytes / 1000);
}

const hostile = {
  "invisible characters": "\x7f",
  "piled marks": "e\u0301",
  "emoji and joiners": "👩\u200d💻\u200d",
  markup: "<& ",
};
for (const [name, piece] of Object.entries(hostile)) {
  const pair = [await showing(piece, 4_000_000), await showing(piece, 250_000)] as const;
  printRatio(`showing ${name}, a KB of 4 MB / a KB of 250 KB`, { atMost: 2 }, "µs", [pair]);
}
