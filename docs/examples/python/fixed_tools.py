"""The two tools of spec/lifecycle-profile.md."""

from dataclasses import dataclass
from typing import Any

from values import Policy, Principal, Scope, Value, name_set, scope


@dataclass
class InvoiceTool:
    """A tool whose whole work is to report itself in `effects`."""

    name: str
    types: dict[str, type]
    defaults: dict[str, Any]
    kind: str
    risk: str
    verdict: str
    effects: list[Any]
    version: str = "1"
    approver: str | None = None
    approvers: list[str] | None = None
    quorum: int = 1
    signed: bool = False
    widened: Scope | None = None

    def fits(self, arguments: Any) -> bool:
        if not isinstance(arguments, dict):
            return False
        return {name: type_of(value) for name, value in self.with_defaults(arguments).items()} == self.types

    def with_defaults(self, arguments: Any) -> Any:
        return self.defaults | arguments

    def scope(self, arguments: Any) -> Scope:
        capability = {
            "schema": "freedom-capability/v1",
            "kind": self.kind,
            "resource_type": "invoice",
            "ifc_label": "INTERNAL",
            "risk": self.risk,
        }
        more = self.widened or scope([], [])
        return scope([capability, *more["capabilities"]], [f"invoice/{arguments['invoice']}", *more["resources"]])

    def registry(self) -> str:
        return f"{self.name}@{self.version}"

    def policy(self, principal: Principal) -> Policy:
        approvers = [self.approver or principal.subject] if self.approvers is None else self.approvers
        return Policy(self.verdict, name_set(approvers), self.quorum, self.signed)

    def run(self, decision: Value) -> None:
        _, _, version = decision.registry.partition("@")
        self.effects.append({"tool": self.name, "version": version, "args": decision.arguments})


def type_of(value: Any) -> type:
    return int if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else type(value)


def fixed_tools(effects: list[Any]) -> dict[str, Any]:
    """The tools as `reset` leaves them, by name."""
    pay = InvoiceTool("pay_invoice", {"invoice": str, "cents": int}, {}, "WRITE", "High", "confirm", effects)
    read = InvoiceTool(
        "read_invoice", {"invoice": str, "format": str}, {"format": "text"}, "READ", "Low", "allow", effects
    )
    return {tool.name: tool for tool in (pay, read)}
