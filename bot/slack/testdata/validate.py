"""Check Block Kit with Slack's Python SDK.

Each line of input is a message's blocks or a view. Each line of output is "ok" or what is wrong.
"""

import json
import logging
import sys
from typing import Any

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View


class Strict(logging.Handler):
    """The SDK only logs a type or a field that it does not know."""

    def emit(self, record: logging.LogRecord) -> None:
        raise SlackObjectFormationError(record.getMessage())


def verdict(payload: list[Any] | dict[str, Any]) -> str:
    try:
        if isinstance(payload, dict):
            View(**payload).to_dict()
        else:
            for block in Block.parse_all(payload):
                block.to_dict()
    except (SlackObjectFormationError, TypeError) as error:
        return repr(error)
    return "ok"


logging.basicConfig(level=logging.DEBUG, handlers=[Strict()])
for line in sys.stdin:
    print(verdict(json.loads(line)))
