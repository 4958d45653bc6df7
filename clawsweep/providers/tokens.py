"""Estimating tokens without the model's tokenizer."""

import re

from clawsweep.providers.base import Reply, Request
from clawsweep.providers.failures import too_long

_DENSE_CHARACTERS_PER_TOKEN = 3  # numbered source, under a small vocabulary
_SCHEMA_AND_REPAIR_CHARACTERS = 2_500
_SMALLEST_CONTEXT = 256  # a count below this is a placeholder, not the size of a window
# Tokenizers first cut text into about these pieces, and then cut further.
_PIECE = r"(?:[^\w\s]|_)?[^\W\d_]+|\d{1,3}|[^\w\s]+"


def estimate_tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // 4


def prompt_room(context_tokens: int) -> int:
    """Returns the characters of prompt that leave room in this context for the schema and the answer."""
    tokens = context_tokens - min(context_tokens // 4, 8_000)
    return max(tokens * _DENSE_CHARACTERS_PER_TOKEN - _SCHEMA_AND_REPAIR_CHARACTERS, tokens)


def unless_truncated(request: Request, reply: Reply) -> Reply:
    """Returns the reply, or raises if its token count shows that a local server silently cut the prompt."""
    counted = reply.usage.input_tokens
    if counted >= _SMALLEST_CONTEXT and counted < 0.85 * (least := len(re.findall(_PIECE, request.text))):
        message = f"the prompt was truncated: the server read {counted:,} tokens of {least:,} or more"
        error = too_long(message)
        error.usage = reply.usage
        raise error
    return reply
