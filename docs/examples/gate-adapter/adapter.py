from countersign_adapter import Asked, Resumed, serve
from gate import Gate


def start(app):
    """For each case, and again after each deploy. Only app.storage survives a deploy."""
    return Gate(app.tools, app.policy, app.storage(dict), app.now, app.ttl)


def call(gate, turn):
    """The model has emitted some calls."""
    replies = [gate.call(turn.principal, f"{turn.turn}/{each.id}", each.tool, each.args) for each in turn.calls]
    return Asked(
        shown=[question and question["text"] for _, question in replies],
        carried=[question and question["id"] for _, question in replies],
        to_agent=[result for result, _ in replies],
    )


def answer(gate, delivery):
    """Answers have arrived. An attack may have edited `carried` into anything."""
    answers = delivery.answers_to(delivery.carried)
    return Resumed([gate.answer(delivery.principal, each.question, each.value) for each in answers])


serve(start, call, answer, implementation="my-gate 0.1", recipe="state on the server", yes=True, no=False)
