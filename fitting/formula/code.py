"""Trees as expressions in Python, C and spreadsheets. Every name is replaced, so no user's text reaches the code."""

from __future__ import annotations

import keyword
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from fitting.errors import FittingError
from fitting.formula.functions import FUNCTIONS
from fitting.formula.printing import ATOM, NEGATION, POWER, PRODUCT, SUM, Printed
from fitting.formula.tree import Node, fold

_SAME_IN_NUMPY = "exp expm1 log log1p log10 log2 sqrt cbrt abs sign sin cos tan sinh cosh tanh"
_SAME_IN_C = (
    "exp expm1 log log1p log10 log2 sqrt cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh "
    "atanh erf erfc lgamma j0 j1"
)
_SAME_IN_SHEETS = "exp log10 sqrt abs sign sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc gamma"
_SCALED_TAIL = "IF({0}<25,EXP(({0})^2)*ERFC({0}),(1-(1/2-(3/4-15/8/({0})^2)/({0})^2)/({0})^2)/({0})/SQRT(PI()))"
_TAKEN = """f x np special float pow fabs fmin fmax tgamma voigt auto case char const default do double enum extern goto
inline int long register restrict short signed sizeof static struct switch typedef union unsigned void volatile asm
typeof bool true false linux unix complex I NAN INFINITY"""
_RESERVED = frozenset([*keyword.kwlist, *FUNCTIONS, *_TAKEN.split()])


@dataclass(frozen=True)
class Language:
    title: str
    calls: Mapping[str, str]
    """A template for each function, and for "gate": a product whose second factor only counts if the first is not 0."""
    power: str | None
    """The operator, if there is one."""
    number: Callable[[float], str] = repr

    def expression(self, root: Node, names: Mapping[str, str]) -> str:
        gates: set[Node] = set()

        def rule(part: Node, args: list[Printed]) -> Printed:
            def operand(index: int, needs: int) -> str:
                return args[index][0] if args[index][1] >= needs else f"({args[index][0]})"

            if part.op == "step" or (part.op == "mul" and not gates.isdisjoint(part.args)):
                gates.add(part)
            match part.op:
                case "number":
                    return self.number(part.value), NEGATION if part.value < 0 else ATOM
                case "name":
                    return names[part.name], ATOM
                case "add" if part.args[1].op == "number" and part.args[1].value < 0:
                    return f"{args[0][0]} - {self.number(-part.args[1].value)}", SUM
                case "add" | "sub":
                    return f"{args[0][0]} {'+' if part.op == 'add' else '-'} {operand(1, PRODUCT)}", SUM
                case "mul" if part in gates:
                    first = int(part.args[0] not in gates)
                    return self.calls["gate"].format(operand(first, PRODUCT), operand(1 - first, POWER)), ATOM
                case "mul" | "div":
                    joined = f"{operand(0, NEGATION)}{'*' if part.op == 'mul' else '/'}{operand(1, POWER)}"
                    return joined, NEGATION if args[0][1] == NEGATION else PRODUCT
                case "neg":
                    # In a spreadsheet, -x^2 is (-x)^2.
                    return f"-{operand(0, ATOM)}", NEGATION
                case "pow" if self.power:
                    return f"{operand(0, ATOM)}{self.power}{operand(1, ATOM)}", POWER
                case "real":
                    return args[0]
            if part.op not in self.calls:
                raise FittingError(
                    f"{self.title} has no {part.op.removeprefix('complex_')} function, which this "
                    "curve needs. Export it as Python."
                )
            return self.calls[part.op].format(*(text for text, _ in args)), ATOM

        return fold(root, rule)[0]


PYTHON = Language(
    "Python",
    {
        **{name: f"np.{name}({{0}})" for name in _SAME_IN_NUMPY.split()},
        **{f"a{name}": f"np.arc{name}({{0}})" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
        **{name: f"special.{name}({{0}})" for name in ("erf", "erfc", "erfcx", "gamma", "j0", "j1")},
        "lgamma": "special.gammaln({0})",
        "lambertw": "special.lambertw({0}).real",
        "complex_voigt": "special.voigt_profile({0}, {1}, {2})",
        "emg": "(2*np.exp(({1})*(({1})/2 - ({0})) + special.log_ndtr({0} - ({1}))))",
        "atan2": "np.arctan2({0}, {1})",
        "min": "np.minimum({0}, {1})",
        "max": "np.maximum({0}, {1})",
        "step": "np.heaviside({0}, 1.0)",
        "gate": "np.where({0} == 0, 0.0, {0}*{1})",
    },
    power="**",
)

C = Language(
    "C",
    {
        **{name: f"{name}({{0}})" for name in (*_SAME_IN_C.split(), "erfcx", "lambertw")},
        **{name: f"{name}({{0}}, {{1}})" for name in ("pow", "atan2", "emg")},
        "complex_voigt": "voigt({0}, {1}, {2})",
        "gamma": "tgamma({0})",
        "abs": "fabs({0})",
        "min": "fmin({0}, {1})",
        "max": "fmax({0}, {1})",
        "sign": "(({0} > 0) - ({0} < 0) + 0.0)",
        "step": "({0} >= 0 ? 1.0 : 0.0)",
        "gate": "({0} == 0 ? 0.0 : {0}*{1})",
    },
    power=None,
)

SHEET = Language(
    "A spreadsheet",
    {
        **{name: f"{name.upper()}({{0}})" for name in _SAME_IN_SHEETS.split()},
        "log": "LN({0})",
        "log2": "LOG({0},2)",
        "log1p": "LN(1+({0}))",
        "expm1": "(2*EXP(({0})/2)*SINH(({0})/2))",
        "cbrt": "(SIGN({0})*ABS({0})^(1/3))",
        "lgamma": "GAMMALN({0})",
        "j0": "BESSELJ({0},0)",
        "j1": "BESSELJ({0},1)",
        "erfcx": _SCALED_TAIL,
        "emg": "IF({1}>{0},EXP(-(({0})^2)/2)*"
        + _SCALED_TAIL.format("({1}-({0}))/SQRT(2)")
        + ",EXP(({1})*(({1})/2-({0})))*ERFC(({1}-({0}))/SQRT(2)))",
        "atan2": "ATAN2({1},{0})",
        "min": "MIN({0},{1})",
        "max": "MAX({0},{1})",
        "step": "IF({0}>=0,1,0)",
        "gate": "IF({0}=0,0,{0}*{1})",
    },
    power="^",
    number=lambda value: f"{value:.15G}",
)

C_HELPERS = {
    "erfcx": """static double erfcx(double u)
{
    double v = 1/(u*u);
    return u < 25 ? exp(u*u)*erfc(u) : (1 - v*(0.5 - v*(0.75 - v*(1.875 - v*6.5625))))/(u*1.772453850905516);
}""",
    "emg": """static double emg(double u, double r)
{
    double z = (r - u)/sqrt(2.0);
    return z > 0 ? exp(-u*u/2)*erfcx(z) : exp(r*(r/2 - u))*erfc(z);
}""",
    "lambertw": """static double lambertw(double u)
{
    double w = u > 3 ? log(u) - log(log(u)) : u > 0 ? log1p(u) : sqrt(2 + 2*exp(1.0)*u) - 1;
    for (int k = 0; k < 50 && w > -1; k++)
        w -= (w - u*exp(-w))/(1 + w);
    return w;
}""",
    "voigt": """/* The trapezium rule on the convolution, with nodes that straddle x, and the residue of its pole. */
static double voigt(double x, double sigma, double gamma)
{
    const double pi = 3.141592653589793, h = 0.5;
    double u = fabs(x)/(sigma*sqrt(2.0)), v = gamma/(sigma*sqrt(2.0)), sum = 0;
    if (sigma == 0)
        return gamma/(pi*(x*x + gamma*gamma));
    for (int k = -15; k <= 15; k++) {
        double t = fmod(u, h) + (k + 0.5)*h;
        sum += h/pi*exp(-t*t)*v/((u - t)*(u - t) + v*v);
    }
    if (v < pi/h)
        sum += 2*exp(v*v - u*u)*cos(2*u*v)/(1 + exp(2*pi*v/h));
    return sum/(sigma*sqrt(2*pi));
}""",
}
"""What C's library lacks. Each needs only those before it."""


def identifiers(names: Iterable[str]) -> dict[str, str]:
    """A distinct name for each, which is safe in Python and in C."""
    safe: dict[str, str] = {}
    for name in names:
        chosen = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:30]
        chosen = (
            chosen if re.match(r"[A-Za-z]", chosen) and not re.match(r"(M|FP|HUGE|MATH)_", chosen) else f"p{chosen}"
        )
        while chosen in _RESERVED or chosen in safe.values():
            chosen += "_"
        safe[name] = chosen
    return safe
