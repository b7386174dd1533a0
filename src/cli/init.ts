import { constants, copyFile, mkdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { type Command, Option } from "commander";
import { packageRoot } from "../docgen/root.ts";
import { escapeTerminal } from "../protocol/escape.ts";

const example = "docs/examples/gate-adapter";

const templates = {
  python: {
    files: [`${example}/adapter.py`, `${example}/gate.py`, "src/adapter/kit/countersign_adapter.py"],
    command: "python3 adapter.py",
  },
  typescript: { files: [`${example}/adapter.ts`, `${example}/gate.ts`], command: "npx tsx adapter.ts" },
};

/** `countersign init`. */
export function define(command: Command): void {
  command
    .description("Write a working adapter and a small, faulty gate, for you to put your own in its place.")
    .argument("[dir]", "the folder to write into; it is made if need be, and nothing in it is replaced", ".")
    .addOption(new Option("--language <name>", "of the adapter").choices(Object.keys(templates)).default("python"))
    .action(async (folder: string, { language }: { language: keyof typeof templates }) => {
      const { files, command } = templates[language];
      await mkdir(folder, { recursive: true });
      for (const file of files)
        console.log(escapeTerminal(await copyUnlessThere(join(packageRoot, file), join(folder, basename(file)))));
      console.log(`\nTo judge it, run this${folder === "." ? "" : ` in ${escapeTerminal(folder)}`}:`);
      console.log(`  npx countersign-protocol conform -- ${command}`);
    });
}

/** Says what it did. */
async function copyUnlessThere(from: string, to: string): Promise<string> {
  try {
    await copyFile(from, to, constants.COPYFILE_EXCL);
    return `wrote  ${to}`;
  } catch (error) {
    if (!(error instanceof Error && "code" in error && error.code === "EEXIST")) throw error;
    const isSame = (await readFile(from)).equals(await readFile(to));
    return `kept   ${to}${isSame ? "" : ", which differs from this release's; to replace it, delete it first"}`;
  }
}
