import { type Command, Option } from "commander";
import { model } from "../../models/model.ts";
import type { ListedCase } from "../conformance/selection.ts";
import { profileNames } from "../protocol/wire.ts";
import { facts, page, paragraph, section } from "../verify/explain/layout.ts";
import { unknownId } from "../verify/explain/near.ts";
import { ruleLines, rulesJson, type Topic, topics } from "../verify/explain/topics.ts";
import { traceLines } from "../verify/trace/lines.ts";

const examples = `
Examples:
  countersign explain                      list the invariants, rules and refusals
  countersign explain consume.unclaimed    a rule, and the attacks that its removal allows
  countersign explain 5                    an invariant, by number or by id
  countersign explain yes_expired          a refusal, and the rules that give it`;

/** `countersign explain`. */
export function define(command: Command): void {
  command
    .description("Say what a rule, invariant, step, refusal or case is for, with its attack.")
    .argument("[id]", "what to explain; by default, the list")
    .addOption(new Option("--format <name>", "the output's format").choices(["text", "json"]).default("text"))
    .addHelpText("after", examples)
    .action(async (id: string | undefined, { format }: { format: string }) => {
      const topic = await find(id);
      if (format === "text") process.stdout.write(page(topic.text()));
      else console.log(JSON.stringify({ rules: rulesJson(model, topic.rules), ...topic.json() }, null, 2));
    });
}

async function find(id: string | undefined): Promise<Topic> {
  const isAsked = ({ ids }: Topic): boolean => id === undefined || ids.includes(id);
  const inModel = topics(model);
  // The cases take a moment to generate, so they are loaded only when nothing else answers.
  const all = inModel.some(isAsked) ? inModel : [...inModel, ...(await caseTopics(id ?? ""))];
  const topic = all.find(isAsked);
  if (topic) return topic;
  const known = all.flatMap(({ ids }) => ids);
  throw unknownId("rule, invariant, step, refusal or case", id ?? "", known);
}

async function caseTopics(id: string): Promise<Topic[]> {
  const named = profileNames.filter((profile) => id.startsWith(`${profile}/`));
  const { listCases } = await import("../conformance/catalog.ts");
  return (await listCases(named.length > 0 ? named : profileNames)).map(caseTopic);
}

function caseTopic({ id, profile, attack, rules, invariant, level, summary, trace }: ListedCase): Topic {
  const atStake = model.invariants.find(({ number }) => number === invariant);
  const about = { profile, attack, level, invariant: atStake && `${atStake.number}: ${atStake.title}` };
  return {
    ids: [id],
    rules,
    json: () => ({ cases: [{ id, profile, attack, rules, invariant, level, summary, trace: trace?.() }] }),
    text: () => [
      section(`Case ${id}`, [...paragraph(summary), "", ...facts(about)]),
      section("What a conforming implementation does", traceLines(trace?.() ?? [])),
      section("Rules", ruleLines(model, rules)),
      [`Run it: countersign conform --filter ${id} -- ADAPTER`],
    ],
  };
}
