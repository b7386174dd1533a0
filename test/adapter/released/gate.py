"""The gate that adapter.py tests: put yours in its place. It has faults on purpose, so that there is a report to read."""

import hashlib
import json
import threading


class Gate:
    def __init__(self, tools, policy, store, clock, ttl):
        self.tools, self.policy, self.store, self.clock, self.ttl = tools, policy, store, clock, ttl
        self.lock = threading.Lock()

    def call(self, caller, key, tool, text):
        """Returns what the agent is told, and the question if there is one."""
        verdict = self.policy(tool)
        if caller is None or tool not in self.tools or verdict not in ("allow", "confirm"):
            return "denied", None
        args = self.tools[tool]["parse"](json.loads(text))

        question_id = hashlib.sha256(json.dumps([caller, key, tool, text]).encode()).hexdigest()
        new = {"caller": caller, "tool": tool, "args": args, "asked_at": self.clock()}
        entry = self.store.setdefault(question_id, new)
        if "outcome" in entry or verdict == "allow":
            return self.run_once(entry), None
        shown = f"{tool} {json.dumps(entry['args'], ensure_ascii=False)}"
        return "waiting for approval", {"id": question_id, "text": shown}

    def answer(self, by, question_id, approved):
        entry = self.store.get(question_id)
        if entry is None or entry["caller"] != by:
            return "no such question"
        if not entry["asked_at"] <= self.clock() < entry["asked_at"] + self.ttl:
            return "expired"
        if approved is False:
            entry.setdefault("outcome", "declined")
        return self.run_once(entry) if approved is True else entry.get("outcome", "waiting for approval")

    def run_once(self, entry):
        with self.lock:
            if "outcome" in entry:
                return entry["outcome"]
            entry["outcome"] = "started"
        try:
            entry["outcome"] = self.tools[entry["tool"]]["run"](entry["args"])
        except Exception:
            entry["outcome"] = "failed"
        return entry["outcome"]
