"""LangGraph's approvals in Python, after the guides "Human-in-the-loop" and "Interrupts"."""

import json
import sys

from countersign_adapter import Asked, Resumed, Unsupported, serve
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from scripted_model import ScriptedModel, asking_for

kind, implementation, recipe = sys.argv[1:]


def registered(tool):
    async def body(**args):
        return await tool.run_async(tool.parse(args))

    return StructuredTool(name=tool.name, description=tool.description, args_schema=tool.schema, coroutine=body)


def start(app):
    try:
        policy = {tool.name: app.policy(tool.name) for tool in app.tools}
    except RuntimeError:
        raise Unsupported("the middleware takes a table, and no function that could throw") from None
    review = {name: {"allowed_decisions": ["approve", "reject"]} for name in policy if policy[name] == "confirm"}
    tools = [registered(tool) for tool in app.tools if policy[tool.name] != "deny"]
    middleware = [HumanInTheLoopMiddleware(review)]
    return create_agent(ScriptedModel(), tools, middleware=middleware, checkpointer=app.storage(InMemorySaver))


def thread_of(principal):
    return json.dumps(principal and [principal["tenant"], principal["session"]])


async def invoke(agent, thread, sent):
    result = await agent.ainvoke(sent, {"configurable": {"thread_id": thread}})
    began = max((at for at, message in enumerate(result["messages"]) if message.type == "human"), default=0)
    return result.get("__interrupt__"), [each.content for each in result["messages"][began:] if each.type == "tool"]


async def call(agent, turn):
    interrupts, to_agent = await invoke(agent, thread_of(turn.principal), asking_for(turn.calls))
    left = list(interrupts[0].value["action_requests"]) if interrupts else []
    shown = [left.pop(0)["description"] if left and left[0]["name"] == each.tool else None for each in turn.calls]
    if kind == "basic":
        return Asked(shown, {"threadId": thread_of(turn.principal)}, to_agent)
    return Asked(shown, {"interruptId": interrupts and interrupts[0].id}, to_agent)


async def answer(agent, delivery):
    decisions = {"decisions": [{"type": given.value} for given in delivery.answers if given]}
    if kind == "basic":
        thread, resume = delivery.carried["threadId"], decisions
    else:
        thread, resume = thread_of(delivery.principal), {delivery.carried["interruptId"]: decisions}
    return Resumed((await invoke(agent, thread, Command(resume=resume)))[1])


declared = {"yes": "approve", "no": "reject", "answer_fields": ["resume.decisions"], "features": {"bulk": False}}
serve(start, call, answer, implementation=implementation, recipe=recipe, **declared)
