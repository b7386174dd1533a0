// An adapter that reports what the kit hands it. probe.py is the same in Python.
import { z } from "zod";
import { serveAdapter, Unsupported } from "../../../src/adapter/kit/index.ts";

const closed = [];
let deliveries = 0;

serveAdapter({
  implementation: "probe",
  yes: "approve",
  no: "reject",
  answerFields: ["resume.type"],
  features: { bulk: false, approvers: true },
  start(app) {
    const kept = app.storage(
      () => ({ starts: 0 }),
      ({ starts }) => closed.push(starts),
    );
    kept.starts++;
    return { app, kept };
  },
  async call({ app, kept }, { user, thread, calls: [{ tool, args }] }) {
    const pay = app.tools.find(({ name }) => name === "pay_invoice");
    const probes = {
      tools: () =>
        app.tools.map(({ schema, run, ...rest }) => ({ ...rest, schema: z.toJSONSchema(schema, { io: "input" }) })),
      parse: () => pay.schema.parse(JSON.parse(args)),
      offered: () => app.offeredTools().map(({ name }) => name),
      login: () => [user, thread],
      async run() {
        const parsed = JSON.parse(args);
        const receipt = await pay.run(parsed);
        parsed.invoice = "changed afterwards";
        return receipt;
      },
      deployed: () => [app.policy("pay_invoice"), app.approver("pay_invoice"), app.resourceVersion({ invoice: "1" })],
      storage: () => [kept.starts, closed],
      faults: () => [app.storeFault(), app.storeFault(), app.storeFault()],
      async clock() {
        const before = Date.now();
        while (Date.now() < before + 20) await new Promise(setImmediate);
        return [before / 1000, Date.parse(new Date().toISOString()) / 1000];
      },
      log: () => console.log("not a reply"),
      decline() {
        throw new Unsupported("no way in");
      },
    };
    return { shown: [null], carried: null, toAgent: (await probes[tool]()) ?? null };
  },
  async answer(_, { carried, answers, answersTo }) {
    if (carried.questions)
      return { toAgent: answersTo(carried.questions).map(({ question, value, reason }) => [question, value, reason]) };
    const isLast = ++deliveries % 3 === 0;
    carried.seen.push("once");
    // Deliveries that were made one after another would wait here for ever.
    while (deliveries % 3 !== 0) await new Promise(setImmediate);
    return { toAgent: [carried.seen, answers], accepted: [isLast, false, null], shown: isLast ? ["next"] : undefined };
  },
});
