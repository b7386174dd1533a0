/** A script, for `npm run generate`: writes the generated files into the working folder. */
import { mkdir, rm, writeFile } from "node:fs/promises";
import { model } from "../../models/model.ts";
import { generatedFiles } from "./generated.ts";
import { schemaFolder, wireFiles } from "./spec/wire-files.ts";

const files = [...(await wireFiles()), ...(await generatedFiles(model))];
await rm(schemaFolder, { recursive: true, force: true });
await mkdir(schemaFolder);
for (const { path, text } of files) await writeFile(path, text);
