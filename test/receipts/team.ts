import { authenticator } from "../../src/docgen/spec/authenticator.ts";
import { passkeys } from "../../src/passkeys/index.ts";
import { receiptVerifier } from "../../src/receipts/index.ts";
import { application, bob, call, carol, secret } from "../host/gate/application.ts";

export const origin = "https://approve.example.com";
export const signedPolicy = {
  verdict: "confirm",
  approvers: ["bob", "carol", "dan"],
  quorum: 2,
  signed: true,
} as const;

/** A directory of passkeys in an array. */
export function directoryOf(keys) {
  const keysOf = ({ tenant, subject }) => keys.filter((key) => key.tenant === tenant && key.subject === subject);
  return { keysOf, add: (key, { onlyIfFirst }) => !(onlyIfFirst && keysOf(key).length > 0) && keys.push(key) > 0 };
}

/** A gate whose payments need two signed yeses, and the approvers' authenticators. */
export function signingTeam(options = {}, tool = {}) {
  const devices = { bob: authenticator({ ...bob, origin }), carol: authenticator({ ...carol, origin }) };
  const keys = Object.values(devices).map(({ passkey }) => passkey);
  const settings = {
    risk: { pay: signedPolicy },
    passkeys: passkeys({ origin, secret, directory: directoryOf(keys) }),
  };
  const app = application({ ...settings, ...options }, tool);
  const promptOf = async (by, id, gate = app) => (await gate.human.pending(by)).find((prompt) => prompt.id === id);
  async function sign(by, id) {
    const prompt = await promptOf(by, id);
    return app.answer(prompt, "affirmative", by, { signature: devices[by.subject].sign(prompt.challenge) });
  }
  /** Takes a call to its end, and gives its receipt. */
  async function complete(sent = call()) {
    const { id } = await app.ask(sent);
    for (const by of [bob, carol]) await sign(by, id);
    await app.status(sent);
    return app.host.receipt(id);
  }
  const verify = (receipt) => receiptVerifier({ keys: app.host.keys(), approvers: { keys } })(receipt);
  return { ...app, devices, keys, promptOf, sign, complete, verify };
}
