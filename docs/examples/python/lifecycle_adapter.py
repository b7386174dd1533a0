"""An adapter for the profiles of the twelve steps, on Python 3.11 or later with its standard library alone.

    countersign conform -- python3 lifecycle_adapter.py

This file only translates, as spec/adapter.md and spec/lifecycle-profile.md say. Every decision is made in the files
beside it: start with lifecycle.py. To judge your own implementation, keep this file and replace those.
"""

import json
import sys
import traceback
from copy import copy
from dataclasses import replace
from functools import reduce
from typing import Any

from fixed_tools import fixed_tools
from host import Authority, Host
from lifecycle import TAKEN_IN, Fields, Lifecycle
from quoting import quote
from refusal import Refusal
from strict_json import canonical, parse, utf8
from values import Call, Principal, Value, message, scope

Message = dict[str, Any]

PROFILES = ["lifecycle", "encoding", "quorum", "signed"]
HELLO = {"version": 1, "implementation": "Countersign's Python example", "profiles": PROFILES, "pipelining": True}
EVIDENCE = {
    "decision",
    "requirement",
    "prospective",
    "facts",
    "challenge",
    "presentation",
    "yes",
    "artifact",
    "eligibility",
    "authorization",
    "consumptionBinding",
    "reference",
}


def look_alike(original: Value, path: list[str], edit: Any) -> Value:
    """A copy with one field changed. It keeps its binding, and so does each value on the way to that field."""
    name, *within = path
    changed = look_alike(original.fields[name], within, edit) if within else edit
    return replace(original, fields=original.fields | {name: changed})


class World:
    """All that one case has made, by the names that the runner uses."""

    def __init__(self) -> None:
        self.effects: list[Any] = []
        self.tools = fixed_tools(self.effects)
        self.hosts: dict[str, Host] = {}
        self.workers: dict[str, Lifecycle] = {}
        self.values: dict[str, Value] = {}

    def reply(self, request: Message) -> Message:
        self.effects.clear()
        try:
            return {"ok": True, **self.perform(request), "effects": self.effects}
        except Refusal as refusal:
            return {"ok": False, "refusal": refusal.code, "effects": self.effects}

    def perform(self, request: Message) -> Message:
        match request["op"]:
            case "host":
                name = request["host"]
                try:
                    self.hosts[name] = Host(name, request["secretId"], utf8(request["secret"]), self.tools)
                except ValueError:  # The secret is too short.
                    return {"ok": False}
            case "open":
                principal = Principal(*map(request["principal"].get, Principal._fields))
                call = Call(principal, request["key"], request["tool"], request["args"])
                self.workers[request["worker"]] = Lifecycle(self.hosts[request["host"]], call)
            case "fork":
                worker = self.workers[request["worker"]] = copy(self.workers[request["from"]])
                worker.retained = copy(worker.retained)
            case "deploy":
                tool = self.tools[request["tool"]]
                tool.version, tool.verdict, tool.approver = request["version"], request["verdict"], request["approver"]
                tool.approvers, tool.quorum = request.get("approvers"), request.get("quorum", 1)
                tool.signed = request.get("signed", False)
            case "widen":
                self.tools[request["tool"]].widened = scope(request["capabilities"], request["resources"])
            case "forge":
                path = request["field"].split(".")
                edit = reduce(getattr, path, self.values[request["donor"]]) if "donor" in request else request["to"]
                self.values[request["as"]] = look_alike(self.values[request["of"]], path, edit)
            case "canonical":
                return {"text": canonical(parse(request["text"]))}
            case "quote":
                return {"text": quote(request["text"])}
            case "inspect":
                value = self.values[request["value"]]
                return {"text": message(value.kind, value.fields), "binding": value.binding}
            case step if step in TAKEN_IN:
                worker = self.workers[request["worker"]]
                submitted = Fields(**{name: self.resolve(name, field) for name, field in request.items()})
                worker.step(step, submitted, request["now"])
                for place, value in vars(worker.retained).items():
                    self.values[f"{request['worker']}.{place}"] = value
            case unknown:
                raise ValueError(f"unknown op {unknown}")
        return {}

    def resolve(self, name: str, field: Any) -> Any:
        """What a field of a step stands for."""
        if name in EVIDENCE:
            return self.values[field]
        if name == "signature":
            return Fields(**field | {"facts": self.values.get(field["facts"])})
        if name == "authority":
            host = self.hosts.get(field["host"])
            return host.authorities[field["role"]] if host else Authority(field["role"])
        return scope(field["capabilities"], field["resources"]) if name == "scope" else field


def main() -> None:
    world = World()
    for line in sys.stdin:
        request = json.loads(line)
        try:
            if request["op"] == "hello":
                reply = HELLO
            elif request["op"] == "reset":
                world, reply = World(), {"features": ["widen", "inspect"]}
            else:
                reply = world.reply(request)
        except Exception as error:
            traceback.print_exc()
            reply = {"error": repr(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
