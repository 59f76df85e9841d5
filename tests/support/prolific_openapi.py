"""Checks what went to and from the stand-in against Prolific's published OpenAPI description.

That file is Prolific's, so it is not kept here. Give its path with `--prolific-openapi`.
"""

import re
from functools import cache
from pathlib import Path

import jsonschema_rs
import yaml


@cache
def _description(path):
    return yaml.load(Path(path).read_bytes(), yaml.CSafeLoader)


def check_exchanges(path, exchanges):
    description = _description(path)
    for exchange in exchanges:
        operation = _operation(description, exchange)
        _check_request(description, operation, exchange)
        if not exchange.spoilt:
            # Of all errors, it describes only 400.
            status = "400" if exchange.status >= 400 else str(exchange.status)
            _validate(description, _schema(operation["responses"][status]), exchange.reply)


def _operation(description, exchange):
    paths = description["paths"]
    fitting = [p for p in paths if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", p), exchange.path)]
    return paths[min(fitting, key=lambda path: path.count("{"))][exchange.method.lower()]


def _check_request(description, operation, exchange):
    assert exchange.authorization.startswith("Token ")
    query = {each["name"]: each for each in operation["parameters"] if each["in"] == "query"}
    assert {name for name in query if query[name].get("required")} <= exchange.query.keys()
    for name, value in exchange.query.items():
        is_number = query[name]["schema"].get("type") == "integer"
        _validate(description, query[name]["schema"], int(value) if is_number else value)
    assert (exchange.body is not None) == ("requestBody" in operation)
    if exchange.body is not None:
        _validate(description, _schema(operation["requestBody"]), exchange.body, closed=True)


def _schema(message):
    return message["content"]["application/json"]["schema"]


def _validate(description, schema, value, closed=False):
    """If `closed`, a field that is not described is an error, as a misspelt one should be."""
    jsonschema_rs.validate(_inlined(description, schema, closed), value)


def _inlined(description, schema, closed, within=()):
    if isinstance(schema, list):
        return [_inlined(description, each, closed, within) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if name := schema.get("$ref", "").split("/")[-1]:
        target = False if name in within else description["components"]["schemas"][name]
        return _inlined(description, target, closed, (*within, name))
    inlined = {key: _inlined(description, each, closed, within) for key, each in schema.items()}
    return inlined | ({"additionalProperties": False} if closed and "properties" in schema else {})
