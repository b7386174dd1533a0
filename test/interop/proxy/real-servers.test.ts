import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test, vi } from "vitest";
import { cli } from "../../proxy/command.ts";
import { type Answer, clients, everything, filesystem, folders, newerServer, proxied } from "./clients.ts";

const yes: Answer = { action: "accept", content: { confirm: true } };

describe.each(["older", "newer"] as const)("the %s client", (name) => {
  const connect = clients[name];

  test("server-filesystem writes a file only after a yes by elicitation", async () => {
    const { files, state } = folders();
    const path = join(files, "note.txt");
    const answers: Answer[] = [{ action: "decline" }, yes];
    const shown: string[] = [];
    const options = ["--name", "files", "--allow", "read_text_file", "--deny", "move_file"];
    const client = await connect(proxied(state, options, filesystem, files), ({ message }) => {
      shown.push(existsSync(path) ? "written already" : message);
      return answers.shift() ?? yes;
    });
    await client.tools();

    expect(JSON.stringify(await client.call("write_file", { path, content: "hello" }))).toContain("declined: ");
    expect(existsSync(path)).toBe(false);
    expect((await client.call("write_file", { path, content: "hello" })).isError).toBeUndefined();
    expect(readFileSync(path, "utf8")).toBe("hello");
    expect((await client.call("read_text_file", { path })).structuredContent).toEqual({ content: "hello" });
    expect(JSON.stringify(await client.call("move_file", { source: path, destination: "b" }))).toContain("denied: ");
    expect(shown).toEqual(Array(2).fill(expect.stringMatching(/^Write File.*note\.txt.*"hello".*MCP server files/s)));
  });

  test("server-everything's tools, results, progress and own questions are as without the proxy", async () => {
    const use = async (args: string[]) => {
      const asked: string[] = [];
      const client = await connect(args, ({ message }) => {
        if (message.includes("MCP server ")) return yes;
        asked.push(message);
        return { action: "accept", content: { name: "Alice" } };
      });
      const onprogress = vi.fn();
      const results = [
        await client.call("echo", { message: "é \u2028 😀" }),
        await client.call("get-tiny-image", {}),
        await client.call("get-resource-links", { count: 2 }),
        await client.call("get-annotated-message", { messageType: "error", includeImage: true }),
        await client.call("get-structured-content", { location: "Chicago" }),
        await client.call("trigger-elicitation-request", {}),
        await client.call("trigger-long-running-operation", { duration: 0.3, steps: 3 }, { onprogress }),
      ];
      // A client can miss the last step, which comes together with the result.
      return { tools: await client.tools(), results, asked, progress: onprogress.mock.calls[0] };
    };
    const [direct, through] = await Promise.all([use([everything]), use(proxied(folders().state, [], everything))]);
    expect(through).toEqual(direct);
    expect(direct.results.filter(({ isError }) => isError)).toEqual([]);
    expect(direct.asked).toHaveLength(1);
  });
});

test("the configuration and the policy of the docs do what the docs say", async () => {
  const { files, state } = folders();
  const example = (file: string) => fileURLToPath(new URL(`../../../docs/examples/proxy/${file}`, import.meta.url));
  const { command, args } = JSON.parse(readFileSync(example("client.json"), "utf8")).files;
  const here: Record<string, string[]> = {
    countersign: [cli],
    proxy: ["proxy", "--state", state, "--policy", example("policy.json")],
    "mcp-server-filesystem": [process.execPath, filesystem],
    "/home/alice/notes": [files],
  };
  const person = vi.fn((): Answer => ({ action: "accept", content: { confirm: true, grant: true } }));
  const client = await clients.older(
    [command, ...args].flatMap((word) => here[word] ?? word),
    person,
  );
  const use = async (tool: string, file: string, content?: string) => {
    const { isError } = await client.call(tool, { path: join(files, file), content });
    return `${isError ? "stopped" : "ran"}, ${person.mock.calls.length} asked`;
  };
  expect(await use("write_file", "a.txt", "one")).toBe("ran, 1 asked");
  expect(await use("write_file", "a.txt", "two")).toBe("ran, 1 asked");
  expect(await use("read_text_file", "a.txt")).toBe("ran, 1 asked");
  expect(await use("write_file", "a.sh", "one")).toBe("stopped, 1 asked");
  expect(await use("create_directory", "b")).toBe("stopped, 1 asked");
  person.mockReturnValue({ action: "decline" });
  expect(await use("read_text_file", ".env")).toBe("stopped, 2 asked");
  expect(readdirSync(files)).toEqual(["a.txt"]);
});

test("in revision 2026-07-28, a server's own input_required continues the call that has its yes", async () => {
  const { files, state } = folders();
  const log = join(files, "bookings");
  const seat: Answer = { action: "accept", content: { seat: "12A" } };
  const person = vi.fn(({ message }: { message: string }) => (message === "Which seat?" ? seat : yes));
  const client = await clients.newer(proxied(state, ["--name", "travel"], newerServer, log), person);
  expect(client.revision).toBe("2026-07-28");
  expect((await client.call("book", { city: "Oslo" })).content).toEqual([{ type: "text", text: "booked Oslo" }]);
  expect(person.mock.calls).toMatchObject([
    [{ message: expect.stringContaining("Oslo") }],
    [{ message: "Which seat?" }],
  ]);
  expect(JSON.parse(readFileSync(log, "utf8"))).toEqual({ city: "Oslo", input: { seat }, state: "the server's own" });
  expect(JSON.stringify(await client.call("book", { city: 7 }))).toContain("refused: ");
});
