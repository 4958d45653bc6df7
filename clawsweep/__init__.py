"""A local code reviewer: code decides what the model sees, checks what it says, and does every write.

`docs/architecture.md` defines the words that all modules use, such as unit, packet, claim and feature.
"""

__version__ = "0.1.0"
