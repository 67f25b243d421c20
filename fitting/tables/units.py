"""Telling a unit from other text."""

from __future__ import annotations

import re

_PREFIXED = (
    "[fpnuµμmcdhkKMGT]?"
    "(?:mol|Ohms?|ohms?|Hz|Pa|eV|Wh|Ah|bar|[Tt]orr|rad|sec|cal|Bq|Gy|Sv|Da|Oe|emu|lx|[smgAVWJNKFCSTHMLlΩΩ])"
)
_WORDS = (
    "(?i:(?:milli|micro|nano|kilo|centi)?(?:seconds?|volts?|amps?|amperes?|watts?|met(?:er|re)s?|grams?)"
    "|secs|sekunden?|mins?|minutes?|hrs?|hours?|days?|years?|yr|deg ?[cfk]?|degrees?|celsius|kelvin|hertz"
    r"|bits|counts?|cts|cps|pp[mbt]|rpm|psi[ag]?|atm|mmhg|db[mav]?|m?au|a\.u\.?|arb\.?(?: ?units?)?|rfu"
    "|lux|sccm|percent|sec|oc|ft|lbs?|lbf|mph|(?:wt|vol|at)\\.? ?%|% ?rh)"
)
_FACTOR = rf"(?:{_WORDS}|{_PREFIXED}|[°º] ?[CFK]?|[%‰Å$€£¥℃hd])(?:\^?[-−][1-3]|\^?[23]|⁻?[¹²³])?"
_UNIT = re.compile(rf"(?:1?/)?{_FACTOR}(?:[ ·*./]{_FACTOR}){{0,4}}")
_BRACKETED = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")


def is_unit(text: str) -> bool:
    return len(text) < 30 and _UNIT.fullmatch(text) is not None


def in_brackets(text: str) -> str | None:
    """What stands between the brackets of "(mV)" or "[mV]"."""
    match = _BRACKETED.fullmatch(text)
    return (match[1] or match[2] or "").strip() if match else None


def unit_in_name(name: str) -> str | None:
    """The unit that ends a name such as "U [V]", "Time (s)", "time/s" or "Mass, kg"."""
    for match in reversed(list(_BRACKETED.finditer(name))):
        inside = in_brackets(match[0]) or ""
        # "I(q)" is a function of q, so round brackets with no space before them must hold a known unit.
        set_apart = match[0][0] == "[" or name[: match.start()].endswith(" ")
        if match.start() and (is_unit(inside) or (set_apart and match.end() == len(name) and 0 < len(inside) <= 12)):
            return inside
    name = re.sub(r" \([^()]{13,}\)$", "", name)  # A serial number or a remark.
    for match in re.finditer(r"(?:/|, | in )\s*", name[:200]):
        before, unit = name[: match.start()], name[match.end() :]
        is_rate = match[0] == "/" and unit in ("s", "sec", "min", "h") and not re.search(r"(?i)time|zeit|\bt", before)
        is_ratio = len(before) > 1 and before[0] in "nµμm" and is_unit(before)  # "mg/L" is a unit as a whole.
        if before and is_unit(unit) and not is_rate and not is_ratio:  # "time/s" is in seconds, but "counts/s" is not.
            return unit
    return None
