"""The type of a question that the rules ask an oracle."""

from logicmatch.ir.parts import Attribute

Question = tuple[str, tuple[Attribute, ...]]
"""An `asked` atom: a test's tag, and a term for each of its keys."""
