import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Command } from "commander";
import { z } from "zod";
import { required } from "../extensions/required.ts";
import { escapeTerminal, quote } from "../protocol/escape.ts";
import { parseJson } from "../protocol/json.ts";
import { hostKey, longestReceipt, passkey } from "../receipts/format.ts";
import { receiptVerifier, type Verification } from "../receipts/verify.ts";
import { exitStatus } from "./exit-status.ts";
import { describeReceipt } from "./verify-text.ts";

interface Flags {
  readonly keys: readonly string[];
  readonly approvers?: readonly string[];
  readonly quiet?: boolean;
}

/** `countersign verify FILE --keys JWKS` */
export function define(command: Command): void {
  const collect = (file: string, earlier: readonly string[] = []): string[] => [...earlier, file];
  command
    .description("Check receipts with public keys alone, and print what each says or what is wrong with it.")
    .argument("<FILE>", 'one receipt on each line, bare or as exported, or "-" for standard input')
    .requiredOption("--keys <JWKS>", "the Host's public keys; repeat it for the keys of other times", collect)
    .option("--approvers <JWKS>", "the approvers' passkeys, against which signed yeses are checked", collect)
    .option("--quiet", "print only the faults and the count")
    .action(async (file: string, options: Flags) => {
      await verifyFile(file, options).catch((error: Error) => {
        throw new Error(escapeTerminal(error.message));
      });
    });
}

async function verifyFile(file: string, { keys, approvers, quiet }: Flags): Promise<void> {
  const verify = receiptVerifier({
    keys: await readKeys(keys, hostKey),
    approvers: approvers && (await readKeys(approvers, passkey)),
  });
  const counts = { all: 0, invalid: 0, unchecked: 0 };
  let number = 0;
  for await (const line of linesOf(file)) {
    number++;
    if (line.trim() === "") continue;
    const verification = verifyLine(line.trim(), verify);
    counts.all++;
    if (!verification.ok) {
      counts.invalid++;
      console.log(`INVALID: line ${number}: ${verification.fault}. ${verification.message}\n`);
      continue;
    }
    if (verification.passkeys === "not checked") counts.unchecked++;
    if (!quiet) console.log(describeReceipt(verification, process.stdout.columns));
  }

  if (counts.all === 0) throw new Error(`${file} holds no receipt`);
  console.log(`${counts.all - counts.invalid} of ${counts.all} ${counts.all === 1 ? "receipt" : "receipts"} verified.`);
  if (counts.unchecked > 0)
    console.log(`The passkey signatures in ${counts.unchecked} were NOT checked: give --approvers.`);
  if (counts.invalid > 0) process.exitCode = exitStatus.failed;
}

const exported = z.strictObject({ id: z.string(), receipt: z.string() });

function verifyLine(line: string, verify: (receipt: string) => Verification): Verification {
  if (!line.startsWith("{") || line.length > longestLine) return verify(line);
  const malformed = (message: string): Verification => ({ ok: false, fault: "malformed", message });
  let record: z.output<typeof exported>;
  try {
    record = exported.parse(JSON.parse(line));
  } catch {
    return malformed("It is not a line of an export: a JSON object with an id and a receipt, on one line.");
  }
  const verification = verify(record.receipt);
  if (!verification.ok || verification.receipt.id === record.id) return verification;
  return malformed(`The line's id is not that of its receipt, ${quote(verification.receipt.id)}.`);
}

/** A receipt, and room for the JSON around it. */
const longestLine = longestReceipt + 1024;

/** The lines of a file of UTF-8. A line that is too long to be a receipt is cut short, and is the last. */
async function* linesOf(file: string): AsyncGenerator<string> {
  let line = "";
  for await (const chunk of (file === "-" ? process.stdin : createReadStream(file)).setEncoding("utf8")) {
    const [rest, ...later]: string[] = chunk.split("\n");
    line += rest;
    for (const next of later) {
      yield line;
      line = next;
    }
    if (line.length > longestLine) break;
  }
  yield line;
}

async function readKeys<Key extends z.ZodType>(files: readonly string[], key: Key): Promise<{ keys: z.output<Key>[] }> {
  const keys: z.output<Key>[] = [];
  for (const file of files) {
    const parsed = parseJson(new TextDecoder().decode(await readFile(file)));
    if (!parsed.ok) throw new Error(`${file} is not a JSON Web Key Set in UTF-8: ${parsed.detail}`);
    keys.push(...required(file, z.object({ keys: z.array(key) }), parsed.value).keys);
  }
  return { keys };
}
