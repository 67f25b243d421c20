"""Formula text as tokens that remember their place, so that an error can point at it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from fitting.errors import FittingError

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
NAME = rf"[^\W\dπ{SUPERSCRIPTS}½¼¾][^\Wπ{SUPERSCRIPTS}½¼¾]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
       | (?:(?:np|numpy|math)\.)?(?P<name>π|√|{NAME})
       | `(?P<quoted>[^`]+)`
       | (?P<superscript>[{SUPERSCRIPTS}]+)
       | (?P<sign>\*\*|[-+*/^(),=\[\]{{}}−–×·⋅∗÷])
       | \s+""",
    re.VERBOSE,
)
_PLAIN_SIGNS = str.maketrans("−–×·⋅∗÷" + SUPERSCRIPTS, "--****/0123456789-")
_PLAIN_WORDS = {"**": "^", "π": "pi", "√": "sqrt"}
_HINTS = {"|": "Write abs(…) for an absolute value.", "`": "Close the quoted name with another `."}


class FormulaError(FittingError):
    """A formula that cannot be read. `reason` is the sentence, and `pointer` marks the place in the text."""

    def __init__(self, text: str, start: int, end: int, reason: str) -> None:
        first = max(0, start - 40)
        line = re.sub(r"\s", " ", text[first : start + 60])
        self.pointer = f"{line}\n{' ' * (start - first)}{'^' * min(max(end - start, 1), 60)}"
        self.reason, self.position = reason, start
        super().__init__(f"{self.pointer} {reason}")


@dataclass(frozen=True)
class Token:
    kind: str
    """"number", "name", "quoted", "end", or the sign itself."""
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    tokens, position = [], 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match:
            hint = _HINTS.get(text[position], "Use numbers, names, brackets and + - * / ^.")
            raise FormulaError(text, position, position + 1, f'"{text[position]}" has no meaning in a formula. {hint}')
        start, position = match.span()
        if not (kind := match.lastgroup):
            continue
        word = match[kind] if kind == "quoted" else _PLAIN_WORDS.get(match[kind], match[kind]).translate(_PLAIN_SIGNS)
        if kind == "superscript":
            if not re.fullmatch(r"-?\d+", word):
                raise FormulaError(text, start, position, "This power is incomplete. Write it with ^.")
            tokens += [Token("^", "^", start, start), Token("number", word, start, position)]
        else:
            tokens.append(Token(word if kind == "sign" else kind, word, start, position))
    return [*tokens, Token("end", "", len(text), len(text))]
