/** Starts the Python example that verifies receipts. */
import { spawnSync } from "node:child_process";

/** Debian's python3-cryptography is for /usr/bin/python3, which need not be the first on the PATH. */
function findPython(): string {
  const python = ["python3", "/usr/bin/python3"].find(
    (candidate) => spawnSync(candidate, ["-c", "import cryptography"]).status === 0,
  );
  if (python === undefined) throw new Error("expected a Python 3 with the package `cryptography`");
  return python;
}

export const python = findPython();

export function verifyInPython(receiptFile: string, keysFile: string, approversFile?: string) {
  const files = [receiptFile, keysFile, ...(approversFile === undefined ? [] : [approversFile])];
  return spawnSync(python, ["-B", "docs/examples/python/verify_receipt.py", ...files], { encoding: "utf8" });
}
