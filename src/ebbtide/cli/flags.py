"""Respell as flags the options that errors and notices name as Python does."""

import re

_OPTION = re.compile(
    r"`(?:read_log\(log, )?"
    r"(columns|date_order|separator|card_separator|table|header|question|answer|sheet|html|encoding|fit|force|overwrite)"
    r"(?:=([^`]*?))?\)?`"
)


def with_flags(message: str) -> str:
    """Turn `header=False` into --no-header, and `read_log(log, columns={"item": "Word"})` into --column item=Word."""
    return _OPTION.sub(_flag, message)


def _flag(option: re.Match[str]) -> str:
    name, value = option[1].replace("_", "-").replace("columns", "column"), option[2]
    if value in (None, "...", "True", "False"):
        return f"--{'no-' * (value == 'False')}{name}"
    return f"--{name} " + "=".join(re.findall('"(.*?)"', value) or [value])
