"""Conversations and tool calls, as OpenAI, LangChain, Ragas and DeepEval write them."""

from typing import Any

from services.intake.records import structured

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
_INSIDE = ("message", "messages", "answer", "response", "output", "result", "text", "content", "completion")


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) and _role(each) for each in value)


def exchange(messages: list[dict[str, Any]], answer: Any = None) -> dict[str, Any]:
    """The fields of a submission. Unless the answer is given, it is the last thing that the assistant said."""
    said = [position for position, each in enumerate(messages) if _role(each) == "assistant" and _text(each).strip()]
    if said and (answer is None or _text(messages[-1]) == answer):
        answer, messages = _text(messages[said[-1]]), messages[: said[-1] + 1]
    asked = max((position for position, each in enumerate(messages) if _role(each) == "user"), default=0)
    return {
        "question": _text(messages[asked]) if messages and _role(messages[asked]) == "user" else None,
        "answer": answer,
        "history": turns([each for each in messages[:asked] if _role(each) != "system"]),
        "tool_calls": tool_calls([], messages),
        # An application puts its passages and its rules there.
        "contexts": [{"source": "system", "text": _text(m)} for m in messages if _role(m) == "system" and _text(m)],
    }


def turns(messages: list[dict[str, Any]]) -> list[dict[str, str]]:
    spoken = [each for each in messages if _role(each) != "tool" and _text(each)]
    return [{"role": _role(each), "content": _text(each)} for each in spoken]


def tool_calls(given: list[Any], messages: list[dict[str, Any]]) -> list[Any]:
    """The given calls and those in the messages, each with the result that a tool's message gave it."""
    calls = [_call(each) for each in given]
    for message in messages:
        asked = message.get("tool_calls") or [message.get("function_call")]
        new = [_call(each) for each in asked if isinstance(each, dict)] if isinstance(asked, list) else []
        known = {call["id"] for call in calls if isinstance(call, dict)} - {None}
        calls += [call for call in new if call["id"] not in known]
        if _role(message) == "tool":
            waiting = [c for c in calls if isinstance(c, dict) and c["result"] is None and c["error"] is None]
            call = next((c for c in waiting if message.get("tool_call_id") in (None, c["id"])), None)
            if call is None:
                calls.append(call := _call({"name": message.get("name") or "tool"}))
            content = message.get("content")
            call |= outcome(content if isinstance(content, dict) else _text(message), message.get("status") == "error")
    return calls


def outcome(output: Any, has_failed: bool = False) -> dict[str, Any]:
    output = structured(output)
    has_failed |= isinstance(output, dict) and bool(output.get("error"))
    return {"error": output or "error"} if has_failed else {"result": output}


def said(output: Any) -> str | None:
    """The text in a model's or a chain's output, however it is wrapped."""
    inner = structured(output)
    if is_conversation(inner):
        return exchange(inner)["answer"]  # type: ignore[no-any-return]
    if isinstance(inner, dict):
        if _role(inner):
            return _text(inner) or None
        if isinstance(choices := inner.get("choices"), list) and choices:
            return said(choices[0])
        found = (said(inner[key]) for key in _INSIDE if inner.get(key))
        return next(filter(None, found), None)
    if isinstance(inner, list):
        return _text({"content": inner}) or None
    return None if output is None else str(output)


def _role(message: dict[str, Any]) -> str:
    role = str(message.get("role") or "").strip().lower()
    if not role and message.get("type") in ("human", "ai", "tool", "system"):
        role = message["type"]
    return _ROLES.get(role, role)


def _text(message: dict[str, Any]) -> str:
    content = message.get("content")
    if isinstance(content, list):  # parts, of which images and sounds are left out
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    return str(message.get("refusal") or "") if content is None else str(content)


def _call(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    call = given | given["function"] if isinstance(given.get("function"), dict) else given

    def first(*keys: str) -> Any:
        return next((call[key] for key in keys if call.get(key) is not None), None)

    return {
        "id": None if (id := first("id", "call_id")) is None else str(id),
        "name": call.get("name"),
        "arguments": structured(first("arguments", "args", "input_parameters", "inputParameters")),
        "result": call["result"] if "result" in call else structured(call.get("output")),
        "error": call.get("error"),
    }
