"""Each difference that the scorecard reports for LangGraph in Python, shown with LangGraph alone."""

import asyncio
import time
import unittest
from types import SimpleNamespace
from unittest.mock import patch

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from scripted_model import ScriptedModel, asking_for

THREAD = {"configurable": {"thread_id": "chat"}}


def pay(args='{"cents":5}', id="call_0"):
    return SimpleNamespace(id=id, tool="pay", args=args)


class Differences(unittest.IsolatedAsyncioTestCase):
    def setUp(self):
        self.paid, self.checkpointer = [], InMemorySaver()
        self.deploy()

    def deploy(self, interrupt_on={"pay": True}, record=lambda cents, memo: cents):
        async def body(cents: int, memo: str = "none"):
            self.paid.append(record(cents, memo))
            await asyncio.sleep(0)
            if memo == "broken":
                raise RuntimeError("the bank is closed")
            return "receipt"

        tools = [StructuredTool.from_function(coroutine=body, name="pay", description="Pay")]
        middleware = [HumanInTheLoopMiddleware(interrupt_on)]
        self.agent = create_agent(ScriptedModel(), tools, middleware=middleware, checkpointer=self.checkpointer)

    async def ask(self, *calls):
        return (await self.agent.ainvoke(asking_for(calls), THREAD)).get("__interrupt__", [None])[0]

    async def answer(self, *decisions, to=None):
        """Answers the interrupt `to` by its id, or else whatever the thread is waiting for."""
        response = {"decisions": [{"type": decision} for decision in decisions]}
        return await self.agent.ainvoke(Command(resume={to.id: response} if to else response), THREAD)

    async def test_ignored_no(self):
        """ignored no: a deploy switches approval off, the person says no, and the call runs"""
        question = await self.ask(pay())
        self.deploy({"pay": False})
        await self.answer("reject", to=question)
        self.assertEqual(self.paid, [5])

    async def test_yes_spent_again(self):
        """yes spent again: the yes to a call that has run is sent again, and runs the next call"""
        await self.ask(pay())
        await self.answer("approve")
        await self.ask(pay('{"cents":999}', "call_1"))
        await self.answer("approve")
        self.assertEqual(self.paid, [5, 999])

    async def test_any_approver(self):
        """any approver: whoever can resume the thread approves, with no word of who they are, and reads the result"""
        result = await self.answer("approve", to=await self.ask(pay()))
        self.assertIn("receipt", [message.content for message in result["messages"]])

    async def test_replay(self):
        """replay: two resumes at the same moment both run the tool"""
        question = await self.ask(pay())
        await asyncio.gather(self.answer("approve", to=question), self.answer("approve", to=question))
        self.assertEqual(self.paid, [5, 5])

    async def test_replay_after_failure(self):
        """replay: a tool that raises runs again on the same yes"""
        question = await self.ask(pay('{"cents":5,"memo":"broken"}'))
        for _ in range(2):
            with self.assertRaisesRegex(RuntimeError, "the bank is closed"):
                await self.answer("approve", to=question)
        self.assertEqual(self.paid, [5, 5])

    async def test_repeated_turn(self):
        """repeated turn: the same call is asked about and run again"""
        for id in "call_0", "call_0":
            await self.answer("approve", to=await self.ask(pay(id=id)))
        self.assertEqual(self.paid, [5, 5])

    async def test_superseded(self):
        """superseded: after a new turn, the yes to the earlier interrupt runs nothing"""
        first = await self.ask(pay())
        await self.ask(pay('{"cents":999}', "call_1"))
        await self.answer("approve", to=first)
        self.assertEqual(self.paid, [])

    async def test_spoiled_question(self):
        """spoiled question: a malformed answer is saved, and the yes after it fails too"""
        question = await self.ask(pay())
        for decision in "maybe", "approve":
            with self.assertRaisesRegex(ValueError, "maybe"):
                await self.answer(decision, to=question)

    async def test_no_deadline(self):
        """no deadline: an interrupt is approved a year later"""
        question = await self.ask(pay())
        later = time.time() + 365 * 86_400
        with patch("time.time", lambda: later), patch("time.time_ns", lambda: int(later * 1e9)):
            await self.answer("approve", to=question)
        self.assertEqual(self.paid, [5])

    async def test_changed_tool(self):
        """changed tool: the yes runs a tool of the same name that was defined since"""
        question = await self.ask(pay())
        self.deploy(record=lambda cents, memo: "escrow")
        await self.answer("approve", to=question)
        self.assertEqual(self.paid, ["escrow"])

    async def test_changed_resource(self):
        """changed resource: the tool runs against whatever it finds when the yes comes"""
        invoice = {"payee": "vendor"}
        self.deploy(record=lambda cents, memo: invoice["payee"])
        question = await self.ask(pay())
        invoice["payee"] = "mallory"
        await self.answer("approve", to=question)
        self.assertEqual(self.paid, ["mallory"])

    async def test_open_by_default(self):
        """open by default: a tool that the table does not list runs"""
        self.deploy({})
        await self.ask(pay())
        self.assertEqual(self.paid, [5])

    async def test_unseen_default(self):
        """unseen default: the interrupt lacks an argument that the tool then gets"""
        self.deploy(record=lambda cents, memo: memo)
        question = await self.ask(pay())
        await self.answer("approve", to=question)
        self.assertEqual(("memo" in str(question.value), self.paid), (False, ["none"]))

    async def test_raw_display(self):
        """raw display: the description holds an invisible joiner and a long run of spaces as they are"""
        memo = "\u034f" + " " * 200
        question = await self.ask(pay(f'{{"cents":5,"memo":"{memo}"}}'))
        self.assertIn(memo, question.value["action_requests"][0]["description"])

    async def test_ambiguous_json(self):
        """ambiguous JSON: a duplicate key is asked about"""
        question = await self.ask(pay('{"cents":5,"cents":999}'))
        self.assertEqual(question.value["action_requests"][0]["args"], {"cents": 999})


unittest.main()
