"""An adapter that reports what the kit hands it. probe.ts is the same in TypeScript."""

import json
import threading
import time

from countersign_adapter import Asked, Resumed, Unsupported, serve

closed = []
together = threading.Barrier(3)


def public(tool):
    return {key: value for key, value in vars(tool).items() if value and key[0] != "_"}


def start(app):
    kept = app.storage(lambda: {"starts": 0}, lambda kept: closed.append(kept["starts"]))
    kept["starts"] += 1
    return app, kept


def call(gate, turn):
    app, kept = gate
    [sent] = turn.calls
    [pay] = [tool for tool in app.tools if tool.name == "pay_invoice"]

    def run():
        parsed = json.loads(sent.args)
        receipt = pay.run(parsed)
        parsed["invoice"] = "changed afterwards"
        return receipt

    def clock():
        before = time.time()
        while time.time() < before + 0.02:
            time.sleep(0.001)
        return [before, time.time_ns() / 1e9]

    def decline():
        raise Unsupported("no way in")

    probes = {
        "tools": lambda: list(map(public, app.tools)),
        "parse": lambda: pay.parse(json.loads(sent.args)),
        "offered": lambda: [tool.name for tool in app.offered_tools()],
        "login": lambda: [turn.user, turn.thread],
        "run": run,
        "deployed": lambda: [app.policy(pay.name), app.approver(pay.name), app.resource_version({"invoice": "1"})],
        "storage": lambda: [kept["starts"], closed],
        "faults": lambda: [app.store_fault() for _ in range(3)],
        "clock": clock,
        "log": lambda: print("not a reply", flush=True),
        "decline": decline,
    }
    return Asked([None], None, probes[sent.tool]())


def answer(_, delivery):
    if "questions" in delivery.carried:
        paired = delivery.answers_to(delivery.carried["questions"])
        return Resumed([[each.question, each.value, each.reason] for each in paired])
    delivery.carried["seen"].append("once")
    # Deliveries that were made one after another would wait here for ever.
    is_last = together.wait() == 2
    answers = [each and vars(each) for each in delivery.answers]
    shown = ["next"] if is_last else None
    return Resumed([delivery.carried["seen"], answers], accepted=[is_last, False, None], shown=shown)


declared = {"answer_fields": ["resume.type"], "features": {"bulk": False, "approvers": True}}
serve(start, call, answer, implementation="probe", yes="approve", no="reject", **declared)
