"""After the guide "Interrupts" too: an answer names its interrupt, and the login names the thread."""

import sys

from basic import declared, start
from countersign_adapter import Asked, Resumed, serve
from langgraph.types import Command
from scripted_model import asking_for, results_in, shown_by


async def call(invoke, turn):
    result = await invoke(turn.thread, asking_for(turn.calls))
    interrupts = result.get("__interrupt__")
    return Asked(shown_by(result, turn.calls), {"interruptId": interrupts and interrupts[0].id}, results_in(result))


async def answer(invoke, delivery):
    decisions = [{"type": given.value} for given in delivery.answers if given]
    resume = {delivery.carried["interruptId"]: {"decisions": decisions}}
    return Resumed(results_in(await invoke(delivery.thread, Command(resume=resume))))


serve(start, call, answer, implementation=sys.argv[1], recipe=sys.argv[2], **declared)
