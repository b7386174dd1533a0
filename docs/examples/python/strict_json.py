"""Strict intake and canonical form: sections 1 and 2 of spec/json.md."""

import json
import math
import re
from decimal import Decimal
from itertools import accumulate
from typing import Any

from refusal import check

MAX_BYTES = 4 * 1024 * 1024
MAX_DEPTH = 100
STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?')
SURROGATE = re.compile(r"[\ud800-\udfff]")
write_json = json.JSONEncoder(ensure_ascii=False).encode


def parse(text: str) -> Any:
    """The one value that the text holds. Every number is a float."""
    check("intake", len(utf8(text)) <= MAX_BYTES, "too_large")
    # Before parsing, which recurses.
    check("intake", depth(text) <= MAX_DEPTH, "too_deep")
    try:
        # Python would take NaN and Infinity; `int` raises ValueError for them.
        value = json.loads(text, object_pairs_hook=members, parse_int=number, parse_float=number, parse_constant=int)
        is_json = True
    except ValueError:
        value, is_json = None, False
    check("intake", is_json, "invalid_json")
    well_formed(write_json(value))
    return value


def well_formed(text: str) -> str:
    """The text, unless it holds half of a surrogate pair. All that is hashed or bound passes through here."""
    check("intake", not SURROGATE.search(text), "lone_surrogate")
    return text


def depth(text: str) -> int:
    brackets = re.findall(r"[][{}]", STRING.sub("", text))
    return max(accumulate(1 if bracket in "[{" else -1 for bracket in brackets), default=0)


def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    check("intake", len(result) == len(pairs), "duplicate_key")
    return result


def number(written: str) -> float:
    value = float(written)
    check("intake", is_safe(written, value), "unsafe_number")
    return value


def is_safe(written: str, value: float) -> bool:
    if value == 0:
        return not re.match(r"[-0.]*[1-9]", written)
    return abs(value) < 2**53 or (math.isfinite(value) and Decimal(repr(value)) == Decimal(written))


def canonical(value: Any) -> str:
    """The canonical text of RFC 8785."""
    if isinstance(value, dict):
        keys = sorted(value, key=utf16)
        return "{" + ",".join(f"{write_json(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    return canonical_number(value) if isinstance(value, float) else write_json(value)


def canonical_number(value: float) -> str:
    shortest = Decimal(repr(value)).normalize()
    if value == 0:
        return "0"
    return format(shortest, "f" if 1e-6 <= abs(value) < 1e21 else "e")


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def utf16(text: str) -> bytes:
    """Bytes that sort as the text's UTF-16 code units do."""
    return text.encode("utf-16-be", "surrogatepass")
