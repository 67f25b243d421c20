"""Text to a tree, by recursive descent. Where text has two readings, the parser shows both and takes neither."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import NoReturn

from fitting.errors import FittingError
from fitting.formula.functions import FUNCTIONS, SHORTHANDS, SPELLINGS
from fitting.formula.printing import GREEK
from fitting.formula.tokens import FormulaError, Token, tokenize
from fitting.formula.tree import PI, Node, node, number, symbol
from fitting.limits import FORMULA_CHARACTERS, FORMULA_NESTING

CALLABLE = {*FUNCTIONS, *SHORTHANDS, *SPELLINGS}
ALSO_PARAMETERS = {"gamma", "min", "max", "step", "sign", "power", "j0", "j1", "sec", "emg", "lg"}
"""Functions whose names people also give to parameters."""
BRACKETS = {"(": ")", "[": "]", "{": "}"}
OPERAND_STARTS = {"number", "name", "quoted", *BRACKETS}


@dataclass(frozen=True)
class Parsed:
    tree: Node
    response: str | None = None
    """The name on the left side."""
    arguments: tuple[str, ...] = ()
    """The names in brackets on the left side, as in f(t) = …"""


def parse(text: str, variables: Collection[str] = ()) -> Parsed:
    """Read a formula. `variables` are names known to be quantities, so that `time(…)` is a product."""
    if len(text) > FORMULA_CHARACTERS:
        raise FittingError(f"The formula has {len(text):,} characters, and the limit is {FORMULA_CHARACTERS:,}.")
    if not text.strip():
        raise FittingError("The formula is empty. Type one, such as a*exp(-x/tau) + c.")
    return _parse(text, frozenset(variables))


@lru_cache(maxsize=512)
def _parse(text: str, variables: frozenset[str]) -> Parsed:
    return _Parser(text, variables).equation()


class _Parser:
    def __init__(self, text: str, variables: frozenset[str]) -> None:
        self.text, self.tokens, self.variables = text, tokenize(text), variables
        self.index = self.depth = 0
        pairs = zip(self.tokens, self.tokens[1:])
        self.quantities = variables | {a.text for a, b in pairs if a.kind == "name" and b.kind not in BRACKETS}

    @property
    def next(self) -> Token:
        return self.tokens[self.index]

    def take(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def fail(self, token: Token, reason: str) -> NoReturn:
        raise FormulaError(self.text, token.start, token.end, reason)

    def since(self, first: Token) -> str:
        return self.text[first.start : self.tokens[self.index - 1].end]

    def equation(self) -> Parsed:
        response, arguments = self.left_side()
        tree = self.sum()
        if self.next.kind == ",":
            self.fail(self.next, "A comma only separates a function's arguments. Write decimals with a point.")
        if self.next.kind != "end":
            self.fail(self.next, f'This "{self.next.text}" belongs to nothing. Remove it, or add what is missing.')
        if response in tree.names:
            self.fail(self.tokens[0], f"{response} is on both sides. Solve the equation for {response} first.")
        return Parsed(tree, response, arguments)

    def left_side(self) -> tuple[str | None, tuple[str, ...]]:
        kinds = [token.kind for token in self.tokens]
        if "=" not in kinds:
            return None, ()
        left = self.tokens[: kinds.index("=")]
        shape = "".join("n" if token.kind in ("name", "quoted") else token.kind[0].upper() for token in left)
        if not re.fullmatch(r"n(\(n(,n)*\))?", shape) or (len(left) > 1 and left[0].text.lower() in CALLABLE):
            reason = "The left side must be one name. Solve for y, or add a column that holds the left side."
            raise FormulaError(self.text, 0, self.tokens[len(left)].start, reason)
        self.index = len(left) + 1
        return left[0].text, tuple(token.text for token in left[2::2])

    def sum(self) -> Node:
        tree = self.product()
        while self.next.kind in ("+", "-"):
            tree = node("add" if self.take().kind == "+" else "sub", tree, self.product())
        return tree

    def product(self) -> Node:
        first, tree, divisor = self.next, self.signed(), None
        while self.next.kind in ("*", "/") or self.next.kind in OPERAND_STARTS:
            if self.next.kind in ("*", "/"):
                divides = self.take().kind == "/"
                divisor = self.next if divides else None
                tree = node("div" if divides else "mul", tree, self.signed())
            elif self.next.kind == "number":
                self.fail(self.next, "An operator is missing before this number. Add *, ^ or another.")
            elif divisor:
                self.refuse_two_readings(first, divisor)
            else:
                tree = node("mul", tree, self.power())
        return tree

    def refuse_two_readings(self, first: Token, operand: Token) -> NoReturn:
        """For 1/2x and e^2x, where the last factor may or may not belong to the operand before it."""
        whole, inner, place = self.since(first), self.since(operand), self.next
        self.power()
        head, last = self.text[first.start : operand.start], self.since(place)
        self.fail(place, f"This can be read two ways. Write ({whole})*{last} or {head}({inner}*{last}).")

    def signed(self) -> Node:
        negative = False
        while self.next.kind in ("+", "-"):
            negative ^= self.take().kind == "-"
        return -self.power() if negative else self.power()

    def power(self) -> Node:
        first, base = self.next, self.atom()
        if self.next.kind != "^":
            return base
        euler = first.kind == "name" and base is symbol("e") and not self.is_column("e")
        self.enter(self.take())
        operand, exponent = self.next, self.signed()
        self.depth -= 1
        plain = operand.kind in BRACKETS or (exponent.op == "number" and base.names and not euler)
        if self.next.kind in OPERAND_STARTS - {"number"} and not plain:
            self.refuse_two_readings(first, operand)
        return node("exp", exponent) if euler else node("pow", base, exponent)

    def atom(self) -> Node:
        token = self.take()
        if token.kind == "number":
            if not math.isfinite(float(token.text)):
                self.fail(token, "This number is too large. The largest is about 1e308.")
            return number(float(token.text))
        if token.kind == "quoted":
            return symbol(token.text)
        if token.kind == "name":
            return self.named(token)
        if token.kind in BRACKETS:
            inside, *more = self.bracketed(token)
            if more:
                self.fail(token, "These brackets hold a comma, but follow no function. Write decimals with a point.")
            return inside
        where = "The formula ends too soon" if token.kind == "end" else f'Something is missing before "{token.text}"'
        return self.fail(token, f"{where}. Add a number, a name or a bracket here.")

    def enter(self, token: Token) -> None:
        self.depth += 1
        if self.depth > FORMULA_NESTING:
            self.fail(token, f"The formula is nested more than {FORMULA_NESTING} deep, which is the limit.")

    def bracketed(self, opening: Token) -> list[Node]:
        self.enter(opening)
        items = [self.sum()]
        while self.next.kind == ",":
            self.take()
            items.append(self.sum())
        if self.next.kind != BRACKETS[opening.kind]:
            self.fail(opening, f'This bracket is never closed. Add a "{BRACKETS[opening.kind]}".')
        self.take()
        self.depth -= 1
        return items

    def is_column(self, name: str) -> bool:
        """A formula that says x has no need of its column's own name."""
        return name in self.variables and ("x" in self.variables or "x" not in self.quantities)

    def named(self, token: Token) -> Node:
        name, called = token.text, self.next.kind in BRACKETS
        if name in ("pi", "Pi", "PI"):
            if self.is_column(name) and self.text[token.start] != "π":
                self.fail(
                    token, f"{name} is both a column and a constant. Write `{name}` for the one, π for the other."
                )
            return PI
        if called and name == "LOG":
            self.fail(token, "LOG is base 10 in spreadsheets and natural elsewhere. Write log10 or ln.")
        if called and name.lower() in CALLABLE:
            return self.call(token, SPELLINGS.get(name.lower(), name.lower()))
        if name in CALLABLE - ALSO_PARAMETERS:
            self.fail(token, f"{name} is a function. Put its argument in brackets straight after it: {name}(x).")
        # A word before a bracket is more likely a function that we lack than a factor.
        if called and not (name in self.quantities or name.lower() in GREEK or re.fullmatch(r".(\d*|_\w+)", name)):
            close = difflib.get_close_matches(name.lower(), CALLABLE, n=1)
            guess = f'Did you mean "{close[0]}"? ' if close else ""
            self.fail(token, f'There is no function "{name}". {guess}For a product, write {name}*(…).')
        return symbol(name)

    def call(self, token: Token, name: str) -> Node:
        args = self.bracketed(self.take())
        if name in ("min", "max") and len(args) > 2:
            if len(args) > FORMULA_NESTING:
                self.fail(token, f"{name} takes at most {FORMULA_NESTING} arguments.")
            return reduce(lambda a, b: node(name, a, b), args)
        arity = SHORTHANDS[name][0] if name in SHORTHANDS else FUNCTIONS[name].arity
        if len(args) != arity:
            self.fail(token, f"{token.text} takes {arity} argument{'s' * (arity > 1)}, but has {len(args)}.")
        return SHORTHANDS[name][1](*args) if name in SHORTHANDS else node(name, *args)
