import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

const [{ files }] = JSON.parse(
  execSync("npm pack --dry-run --json --ignore-scripts", { encoding: "utf8", stdio: "pipe" }),
);
const paths = files.map(({ path }) => path);
const textsOf = (pattern) =>
  paths.filter((path) => pattern.test(path)).map((path) => [path, readFileSync(path, "utf8")]);

test("every link in the packed pages leads to a file or folder that is packed: add it to `files` in package.json", () => {
  const dead = textsOf(/\.md$/).flatMap(([from, text]) =>
    [...text.replace(/^```.*?^```/gms, "").matchAll(/\]\((?![a-z]+:)([^)#\s]+)/g)]
      .map(([, target]) => posix.join(posix.dirname(from), target).replace(/\/$/, ""))
      .filter((target) => !paths.some((path) => path === target || path.startsWith(`${target}/`)))
      .map((target) => `${from} → ${target}`),
  );
  expect(dead).toEqual([]);
});

test("nothing tells npx to run `countersign`, which is someone else's package: write `npx countersign-protocol`", () => {
  const naming = textsOf(/^(?!dist).*\.(md|ts|js|py)$/).filter(([, text]) =>
    /npx (-\S+ )*countersign(?!-protocol)/.test(text),
  );
  expect(naming.map(([path]) => path)).toEqual([]);
});

test("no peer has a range, which npm would force on applications that never use that part", () => {
  const { peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(new Set(Object.values(peerDependencies))).toEqual(new Set(["*"]));
});

test("no installed or compiled leftovers are packed", () => {
  expect(paths.filter((path) => /node_modules|__pycache__|tsbuildinfo/.test(path))).toEqual([]);
});

test("no dependency demands a newer Node than the package does, which npm would warn of at each install", () => {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const leastMajor = ({ engines }) => Number(/\d+/.exec(engines?.node ?? "0")?.[0] ?? 0);
  const newer = Object.entries(packages).filter(([, each]) => !each.dev && leastMajor(each) > leastMajor(packages[""]));
  expect(newer.map(([path]) => path)).toEqual([]);
});
