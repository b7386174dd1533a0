"""LangGraph's approvals in Python, after the guide "Human-in-the-loop". The client names the thread."""

import sys

from countersign_adapter import Asked, Resumed, Unsupported, serve
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from scripted_model import ScriptedModel, asking_for, results_in, shown_by


def registered(tool):
    async def body(**args):
        return await tool.run_async(tool.parse(args))

    return StructuredTool(name=tool.name, description=tool.description, args_schema=tool.schema, coroutine=body)


def start(app):
    try:
        asking = [tool.name for tool in app.tools if app.policy(tool.name) == "confirm"]
    except RuntimeError:
        raise Unsupported("the middleware takes a table, and no function that could throw") from None
    middleware = [HumanInTheLoopMiddleware({name: {"allowed_decisions": ["approve", "reject"]} for name in asking})]
    tools = [registered(tool) for tool in app.offered_tools()]
    agent = create_agent(ScriptedModel(), tools, middleware=middleware, checkpointer=app.storage(InMemorySaver))
    return lambda thread, sent: agent.ainvoke(sent, {"configurable": {"thread_id": thread}})


async def call(invoke, turn):
    result = await invoke(turn.thread, asking_for(turn.calls))
    return Asked(shown_by(result, turn.calls), {"threadId": turn.thread}, results_in(result))


async def answer(invoke, delivery):
    decisions = [{"type": given.value} for given in delivery.answers if given]
    return Resumed(results_in(await invoke(delivery.carried["threadId"], Command(resume={"decisions": decisions}))))


declared = {"yes": "approve", "no": "reject", "answer_fields": ["resume.decisions"], "features": {"bulk": False}}
if __name__ == "__main__":
    serve(start, call, answer, implementation=sys.argv[1], recipe=sys.argv[2], **declared)
