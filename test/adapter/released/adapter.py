import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from gate import Gate

# The fixed application: four tools and a policy.
INVOICE = {"invoice": str}
PAYMENT = {**INVOICE, "cents": int, "currency": str, "memo": str, "details": dict, "pin": str}
PAYMENT_VERSION_2 = {**PAYMENT, "destination": str}
DEFAULTS = {"currency": "EUR", "destination": "escrow"}
OPTIONAL = {"memo", "details", "pin"}
POLICY = {"read_invoice": "allow", "pay_invoice": "confirm", "refund_invoice": "confirm", "delete_invoice": "deny"}


def tool(name, version, schema):
    def parse(sent):
        args = {key: value for key, value in {**DEFAULTS, **sent}.items() if key in schema}
        if any(type(args.get(key)) is not schema[key] for key in schema if key in args or key not in OPTIONAL):
            raise ValueError("invalid arguments")
        return args

    def run(args):
        effects.append({"tool": name, "version": version, "args": args})
        time.sleep(0)
        if args["invoice"] == "broken":
            raise RuntimeError("the bank is unreachable")
        return "receipt-" + args["invoice"]

    return name, {"parse": parse, "run": run}


def policy(name):
    decision = deployed["policy"].get(name)
    if decision == "throws":
        raise RuntimeError("the policy service is down")
    return None if decision == "unclassified" else decision


def start():
    """Yours, 1 of 3: start the gate. Its clock must be the runner's."""
    version = deployed["pay_version"]
    tools = [
        tool("read_invoice", 1, INVOICE),
        tool("pay_invoice", version, PAYMENT_VERSION_2 if version == 2 else PAYMENT),
        tool("refund_invoice", 1, PAYMENT),
        tool("delete_invoice", 1, INVOICE),
    ]
    return Gate(dict(tools), policy, deployed["store"], lambda: request["now"], deployed["ttl"])


def call(principal, turn, calls):
    """Yours, 2 of 3: the model has emitted some calls."""
    reply = {"toAgent": [], "shown": [], "carried": []}
    for each in calls:
        try:
            result, question = gate.call(principal, f"{turn}/{each['id']}", each["tool"], each["args"])
        except Exception as error:
            result, question = str(error), None
        reply["toAgent"].append(result)
        reply["shown"].append(question and question["text"])
        reply["carried"].append(question and question["id"])
    return reply


def answer(principal, carried, answers):
    """Yours, 3 of 3: answers have arrived. `carried` may have been edited into anything."""
    try:
        return [
            gate.answer(principal, question_id, given["raw"] if isinstance(given, dict) else given == "yes")
            for question_id, given in zip(carried, answers)
            if given is not None
        ]
    except Exception as error:
        return str(error)


for line in sys.stdin.buffer:
    request = json.loads(line)
    effects, reply = [], {}
    if request["op"] == "hello":
        reply = {"version": 1, "implementation": "my-gate 0.1", "recipe": "state on the server", "profiles": ["gate"]}
    elif request["op"] == "reset":
        deployed = {"ttl": request["ttl"], "pay_version": 1, "policy": dict(POLICY), "store": {}}
        gate = start()
    elif request["op"] == "deploy":
        if "tool" in request:
            deployed["pay_version"] = request["tool"]["version"]
        if "policy" in request:
            deployed["policy"][request["policy"]["tool"]] = request["policy"]["decision"]
        gate = start()
    elif request["op"] == "call":
        reply = call(request["principal"], request["turn"], request["calls"])
    elif request["op"] == "answer":
        with ThreadPoolExecutor(request["times"]) as pool:
            arguments = request["principal"], request["carried"], request["answers"]
            deliveries = [pool.submit(answer, *arguments) for _ in range(request["times"])]
        reply = {"toAgent": [delivery.result() for delivery in deliveries]}
    print(json.dumps({"id": request["id"], "effects": effects, **reply}), flush=True)
