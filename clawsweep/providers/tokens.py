"""Estimating tokens without the model's tokenizer."""

import re

from clawsweep.providers.base import Reply, Request
from clawsweep.providers.failures import too_long

_DENSE_CHARACTERS_PER_TOKEN = 3  # numbered source, under a small vocabulary
_SCHEMA_AND_REPAIR_CHARACTERS = 2_500
_SMALLEST_CONTEXT = 256  # a count below this is a placeholder, not the size of a window
# Ollama cuts a prompt to fill its window, or half of it, give or take a few tokens. That shows even a small cut.
_OLLAMA_WINDOWS = {2**power + more for power in range(11, 19) for more in range(-1, 4)}
# Tokenizers first cut text into about these pieces, and then cut further.
_PIECE = r"(?:[^\w\s]|_)?[^\W\d_]+|\d{1,3}|[^\w\s]+"


def estimate_tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // 4


def prompt_room(context_tokens: int) -> int:
    """Returns the characters of prompt that leave room in this context for the schema and the answer."""
    tokens = context_tokens - min(context_tokens // 4, 8_000)
    return max(tokens * _DENSE_CHARACTERS_PER_TOKEN - _SCHEMA_AND_REPAIR_CHARACTERS, tokens)


def unless_truncated(request: Request, reply: Reply, *, is_ollama: bool = False) -> Reply:
    """Returns the reply, or raises if its token count shows that a local server silently cut the prompt."""
    counted = reply.usage.input_tokens
    fills_window = is_ollama and counted in _OLLAMA_WINDOWS
    if fills_window or _SMALLEST_CONTEXT <= counted < 0.85 * len(re.findall(_PIECE, request.text)):
        error = too_long(f"the prompt was truncated: the server read {counted:,} tokens of it")
        error.usage = reply.usage
        raise error
    return reply
