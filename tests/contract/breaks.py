"""The changes between two contracts that would break a client of the older one."""

CEILINGS = ("maximum", "maxItems", "maxLength")
FLOORS = ("minimum", "minItems", "minLength")


def breaks(old, new):
    return list(_Comparison(old, new).routes())


class _Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new

    def routes(self):
        for name in (
            self.old["components"]["schemas"].keys() - self.new["components"]["schemas"].keys()
        ):
            yield f"the schema {name} is gone, and so is its class"
        for path, route in self.old["paths"].items():
            new_route = self.new["paths"].get(path, {})
            for method in route.keys() - {"parameters"}:
                if method not in new_route:
                    yield f"{method} {path} is gone"
                    continue
                operations = (_with_parameters(each, method) for each in (route, new_route))
                yield from self.operation(f"{method} {path}", *operations)

    def operation(self, place, old, new):
        if (old["operationId"], old["tags"]) != (new["operationId"], new["tags"]):
            yield f"{place} is renamed"
        if new.get("security") and any(
            way not in new["security"] for way in old.get("security") or [{}]
        ):
            yield f"{place} wants other credentials"
        for key in old["parameters"].keys() | new["parameters"].keys():
            was, now = old["parameters"].get(key), new["parameters"].get(key)
            if not now or (now.get("required") and not (was and was.get("required"))):
                yield f"{place} parameter {key} is gone or newly required"
            elif was:
                yield from self.schema(f"{place} {key}", was["schema"], now["schema"], is_sent=True)
        yield from self.body(place, old.get("requestBody", {}), new.get("requestBody", {}), True)
        for status, response in old["responses"].items():
            if status not in new["responses"]:
                yield f"{place} status {status} is gone"
            else:
                yield from self.body(f"{place} {status}", response, new["responses"][status], False)

    def body(self, place, old, new, is_sent):
        old, new = _resolved(old, self.old), _resolved(new, self.new)
        if new.get("required") and not old.get("required"):
            yield f"{place} newly needs a body"
        for kind, content in old.get("content", {}).items():
            if kind not in new.get("content", {}):
                yield f"{place} {kind} is gone"
            else:
                yield from self.schema(
                    place, content["schema"], new["content"][kind]["schema"], is_sent
                )

    def schema(self, place, old, new, is_sent):
        """What a client sends must still be accepted; what it gets must be what it knows."""
        old, new = _resolved(old, self.old), _resolved(new, self.new)
        narrow, wide = (old, new) if is_sent else (new, old)
        for word in _misfits(narrow, wide):
            if is_sent or word not in CEILINGS + FLOORS:  # limits bind only what is sent
                yield f"{place} has a changed {word}"
        for name in set(wide.get("required", [])) - set(narrow.get("required", [])):
            yield f"{place}.{name} is newly {'required' if is_sent else 'optional'}"
        for name, field in old.get("properties", {}).items():
            if name not in new.get("properties", {}):
                yield f"{place}.{name} is gone"
            else:
                yield from self.schema(f"{place}.{name}", field, new["properties"][name], is_sent)
        if "items" in old and "items" in new:
            yield from self.schema(f"{place}[]", old["items"], new["items"], is_sent)


def _misfits(narrow, wide):
    """The keywords by which some value of `narrow` is not a value of `wide`."""
    yield from (word for word in ("type", "format") if narrow.get(word) != wide.get(word))
    yield from (w for w in CEILINGS if w in wide and narrow.get(w, float("inf")) > wide[w])
    yield from (w for w in FLOORS if w in wide and narrow.get(w, float("-inf")) < wide[w])
    if "pattern" in wide and narrow.get("pattern") != wide["pattern"]:
        yield "pattern"
    if "enum" in wide and not set(narrow.get("enum", [...])) <= set(wide["enum"]):
        yield "enum"
    if narrow.get("nullable") and not wide.get("nullable"):
        yield "nullable"


def _with_parameters(route, method):
    listed = [*route.get("parameters", []), *route[method].get("parameters", [])]
    return route[method] | {"parameters": {(each["in"], each["name"]): each for each in listed}}


def _resolved(node, contract):
    for part in node.get("allOf", []):
        node = _resolved(part, contract) | node
    if "anyOf" in node:  # a reference, or null
        node = _resolved(node["anyOf"][0], contract) | {"nullable": True}
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return contract["components"][kind].get(name, {})
