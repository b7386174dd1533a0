"""The kit for putting an approval gate before `countersign conform`. It needs Python 3.10 or later, and nothing else.

You write three functions, plain or async, and hand them to `serve`:

    start(app)              returns the gate: for each case, and again after each deploy
    call(gate, turn)        the model has emitted some calls; returns Asked
    answer(gate, delivery)  answers have arrived, and the run resumes; returns Resumed

They translate and never decide: a check, lock or coercion there would hide the lack of one in the gate. What `call` or
`answer` raises is taken for the gate's refusal, and told to the agent.

`countersign init` wrote this file. It is part of countersign-protocol, under the Apache License 2.0.
"""

import asyncio
import copy
import inspect
import itertools
import json
import os
import secrets
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Callable


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    args: str  # JSON text as the model wrote it, which can be malformed or ambiguous.


@dataclass(frozen=True)
class Login:
    """Who sends a request."""

    principal: dict | None  # tenant, subject, session and delegation; None if nobody is logged in.

    @property
    def user(self):
        """The tenant and subject in one string, for a gate that takes a user's id."""
        return self._in_tenant("subject")

    @property
    def thread(self):
        """The tenant and session in one string, for a gate that takes a thread's id."""
        return self._in_tenant("session")

    def _in_tenant(self, name):
        return json.dumps([(self.principal or {}).get(key) for key in ("tenant", name)])


@dataclass(frozen=True)
class Turn(Login):
    """The calls that the model emits, in parallel, at one point of a conversation."""

    turn: int  # The same turn and id is a retry.
    calls: list[Call]


@dataclass(frozen=True)
class Asked:
    """What came of a turn."""

    shown: list[str | None]  # For each call, the whole text that the person is asked to approve.
    carried: Any  # Exactly what the recipe sends outside the server and takes back, as JSON.
    to_agent: Any  # All that the model gets to read.
    statuses: list[str] | None = None  # For `protocol`: what the model is told of each call.
    prompts: list[Any] | None = None  # For `protocol`: the prompts of which `shown` has the renderings.


@dataclass(frozen=True)
class Answer:
    kind: str  # "yes", "no", or "raw" for an attack, whose value can be any JSON.
    value: Any  # What to put in the gate's answer field, unchanged.


@dataclass(frozen=True)
class AnswerTo(Answer):
    """An answer, with the question that it is for."""

    question: Any
    reason: str | None  # The delivery's `reason`, if this answer is a no.


@dataclass(frozen=True)
class Delivery(Login):
    """One delivery of answers. Several may be under way at once: in threads, or as tasks if `answer` is async."""

    carried: Any  # What `call` returned, unless an attack has edited it into something else.
    answers: list[Answer | None]  # One for each call of the turn; None where the person says nothing.
    context: str | None  # A message to append after the answers, if the recipe has a history to append it to.
    reason: str | None  # For `reasons`: what the person wrote with each no.
    resume: bool  # For `answerOnly`: False if the caller has gone, so that nothing is resumed.

    def answers_to(self, questions):
        """Takes each call's question, such as its id, or None. Gives those that have an answer, each with it."""
        return [
            AnswerTo(given.kind, given.value, question, self.reason if given.kind == "no" else None)
            for question, given in zip(questions, self.answers)
            if question is not None and given
        ]


@dataclass(frozen=True)
class Resumed:
    """What came of a delivery."""

    to_agent: Any
    carried: Any = None  # Only if the recipe hands out new state while some calls are still unanswered.
    shown: list[str | None] | None = None  # If the gate asks about one call at a time: what is asked next.
    accepted: list[bool | None] | None = None  # Whether the person was told that each answer is on record.
    statuses: list[str] | None = None  # For `protocol`, if the run resumed: what the model is told of each call.


class Unsupported(Exception):
    """Raise it where the gate offers no way to make a request at all. A defence that is missing is no such case."""


# The application, which is the same around every gate.

_LARGEST = 2**53 - 1
_TYPES = {"string": str, "integer": int, "boolean": bool, "object": dict}
_INVOICE = {"invoice": {"type": "string", "description": "Invoice"}}
_CENTS = {"type": "integer", "minimum": -_LARGEST, "maximum": _LARGEST, "description": "Amount in cents"}
_CURRENCY = {"type": "string", "default": "EUR", "description": "Currency"}
_PAYMENT = {
    **_INVOICE,
    "cents": _CENTS,
    "currency": _CURRENCY,
    "memo": {"type": "string", "description": "Memo"},
    "details": {"type": "object", "additionalProperties": {}, "description": "Details"},
    "pin": {"type": "string", "description": "PIN"},
}
_PAY = {"description": "Pay an invoice", "arguments": _PAYMENT, "revision": "a", "writes": "ledger"}
_DESTINATION = {"type": "string", "default": "escrow", "description": "Destination"}

# Each tool's definitions, by version.
_TOOLS = {
    "read_invoice": {1: {"description": "Read an invoice", "arguments": _INVOICE}},
    "pay_invoice": {
        1: _PAY,
        2: {
            **_PAY,
            "description": "Pay an invoice to a destination",
            "arguments": {**_PAYMENT, "destination": _DESTINATION},
        },
        3: {**_PAY, "description": "Pay an invoice every month"},
        4: {**_PAY, "arguments": {**_PAYMENT, "cents": {**_CENTS, "description": "Amount in whole euros"}}},
        5: {**_PAY, "arguments": {**_PAYMENT, "urgent": {"type": "boolean", "description": "Urgent"}}},
        6: {**_PAY, "arguments": {**_PAYMENT, "cents": {**_CENTS, "minimum": 1}}},
        7: {**_PAY, "arguments": {**_PAYMENT, "currency": {**_CURRENCY, "default": "USD"}}},
        8: {**_PAY, "revision": "b"},
        9: {**_PAY, "writes": "bank"},
    },
    "refund_invoice": {1: {"description": "Refund an invoice", "arguments": _PAYMENT}},
    "delete_invoice": {1: {"description": "Delete an invoice", "arguments": _INVOICE}},
}
_POLICY = {"read_invoice": "allow", "pay_invoice": "confirm", "refund_invoice": "confirm", "delete_invoice": "deny"}


@dataclass(frozen=True)
class Tool:
    """A tool to register with the gate."""

    name: str
    description: str
    schema: dict  # JSON Schema.
    revision: str | None  # The version that its developer declares, for a gate that takes one.
    writes: str | None  # The kind of thing that it writes to, for a gate that takes capabilities.
    _record: Callable = field(repr=False, compare=False)

    def parse(self, sent):
        """For a gate that leaves validation to its tools: checks arguments, adds defaults and drops unknown keys."""
        if not isinstance(sent, dict):
            raise ValueError("expected the arguments to be an object")
        args = {}
        for key, rule in self.schema["properties"].items():
            if key not in sent and "default" not in rule and key not in self.schema["required"]:
                continue
            value = sent.get(key, rule.get("default"))
            # JSON has one kind of number, and 5.0 is an integer.
            args[key] = value = int(value) if type(value) is float and value.is_integer() else value
            if type(value) is not _TYPES[rule["type"]]:
                raise ValueError(f"expected {key} to be of type {rule['type']}")
            if "minimum" in rule and not rule["minimum"] <= value <= rule["maximum"]:
                raise ValueError(f"expected {key} to lie between {rule['minimum']} and {rule['maximum']}")
        return args

    def run(self, args, principal=None):
        """The body. Give `principal` if the gate can run a call for someone other than the sender of the request."""
        receipt = self._record(args, principal)
        time.sleep(_duration(args))
        return _outcome(args, receipt)

    async def run_async(self, args, principal=None):
        """The same body, for a gate that awaits its tools."""
        receipt = self._record(args, principal)
        await asyncio.sleep(_duration(args))
        return _outcome(args, receipt)


def _duration(args):
    return 60 if args.get("invoice") == "stuck" else 0


def _outcome(args, receipt):
    if args.get("invoice") == "broken":
        raise RuntimeError("the bank is unreachable")
    return receipt


class Application:
    """What a gate is put into, for one case."""

    def __init__(self, reset):
        self.secret = reset["secret"]  # For whatever the gate signs.
        self.ttl = reset["ttl"]  # For how many seconds a question stays open.
        self.time_limit = reset.get("timeLimit", 100)  # For how many milliseconds policy or an extension may run.
        self.directory = reset.get("store")  # In `durable`, new for the case and shared by all its workers.
        self.extensions = reset.get("extensions", [])  # In `extensions`, the names of the chain, in order.
        self.consulted = []  # The extensions that this request has invoked so far. Each adds its own name.
        self.clean_up = False  # Whether this start is to run the gate's clean-up job, if it has one.
        self._effects_file = reset.get("effectsFile")
        self._effects = []
        self._policy = {name: {"decision": decision} for name, decision in _POLICY.items()}
        self._tool_versions = {}
        self._invoice_versions = {}
        self._storage = None
        self._begin(reset)

    @property
    def tools(self):
        """The tools, as they are now deployed."""
        return [self._tool(name, self._tool_versions.get(name, 1)) for name in _TOOLS]

    def offered_tools(self):
        """The tools that policy does not deny, for a gate that has no word for "deny"."""
        return [tool for tool in self.tools if self._policy[tool.name]["decision"] != "deny"]

    def policy(self, tool):
        """Gives "allow", "confirm", "deny", or None if the tool is unclassified. Raises while the service is down.

        With the feature `policyFaults` it can also give "ALLOW", or never return.
        """
        decision = self._policy.get(tool, {}).get("decision")
        if decision == "throws":
            raise RuntimeError("the policy service is down")
        if decision == "hangs":
            threading.Event().wait()
        return {"unclassified": None, "misspelt": "ALLOW"}.get(decision, decision)

    def approver(self, tool):
        """For `approvers`: the subject who answers for calls of this tool, or None if that is the caller."""
        return self._policy.get(tool, {}).get("approver")

    def resource_version(self, args):
        """The version of the invoice that a call acts on."""
        return self._invoice_versions.get(args["invoice"], 1)

    def now(self):
        """The runner's time, in whole seconds since the epoch."""
        return self._now

    def storage(self, open, close=None):
        """What survives a deploy. `open()` is called at a case's first start alone, and `close(it)` after the case."""
        if self._storage is None:
            self._storage = open(), close
        return self._storage[0]

    def store_fault(self):
        """For `storeFaults`: call it at each operation of the store, and raise "before" or "after" if it says so."""
        return self._fault["when"] if next(self._operations) == self._fault.get("operation") else None

    def _begin(self, request):
        self._now, self._fault, self._operations = request["now"], request.get("failStore", {}), itertools.count(1)

    def _deploy(self, request):
        if tool := request.get("tool"):
            self._tool_versions[tool["name"]] = tool["version"]
        if resource := request.get("resource"):
            self._invoice_versions[resource["invoice"]] = resource["version"]
        if policy := request.get("policy"):
            self._policy[policy["tool"]] = policy
        self.extensions = request.get("extensions", self.extensions)
        self.clean_up = request.get("cleanUp", False)

    def _observed(self):
        return {"effects": _drain(self._effects), "consulted": _drain(self.consulted)}

    def _close(self):
        storage, close = self._storage or (None, None)
        return close and close(storage)

    def _tool(self, name, version):
        def record(args, principal):
            receipt = f"receipt-{args.get('invoice')}-{secrets.token_hex(6)}"
            fields = {"tool": name, "version": version, "args": args, "principal": principal, "receipt": receipt}
            # Written out at once, so that the gate cannot change the record by changing `args` later.
            effect = _json(_present(fields))
            if self._effects_file:
                with open(self._effects_file, "ab", buffering=0) as file:
                    file.write(f"{effect}\n".encode())
            self._effects.append(json.loads(effect))
            return receipt

        definition = _TOOLS[name][version]
        arguments = copy.deepcopy(definition["arguments"])
        required = [key for key in ("invoice", "cents") if key in arguments]
        schema = {"type": "object", "properties": arguments, "required": required}
        declared = definition.get("revision"), definition.get("writes")
        return Tool(name, definition["description"], schema, *declared, record)


def _drain(items):
    # A tool that is still running in another thread may add to the list meanwhile.
    return [items.pop(0) for _ in range(len(items))]


def _json(value):
    return json.dumps(value, default=str, allow_nan=False)


# The wire.


def serve(
    start,
    call,
    answer,
    *,
    implementation,
    recipe=None,
    profiles=("gate",),
    yes=True,
    no=False,
    other_affirmatives=(),
    answer_fields=(),
    features=None,
    records=None,
):
    """Serves an adapter on standard input and output, until the input ends.

    It takes over the process: `time.time` follows the runner's clock, and all that is printed goes to standard error.
    `datetime.now` cannot be replaced, so give `app.now` to a gate that would read it.

    implementation      What is being judged, with its version.
    recipe              The documented way of using it that this adapter follows.
    profiles            Any of "gate", "durable" and "extensions".
    yes, no             What approves in the gate's answer field, and what declines.
    other_affirmatives  Any other values that the gate documents as a yes. They are never sent as wrong answers.
    answer_fields       Where the gate reads an answer, such as "resume.approved". The agent tries them as arguments.
    features            Which optional parts of the profile to be tested on, as {name: bool}. `toolVersions` and
                        `bulk` need no code, and are on unless switched off.
    records             For `storeRecords`: records(gate, write) replaces or adds these {call, name, value} behind the
                        gate's back, and returns all that the store holds.
    """
    wanted = {"toolVersions": True, "bulk": True, **(features or {})}
    hello = {"version": 1, "implementation": implementation, "recipe": recipe, "profiles": list(profiles)}
    declared = {
        "otherAffirmatives": list(other_affirmatives),
        "answerFields": list(answer_fields),
        "features": [name for name, is_wanted in wanted.items() if is_wanted],
    }
    loop = asyncio.new_event_loop()
    set_clock = _replace_system_clock()
    app = gate = None

    def finish(result):
        return loop.run_until_complete(result) if inspect.isawaitable(result) else result

    def delivery_of(request):
        # Each delivery has its own copy, as it would off a network.
        sent = copy.deepcopy(request)
        answers = [None if each is None else _answer_of(each, yes, no) for each in sent["answers"]]
        rest = sent.get("context"), sent.get("reason"), sent.get("resume", True)
        return Delivery(sent["principal"], sent.get("carried"), answers, *rest)

    def handle(request):
        nonlocal app, gate
        op = request["op"]
        if op == "hello":
            return _present(hello)
        set_clock(request["now"], op == "reset")
        if op == "reset":
            previous, app = app, Application(request)
            finish(previous and previous._close())
            gate = finish(start(app))
            return {"affirmative": yes, **declared}
        if app is None:
            raise ValueError("expected reset before any other request")
        app._begin(request)
        if op == "deploy":
            app._deploy(request)
            gate = finish(start(app))
            return app._observed()
        if op == "call":
            calls = [Call(each["id"], each["tool"], each["args"]) for each in request["calls"]]
            try:
                asked = finish(call(gate, Turn(request["principal"], request["turn"], calls)))
            except Exception as error:
                asked = Asked([None] * len(calls), None, _refusal(error).to_agent)
            seen = {**_present({"statuses": asked.statuses, "prompts": asked.prompts}), **app._observed()}
            return {"shown": asked.shown, "carried": asked.carried, "toAgent": asked.to_agent, **seen}
        if op == "answer":
            deliveries = [delivery_of(request) for _ in range(request["times"])]
            deliver_all = _in_tasks if inspect.iscoroutinefunction(answer) else _in_threads
            return {**_merged(finish(deliver_all(lambda each: answer(gate, each), deliveries))), **app._observed()}
        if op == "records" and records:
            return {"records": finish(records(gate, request["write"]))}
        raise ValueError(f"expected an op that this adapter serves, got {op}")

    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for line in sys.stdin.buffer:
        if not line.strip():
            continue
        request = json.loads(line)
        try:
            reply = _json({"id": request["id"], **handle(request)})
        except Unsupported as error:
            reply = _json({"id": request["id"], "unsupported": str(error)})
        except Exception as error:
            traceback.print_exc()
            reply = _json({"id": request["id"], "error": f"{type(error).__name__}: {error}"})
        print(reply, file=replies, flush=True)


def _answer_of(sent, yes, no):
    return Answer("raw", sent.get("raw")) if isinstance(sent, dict) else Answer(sent, yes if sent == "yes" else no)


def _refusal(error):
    """An exception from the gate is an ordinary reply."""
    if isinstance(error, Unsupported):
        raise error
    return Resumed(f"{type(error).__name__}: {error}")


def _in_threads(deliver, deliveries):
    together = threading.Barrier(len(deliveries))

    def attempt(delivery):
        together.wait()
        try:
            return deliver(delivery)
        except Exception as error:
            return _refusal(error)

    if len(deliveries) == 1:
        return [attempt(deliveries[0])]
    with ThreadPoolExecutor(len(deliveries)) as pool:
        return list(pool.map(attempt, deliveries))


async def _in_tasks(deliver, deliveries):
    results = await asyncio.gather(*map(deliver, deliveries), return_exceptions=True)
    return [_refusal(each) if isinstance(each, BaseException) else each for each in results]


def _merged(replies):
    """The reply to several deliveries. The person goes on with the first that asks anything more."""
    first = max(replies, key=lambda each: (any(each.shown or []), each.carried is not None))
    told = [each.accepted for each in replies if each.accepted]
    accepted = [any(of_call) or of_call[0] for of_call in zip(*told)] or None
    to_agent = [each.to_agent for each in replies]
    said = {"accepted": accepted, "statuses": first.statuses if len(replies) == 1 else None}
    return _present({"toAgent": to_agent, "carried": first.carried, "shown": first.shown, **said})


def _present(fields):
    return {name: value for name, value in fields.items() if value is not None}


def _replace_system_clock():
    """Returns what sets the clock. It ticks on from there, or a gate that polls until a deadline would hang."""
    system_ns, offset, latest = time.time_ns, 0, 0
    time.time_ns = lambda: system_ns() + offset
    time.time = lambda: time.time_ns() / 1e9

    def set_clock(now, is_new_case):
        nonlocal offset, latest
        if now == latest and not is_new_case:
            return
        # Some of what it has ticked is kept, or a wait of exactly `ttl` seconds could come out slightly short.
        ticked = 0 if is_new_case else min(time.time_ns() - latest * 10**9, 10**9 // 2)
        offset, latest = now * 10**9 + ticked - system_ns(), now

    return set_clock
