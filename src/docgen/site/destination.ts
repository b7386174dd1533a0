/** Puts a finished site into the user's folder, and never loses a file that is not the site's own. */
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { filesIn } from "./contents.ts";

/** Lists the files of the last build, so that the next one removes those and no others. */
const manifest = ".countersign-site";

/** @throws Unless the folder can be written, and is new, empty, or holds an earlier build. */
export function checkDestination(folder: string): void {
  if (folder.trim() === "") throw new Error("expected the name of a folder, got an empty one");
  const target = resolve(folder);
  let existing = target;
  while (!isThere(existing)) existing = dirname(existing);
  if (!existsSync(existing)) throw new Error(`${existing} is a link that leads nowhere`);
  if (!statSync(existing).isDirectory()) throw new Error(`${existing} is a file, not a folder`);
  const isOurs = existing !== target || existsSync(join(target, manifest));
  if (!isOurs && readdirSync(target).some((name) => !name.startsWith("."))) {
    throw new Error(`${folder} holds other files; name a new or empty folder, or one that this command wrote`);
  }
  try {
    // Permissions do not tell of a full or read-only disk, so it is tried.
    rmdirSync(mkdtempSync(join(existing, manifest)));
  } catch (cause) {
    // The file system throws nothing else.
    throw new Error(`cannot write in ${existing} (${(cause as NodeJS.ErrnoException).code})`, { cause });
  }
}

/** Whether anything has this path, even a broken link. Below a file, nothing does. */
function isThere(path: string): boolean {
  return (
    existsSync(path) ||
    (existsSync(join(dirname(path), "/")) && lstatSync(path, { throwIfNoEntry: false }) !== undefined)
  );
}

/** Replaces the earlier build, if there is one, and returns the files of the new. */
export function install(built: string, folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  const list = join(folder, manifest);
  const earlier = new Set(existsSync(list) ? readFileSync(list, "utf8").split(/\r?\n/) : []);
  for (const path of filesIn(folder)) if (earlier.has(path)) rmSync(join(folder, path));
  const files = filesIn(built);
  writeFileSync(list, files.join("\n"));
  cpSync(built, folder, { recursive: true });
  return files;
}
