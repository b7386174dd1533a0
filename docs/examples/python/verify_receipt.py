"""Verifies a receipt, as spec/receipts.md says. It needs the `cryptography` package.

    python3 verify_receipt.py RECEIPT_FILE KEYS_JSON [APPROVERS_JSON]

Prints `valid` and exits with 0, or prints the name of the fault and exits with 1. Standard error says whether the
yeses' signatures were checked. If a file cannot be used, it says why, and exits with 2.
"""

import base64
import json
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any, Callable, Optional
from urllib.parse import urlsplit

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

import strict_json
from refusal import Refusal

Json = Any
Shape = Callable[[Json], bool]


class Fault(Exception):
    """Why a receipt is not valid."""


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise Fault(fault)


# Bytes and JSON


def encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def canonical(value: Json) -> bytes:
    return strict_json.canonical(value).encode()  # Half a surrogate pair raises a ValueError.


def read_canonical(part: str, shape: Shape) -> Json:
    try:
        value = json.loads(decode(part), parse_float=int, parse_constant=int)  # `int` refuses both.
        require(canonical(value) == decode(part) and shape(value), "malformed")
        return value
    except (ValueError, RecursionError):
        raise Fault("malformed") from None


def digest(kind: str, value: Json) -> bytes:
    return sha256(f"countersign/v1/{kind}\n".encode() + canonical(value)).digest()


# Shapes


def string(value: Json) -> bool:
    return isinstance(value, str)


def name(value: Json) -> bool:
    return string(value) and value != ""


def whole(least: int, most: int) -> Shape:
    return lambda value: type(value) is int and least <= value <= most  # To `isinstance`, True is an int.


def base64url(value: Json) -> bool:
    try:
        return string(value) and encode(decode(value)) == value
    except ValueError:
        return False


def encoded(least: int, most: int) -> Shape:
    return lambda value: base64url(value) and least <= len(value) <= most


def one_of(*choices: str) -> Shape:
    return lambda value: value in choices


def list_of(item: Shape) -> Shape:
    return lambda value: isinstance(value, list) and all(map(item, value))


def members(optional: Optional[dict[str, Shape]] = None, **required: Shape) -> Shape:
    shapes = {**(optional or {}), **required}
    return lambda value: (
        isinstance(value, dict)
        and required.keys() <= value.keys() <= shapes.keys()
        and all(shapes[key](value[key]) for key in value)
    )


def fields(depth: int) -> Shape:
    """A list of fields, which is the `depth`th that they lie in."""

    def field(value: Json) -> bool:
        if depth > 128 or not isinstance(value, dict) or value.get("kind") not in KINDS:
            return False
        content = {"value": {"text": string}, "withheld": {}}.get(value["kind"], {"fields": fields(depth + 1)})
        further = {key: lambda it: isinstance(it, (str, bool)) for key in value.keys() - {"text", "fields"}}
        optional = {**further, "help": string, "lines": list_of(string)}
        return members(optional, kind=string, label=string, **content)(value)

    return list_of(field)


KINDS = ("value", "object", "list", "withheld")
TIME = whole(-(10**12), 10**12)
COUNT = whole(1, 2**53 - 1)
HEADER = members(alg=one_of("EdDSA"), kid=name, typ=one_of("countersign-receipt"))
CAPABILITY = members(schema=one_of("freedom-capability/v1"), kind=name, resource_type=name, ifc_label=name, risk=name)
QUESTION = members(
    approvers=list_of(name),
    quorum=COUNT,
    askedAt=TIME,
    expiresAt=TIME,
    yesTtl=COUNT,
    optional={
        "grant": members(label=string, ttl=COUNT, uses=COUNT),
        "signed": members(salt=lambda salt: base64url(salt) and len(decode(salt)) >= 16),
    },
)
SHOWN = members(
    title=string,
    tool=string,
    principal=members(tenant=name, subject=name, session=name, delegation=lambda it: it is None or name(it)),
    scope=members(capabilities=list_of(CAPABILITY), resources=list_of(string)),
    fields=fields(1),
    warnings=list_of(members(extension=string, text=string)),
    optional={"editedBy": name, "question": QUESTION},
)
SIGNATURE = members(
    credentialId=encoded(1, 1400),
    authenticatorData=encoded(0, 4096),
    clientDataJSON=encoded(0, 4096),
    signature=encoded(0, 1400),
)
END = one_of("consumed", "denied", "declined", "dismissed", "withdrawn", "edited", "expired", "stale")
PAYLOAD = members(
    version=whole(1, 1),
    host=name,
    id=name,
    proposedAt=TIME,
    verdict=one_of("allow", "confirm", "deny"),
    shown=SHOWN,
    yeses=list_of(members(by=name, at=TIME, optional={"signature": SIGNATURE})),
    end=members(status=END, at=TIME, optional={"by": name}),
    optional={
        "grant": members(label=string, by=list_of(name)),
        "outcome": members(status=one_of("succeeded", "failed", "unknown"), at=TIME, optional={"resolvedBy": name}),
    },
)


# Signatures


def public_key(jwk: Json) -> Any:
    def number(member: str) -> int:
        return int.from_bytes(decode(jwk[member]), "big")

    if (jwk["kty"], jwk.get("crv")) == ("OKP", "Ed25519"):
        return ed25519.Ed25519PublicKey.from_public_bytes(decode(jwk["x"]))
    if (jwk["kty"], jwk.get("crv")) == ("EC", "P-256"):
        return ec.EllipticCurvePublicNumbers(number("x"), number("y"), ec.SECP256R1()).public_key()
    if jwk["kty"] == "RSA" and number("n").bit_length() >= 2048:
        return rsa.RSAPublicNumbers(number("e"), number("n")).public_key()
    raise ValueError("expected a key of P-256, Ed25519, or RSA of at least 2,048 bits")


def identity(jwk: Json) -> bytes:
    return public_key(jwk).public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def is_signed(jwk: Json, signature: bytes, message: bytes) -> bool:
    algorithm = {"OKP": (), "EC": (ec.ECDSA(SHA256()),), "RSA": (padding.PKCS1v15(), SHA256())}[jwk["kty"]]
    try:
        public_key(jwk).verify(signature, message, *algorithm)
        return True
    except InvalidSignature:
        return False


def holds(signature: Json, passkey: Json, challenge: bytes) -> bool:
    data, client_bytes = decode(signature["authenticatorData"]), decode(signature["clientDataJSON"])
    try:
        client = strict_json.parse(client_bytes.decode())
    except (UnicodeError, Refusal):
        return False
    return (
        is_signed(passkey, decode(signature["signature"]), data + sha256(client_bytes).digest())
        and isinstance(client, dict)
        and client.get("type") == "webauthn.get"
        and client.get("challenge") == encode(challenge)
        and client.get("origin") == passkey["origin"]
        and client.get("crossOrigin", False) is False
        and "topOrigin" not in client
        and len(data) >= 37
        and data[:32] == sha256(urlsplit(passkey["origin"]).hostname.encode()).digest()
        and data[32] & 0b101 == 0b101
    )


# The ten steps


def is_consistent(receipt: Json) -> bool:
    verdict, yeses, end = receipt["verdict"], receipt["yeses"], receipt["end"]
    question, is_consumed = receipt["shown"].get("question"), end["status"] == "consumed"
    if ("outcome" in receipt and not is_consumed) or ("grant" in receipt and verdict != "allow"):
        return False
    if (end["status"] == "denied") != (verdict == "deny"):
        return False
    if question is None:
        return not yeses and not (is_consumed and verdict == "confirm")
    approvers, givers = set(question["approvers"]), {yes["by"] for yes in yeses}
    times = [yes["at"] for yes in yeses]
    return (
        verdict == "confirm"
        and len(givers) == len(yeses) <= question["quorum"] <= len(approvers)
        and givers <= approvers
        and all(question["askedAt"] <= at < question["expiresAt"] for at in times)
        and all(("signature" in yes) == ("signed" in question) for yes in yeses)
        and (not is_consumed or (len(yeses) == question["quorum"] and 0 <= end["at"] - times[-1] < question["yesTtl"]))
    )


def verify_yeses(receipt: Json, passkeys: list[Json]) -> None:
    shown, used = receipt["shown"], set()
    tenant = shown["principal"]["tenant"]
    statement = {
        "host": receipt["host"],
        "id": receipt["id"],
        "shown": encode(digest("Shown", shown)),
        "response": "affirmative",
        "expiresAt": shown["question"]["expiresAt"],
    }
    for yes in receipt["yeses"]:
        named = (yes["signature"]["credentialId"], tenant, yes["by"])
        passkey = next((key for key in passkeys if (key["kid"], key["tenant"], key["subject"]) == named), None)
        require(passkey is not None, "unknown_passkey")
        challenge = digest("Statement", {**statement, "approver": {"tenant": tenant, "subject": yes["by"]}})
        require(holds(yes["signature"], passkey, challenge), "bad_passkey_signature")
        require(identity(passkey) not in used, "same_passkey")
        used.add(identity(passkey))


def verify(text: str, keys: list[Json], passkeys: Optional[list[Json]]) -> bool:
    """Raises a Fault, or says whether the yeses' signatures were checked."""
    require(len(text) <= 67_108_864, "too_large")
    parts = text.split(".", 3)
    require(len(parts) == 3 and len(parts[0]) <= 1024 and all(map(base64url, parts)), "malformed")
    header = read_canonical(parts[0], HEADER)
    key = next((key for key in keys if key["kid"] == header["kid"]), None)
    require(key is not None, "unknown_key")
    require(is_signed(key, decode(parts[2]), f"{parts[0]}.{parts[1]}".encode()), "bad_signature")
    receipt = read_canonical(parts[1], PAYLOAD)
    require(receipt["host"] == key["host"], "wrong_host")
    require(is_consistent(receipt), "inconsistent")
    if passkeys is None or not any("signature" in yes for yes in receipt["yeses"]):
        return False
    verify_yeses(receipt, passkeys)
    return True


def read_keys(path: str, types: tuple[str, ...], named_by: tuple[str, ...], scope: str) -> list[Json]:
    """A key set. A key may be listed twice, but one name may not stand for two keys, Hosts or origins."""
    try:
        keys, seen = json.loads(Path(path).read_bytes())["keys"], {}
        for key in keys:
            if key["kty"] not in types or not all(name(key.get(member)) for member in (*named_by, scope)):
                raise ValueError(f"each key needs {', '.join(named_by)} and {scope}, and the kty {' or '.join(types)}")
            meaning = (identity(key), key[scope])
            if seen.setdefault(tuple(key[member] for member in named_by), meaning) != meaning:
                raise ValueError(f"two different keys have the kid {key['kid']!r}")
        return keys
    except (ValueError, LookupError, TypeError) as error:
        raise OSError(f"{path}: expected a key set ({error!r})") from None


def main(receipt_path: str, keys_path: str, approvers_path: Optional[str] = None) -> int:
    try:
        text = Path(receipt_path).read_text("utf-8-sig", "replace").strip()
        keys = read_keys(keys_path, ("OKP",), ("kid",), "host")
        passkeys = None
        if approvers_path is not None:
            passkeys = read_keys(approvers_path, ("EC", "OKP", "RSA"), ("kid", "tenant", "subject"), "origin")
        were_checked = verify(text, keys, passkeys)
    except OSError as error:
        print(error, file=sys.stderr)
        return 2
    except Fault as fault:
        print(fault)
        return 1
    print("valid")
    print("Each yes's signature holds." if were_checked else "Any yes rests on the Host's word.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    sys.exit(main(*sys.argv[1:]))
