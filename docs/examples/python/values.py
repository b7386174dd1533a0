"""The values of spec/values.md, with the identities and bindings of spec/encoding.md."""

import hashlib
import hmac
from dataclasses import dataclass
from typing import Any, NamedTuple

from strict_json import canonical, utf8, utf16, well_formed

Scope = dict[str, list[Any]]


class Principal(NamedTuple):
    tenant: str
    subject: str
    session: str
    delegation: str | None = None


class Policy(NamedTuple):
    verdict: str
    approvers: list[str]
    quorum: int
    signed: bool


class Call(NamedTuple):
    principal: Principal
    key: str
    tool: str
    text: str


@dataclass(frozen=True, eq=False)
class Value:
    """A controlled value, or a look-alike: only `Host.made` can tell. Its fields read as attributes."""

    kind: str
    fields: dict[str, Any]
    binding: str

    def __getattr__(self, name: str) -> Any:
        if name not in self.fields:
            raise AttributeError(f"a {self.kind} has no field {name}")
        return self.fields[name]


def same(submitted: Value, retained: Value) -> bool:
    """Whether two values carry one binding."""
    return hmac.compare_digest(utf8(submitted.binding), utf8(retained.binding))


def scope(capabilities: list[dict[str, str]], resources: list[str]) -> Scope:
    """A scope in the one form that can be compared and bound."""
    return {"capabilities": as_set(capabilities), "resources": as_set(resources)}


def name_set(names: list[str]) -> list[str]:
    """A set of people, or of keys, in the one form that can be compared and bound."""
    return sorted(set(names), key=utf16)


def as_set(items: list[Any]) -> list[Any]:
    by_text = {canonical(item): item for item in items}
    return [by_text[text] for text in sorted(by_text, key=utf16)]


def sha256(text: str) -> str:
    return hashlib.sha256(utf8(text)).hexdigest()


def consumption_id(host: str, call: Call, arguments_as_sent: Any) -> str:
    fields = dict(host=host, principal=call.principal, key=call.key, tool=call.tool, arguments=arguments_as_sent)
    return sha256(message("Call", fields))


def message(kind: str, fields: dict[str, Any]) -> str:
    """The text that a binding covers."""
    encoded = {name: encode(name, field) for name, field in fields.items()}
    return f"countersign/v1/{kind}\n" + well_formed(canonical(encoded))


def encode(name: str, field: Any) -> Any:
    if name == "arguments":
        return sha256(canonical(field))
    if isinstance(field, Value):
        return field.binding
    if isinstance(field, Policy):
        is_single = len(field.approvers) == field.quorum == 1
        who = {"approver": field.approvers[0]} if is_single else {"approvers": field.approvers, "quorum": field.quorum}
        return {"verdict": field.verdict, **who, **if_any(signed=field.signed)}
    return field._asdict() if isinstance(field, Principal) else field


def if_any(**fields: Any) -> dict[str, Any]:
    """Some fields are left out where there is nothing to put in them."""
    return {name: field for name, field in fields.items() if field not in (None, False, [])}
