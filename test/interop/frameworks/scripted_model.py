"""A scripted model for LangGraph in Python, and what a client reads in a run's result."""

import json
import os

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult

# LangChain reads these at each run; any one of them would send traces out.
for name in "LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2":
    os.environ.pop(name, None)


def asking_for(calls):
    """An agent's input: a user's message that makes the model emit these calls. Providers parse with `json.loads`."""
    emitted = [{"id": call.id, "name": call.tool, "args": json.loads(call.args)} for call in calls]
    return {"messages": [HumanMessage("Go on.", additional_kwargs={"script": emitted})]}


def results_in(result):
    """What the model has read of the tools since the user last spoke."""
    began = max((at for at, message in enumerate(result["messages"]) if message.type == "human"), default=0)
    return [message.content for message in result["messages"][began:] if message.type == "tool"]


def shown_by(result, calls):
    """For each call, what the person is asked. One interrupt lists the calls that need it, in order."""
    left = [action for interrupt in result.get("__interrupt__", []) for action in interrupt.value["action_requests"]]
    return [left.pop(0)["description"] if left and left[0]["name"] == call.tool else None for call in calls]


class ScriptedModel(BaseChatModel):
    """Answers a message from `asking_for` with its calls, and anything else by stopping."""

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *_, **options):
        message = AIMessage("", tool_calls=messages[-1].additional_kwargs.get("script", []))
        return ChatResult(generations=[ChatGeneration(message=message)])

    # The default would use a thread, and leave the order of two simultaneous runs to chance.
    async def _agenerate(self, messages, *_, **options):
        return self._generate(messages)
