"""Runs exported lifecycle or encoding cases: run_exported.py CASES.jsonl ADAPTER..."""
import json
import subprocess
import sys

adapter = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def send(request):
    print(json.dumps({"id": 1, **request}), file=adapter.stdin, flush=True)
    return json.loads(adapter.stdout.readline())


def meets(reply, expect):
    if "orText" in expect and reply.get("text") == expect["orText"]:
        expect = {**expect, "text": expect["orText"]}
    return all(
        reply.get("refusal") in wanted if field == "refusals" else reply.get(field) == wanted
        for field, wanted in expect.items()
        if field != "orText"
    )


send({"op": "hello", "version": 1})
with open(sys.argv[1], encoding="utf-8") as file:
    cases = [json.loads(line) for line in file]
failed = [
    case["id"]
    for case in cases
    if not all(meets(send(step["request"]), step.get("expect", {})) for step in case["steps"])
]
print(*failed, f"{len(cases) - len(failed)} of {len(cases)} passed", sep="\n")
adapter.stdin.close()
adapter.wait()
sys.exit(1 if failed else 0)
