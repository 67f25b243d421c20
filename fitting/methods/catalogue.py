"""The library of named models. One entry adds a model."""

# ruff: noqa: E501

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Entry:
    name: str
    formula: str
    legend: str
    """"name: meaning; …" for every parameter. A + after a name keeps that parameter positive."""
    quantities: str = ""
    """"label = formula of the parameters; …"."""
    also: str = ""
    """Other names for the model, between commas."""
    elapsed: bool = False
    """Whether x may be measured from the first point. Far from 0, an amplitude at x = 0 would mean nothing."""

    @cached_property
    def _legend(self) -> dict[str, str]:
        return dict(item.split(": ") for item in self.legend.split("; "))

    @property
    def meanings(self) -> dict[str, str]:
        return {name.rstrip("+"): meaning for name, meaning in self._legend.items()}

    @property
    def bounds(self) -> dict[str, tuple[float | None, float | None]]:
        return {name[:-1]: (0.0, None) for name in self._legend if name.endswith("+")}

    @property
    def derived(self) -> dict[str, str]:
        return dict(item.split(" = ") for item in self.quantities.split("; ") if item)

    @property
    def names(self) -> list[str]:
        return [self.name, *filter(None, self.also.split(", "))]


M = Entry
_HALF_LIFE = "half-life = ln(2)*tau; rate = 1/tau"
_SINCE = "max(x - delay, 0)"
_RINGING = "w*sqrt(1 - zeta^2)"
_ON_BASE = "centre: position; fwhm+: full width at half maximum; c: baseline"

# fmt: off
FIELDS: dict[str, list[Entry]] = {
    "Growth and decay": [
        M("Exponential decay", "a*exp(-x/tau) + c", "a: amplitude; tau+: time constant; c: plateau", _HALF_LIFE, "one-phase decay, Newton's cooling", elapsed=True),
        M("Exponential decay to zero", "a*exp(-x/tau)", "a: initial value; tau+: time constant", _HALF_LIFE, "radioactive decay, first-order kinetics", elapsed=True),
        M("Exponential rise", "a*(1 - exp(-x/tau))", "a: plateau; tau+: time constant", "half-time = ln(2)*tau; initial slope = a/tau", "one-phase association, RC charging"),
        M("Exponential growth", "a*exp(k*x)", "a: initial value; k+: growth rate", "doubling time = ln(2)/k", elapsed=True),
        M("Exponential growth with offset", "a*exp(k*x) + c", "a: amplitude; k+: growth rate; c: offset", "doubling time = ln(2)/k", elapsed=True),
        M("Two exponentials", "a1*exp(-x/tau1) + a2*exp(-x/tau2) + c", "a1: fast amplitude; tau1+: fast time constant; a2: slow amplitude; tau2+: slow time constant; c: plateau", "fast half-life = ln(2)*tau1; slow half-life = ln(2)*tau2; fast share = a1/(a1 + a2)", "biexponential, two-phase decay", elapsed=True),
        M("Two exponentials to zero", "a1*exp(-x/tau1) + a2*exp(-x/tau2)", "a1: fast amplitude; tau1+: fast time constant; a2: slow amplitude; tau2+: slow time constant", "fast half-life = ln(2)*tau1; slow half-life = ln(2)*tau2; area = a1*tau1 + a2*tau2", "two-compartment model", elapsed=True),
        M("Three exponentials", "a1*exp(-x/tau1) + a2*exp(-x/tau2) + a3*exp(-x/tau3) + c", "a1: fast amplitude; tau1+: fast time constant; a2: middle amplitude; tau2+: middle time constant; a3: slow amplitude; tau3+: slow time constant; c: plateau", "mean time constant = (a1*tau1 + a2*tau2 + a3*tau3)/(a1 + a2 + a3)", "triexponential", elapsed=True),
        M("Stretched exponential", "a*exp(-(x/tau)^beta)", "a: initial value; tau+: time constant; beta+: stretching exponent", "half-life = tau*ln(2)^(1/beta); mean time = tau*gamma(1 + 1/beta)", "Kohlrausch, KWW"),
        M("Exponential on a slope", "a*exp(-x/tau) + b*x + c", "a: amplitude; tau+: time constant; b: final slope; c: offset", _HALF_LIFE, "burst kinetics", elapsed=True),
        M("Second-order decay", "a/(1 + a*k*x)", "a+: initial value; k+: rate constant", "half-life = 1/(a*k)"),
        M("Arrhenius", "A*exp(-Ea/(8.314462618*x))", "A: prefactor; Ea: activation energy in J/mol, for x in kelvin", "activation energy in eV = Ea/96485.33212"),
    ],
    "Step responses": [
        M("First-order step response", f"y0 + K*(1 - exp(-{_SINCE}/tau))", "y0: level before the step; K: size of the change; delay: start of the response; tau+: time constant", "rise time (10% to 90%) = ln(9)*tau; settling time (2%) = ln(50)*tau; final level = y0 + K", "first order plus dead time, FOPDT"),
        M("Second-order step response", f"y0 + K*(1 - exp(-zeta*w*{_SINCE})*sin({_RINGING}*{_SINCE} + acos(zeta))/sqrt(1 - zeta^2))", "y0: level before the step; K: size of the change; zeta+: damping ratio, below 1; w+: natural angular frequency; delay: start of the response", f"overshoot = exp(-pi*zeta/sqrt(1 - zeta^2)); time to peak = pi/({_RINGING}); quality factor = 1/(2*zeta)", "underdamped step"),
        M("Overdamped step response", f"y0 + K*(1 - (tau1*exp(-{_SINCE}/tau1) - tau2*exp(-{_SINCE}/tau2))/(tau1 - tau2))", "y0: level before the step; K: size of the change; tau1+: one time constant; delay: start of the response; tau2+: the other time constant", "damping ratio = (tau1 + tau2)/(2*sqrt(tau1*tau2))", "second order plus dead time, SOPDT"),
    ],
    "Powers and logarithms": [
        M("Power law", "a*x^b", "a: value at x = 1; b: exponent", "factor for doubled x = 2^b", "allometric, Freundlich"),
        M("Power law with offset", "a*x^b + c", "a: amplitude; b: exponent; c: offset", also="Herschel-Bulkley"),
        M("Power law with cut-off", "a*x^b*exp(-x/xc)", "a: amplitude; b: exponent; xc+: cut-off", "position of the maximum = b*xc", "gamma variate, Schechter"),
        M("Power law above a threshold", "a*max(x - x0, 0)^b + c", "a: amplitude; x0: threshold; b+: exponent; c: level below the threshold", also="Tauc"),
        M("Logarithm", "a + b*ln(x)", "a: value at x = 1; b: change for each factor of e", "change for each decade = b*ln(10)", "Tafel, Temkin"),
        M("Square root", "a + b*sqrt(x)", "a: value at x = 0; b: coefficient", also="Higuchi"),
    ],
    "Sigmoids": [
        M("Logistic", "a/(1 + exp(-k*(x - x0)))", "a: upper plateau; k: steepness; x0: midpoint", "steepest slope = a*k/4; width (10% to 90%) = ln(81)/abs(k)", "Verhulst"),
        M("Logistic with offset", "a/(1 + exp(-k*(x - x0))) + c", "a: height of the step; k: steepness; x0: midpoint; c: lower plateau", "steepest slope = a*k/4; width (10% to 90%) = ln(81)/abs(k)", "Boltzmann sigmoid, Fermi function"),
        M("Gompertz", "a*exp(-exp(-k*(x - x0)))", "a: upper plateau; k: growth rate; x0: inflection point", "steepest slope = a*k/exp(1); lag = x0 - 1/k"),
        M("Richards", "a/(1 + nu*exp(-k*(x - x0)))^(1/nu)", "a: upper plateau; nu+: asymmetry; k: growth rate; x0: inflection point", "steepest slope = a*k/(1 + nu)^(1 + 1/nu)", "generalised logistic"),
        M("Weibull", "a*(1 - exp(-(x/scale)^shape))", "a: upper plateau; scale+: x at 63% of the plateau; shape+: exponent", "median = scale*ln(2)^(1/shape)", "Avrami, JMAK"),
        M("Error function", "a*(1 + erf((x - x0)/(sqrt(2)*s)))/2 + c", "a: height of the step; x0: midpoint; s+: standard deviation; c: level before the step", "FWHM of the slope = 2*sqrt(2*ln(2))*s", "erf, probit, knife edge"),
        M("Arctangent", "a*(1/2 + atan((x - x0)/w)/pi) + c", "a: height of the step; x0: midpoint; w+: half width; c: level before the step", "steepest slope = a/(pi*w)"),
        M("Four-parameter logistic", "bottom + (top - bottom)/(1 + (ec50/x)^hill)", "bottom: lower plateau; top: upper plateau; ec50+: dose for half the effect (EC50 or IC50); hill: Hill slope, negative for a falling curve", "EC10 = ec50/9^(1/abs(hill)); EC90 = ec50*9^(1/abs(hill)); log10 EC50 = log10(ec50); span = top - bottom", "4PL, dose-response, IC50, EC50"),
        M("Five-parameter logistic", "bottom + (top - bottom)/(1 + (c/x)^hill)^s", "bottom: lower plateau; top: upper plateau; c+: location; hill: slope factor; s+: asymmetry", "EC50 = c/(2^(1/s) - 1)^(1/hill)", "5PL"),
        M("Logistic in log dose", "bottom + (top - bottom)/(1 + 10^((logec50 - x)*hill))", "bottom: lower plateau; top: upper plateau; logec50: log10 of the dose for half the effect; hill: Hill slope", "EC50 = 10^logec50", "titration, Henderson-Hasselbalch"),
    ],
    "Binding and kinetics": [
        M("Michaelis-Menten", "vmax*x/(km + x)", "vmax: limiting rate; km+: concentration at half that rate", "efficiency = vmax/km", "Monod, Langmuir, one-site binding"),
        M("Hill", "vmax*x^n/(k^n + x^n)", "vmax: plateau; n+: Hill coefficient; k+: concentration at half the plateau", "EC90 = k*9^(1/n)", "Sips, cooperative binding"),
        M("Substrate inhibition", "vmax*x/(km + x + x^2/ki)", "vmax: limiting rate; km+: Michaelis constant; ki+: inhibition constant", "best concentration = sqrt(km*ki); highest rate = vmax/(1 + 2*sqrt(km/ki))", "Haldane"),
        M("Binding with a nonspecific part", "bmax*x/(kd + x) + ns*x", "bmax: specific capacity; kd+: dissociation constant; ns: nonspecific slope", "association constant = 1/kd", "total binding"),
        M("Two-site binding", "b1*x/(k1 + x) + b2*x/(k2 + x)", "b1+: capacity of the tight site; k1+: its dissociation constant; b2+: capacity of the weak site; k2+: its dissociation constant", "total capacity = b1 + b2"),
        M("Tight binding", "a*(p + x + kd - sqrt((p + x + kd)^2 - 4*p*x))/(2*p)", "a: signal at saturation; p+: concentration of sites; kd+: dissociation constant", also="quadratic binding, Morrison"),
        M("Competitive inhibition", "top/(1 + x/ic50)", "top: response with no inhibitor; ic50+: concentration that halves it", "pIC50 = -log10(ic50)", "Stern-Volmer"),
        M("First-order absorption", "a*ka/(ka - ke)*(exp(-ke*x) - exp(-ka*x))", "a: dose over volume; ka+: absorption rate, taken to be the faster; ke+: elimination rate", "time of the peak = ln(ka/ke)/(ka - ke); peak = a*(ke/ka)^(ke/(ka - ke)); half-life = ln(2)/ke; area = a/ke", "Bateman, one-compartment oral dose"),
        M("BET isotherm", "vm*c*x/((1 - x/p0)*(p0 + (c - 1)*x))", "vm: monolayer capacity; c+: BET constant; p0+: saturation pressure"),
    ],
    "Waves and resonances": [
        M("Sine", "a*sin(2*pi*f*x + phi) + c", "a: amplitude; f+: frequency; phi: phase; c: mean level", "period = 1/f; angular frequency = 2*pi*f", "sine wave, cosinor", elapsed=True),
        M("Sine on a slope", "a*sin(2*pi*f*x + phi) + b*x + c", "a: amplitude; f+: frequency; phi: phase; b: slope; c: offset", "period = 1/f", elapsed=True),
        M("Two sines", "a1*sin(2*pi*f1*x + phi1) + a2*sin(2*pi*f2*x + phi2) + c", "a1: first amplitude; f1+: lower frequency; phi1: its phase; a2: second amplitude; f2+: higher frequency; phi2: its phase; c: mean level", "beat frequency = f2 - f1", "beats", elapsed=True),
        M("Ring-down", "a*exp(-x/tau)*cos(2*pi*f*x + phi) + c", "a: initial amplitude; tau+: decay time; f+: frequency; phi: phase; c: rest level", "quality factor = pi*f*tau; period = 1/f; logarithmic decrement = 1/(f*tau)", "damped sine, damped oscillator", elapsed=True),
        M("Ring-down to zero", "a*exp(-x/tau)*cos(2*pi*f*x + phi)", "a: initial amplitude; tau+: decay time; f+: frequency; phi: phase", "quality factor = pi*f*tau; period = 1/f", "free induction decay", elapsed=True),
        M("Driven resonance", "a*x0^2/sqrt((x0^2 - x^2)^2 + (g*x)^2)", "a: response at x = 0; x0+: natural frequency; g+: damping, the width of the power curve", "quality factor = x0/g; damping ratio = g/(2*x0)", "driven oscillator"),
        M("Band-pass resonance", "a/sqrt(1 + Q^2*(x/x0 - x0/x)^2)", "a: peak response; Q+: quality factor; x0+: resonant frequency", "bandwidth = x0/Q", "series RLC"),
        M("Low-pass filter", "a/sqrt(1 + (x/xc)^(2*n))", "a: gain in the pass band; xc+: cut-off frequency; n+: order", "roll-off in dB a decade = 20*n", "Butterworth"),
        M("Fano resonance", "a*(q + 2*(x - x0)/g)^2/(1 + (2*(x - x0)/g)^2) + c", "a+: amplitude; q: asymmetry; x0: position; g+: width; c: background", "quality factor = x0/g"),
    ],
    "Peak shapes": [
        M("Gaussian", "height*exp(-4*ln(2)*((x - centre)/fwhm)^2) + c", f"height: above the baseline; {_ON_BASE}", "standard deviation = fwhm/sqrt(8*ln(2)); area = height*fwhm*sqrt(pi/ln(16))", "normal, bell"),
        M("Lorentzian", "height/(1 + 4*((x - centre)/fwhm)^2) + c", f"height: above the baseline; {_ON_BASE}", "area = pi*height*fwhm/2; quality factor = centre/fwhm", "Cauchy, Breit-Wigner"),
        M("Voigt", "area*voigt(x - centre, s, g) + c", "area: above the baseline; centre: position; s+: Gaussian standard deviation; g+: Lorentzian half width; c: baseline", "FWHM (to 0.02%) = 1.0692*g + sqrt(0.8664*g^2 + 8*ln(2)*s^2); height = area*voigt(0, s, g)"),
        M("Pseudo-Voigt", "height*(eta/(1 + 4*((x - centre)/fwhm)^2) + (1 - eta)*exp(-4*ln(2)*((x - centre)/fwhm)^2)) + c", f"height: above the baseline; eta+: Lorentzian share; {_ON_BASE}", "area = height*fwhm*(eta*pi/2 + (1 - eta)*sqrt(pi/ln(16)))"),
        M("Exponentially modified Gaussian", "area/tau*emg((x - centre)/s, s/tau)/2 + c", "area: above the baseline; tau+: time constant of the tail; centre: of the Gaussian; s+: its standard deviation; c: baseline", "mean = centre + tau; standard deviation = sqrt(s^2 + tau^2)", "EMG, tailing peak"),
        M("Log-normal", "height*exp(-ln(x/mode)^2/(2*s^2))", "height: at the mode; mode+: position of the maximum; s+: standard deviation of ln x", "median = mode*exp(s^2); FWHM = 2*mode*sinh(s*sqrt(ln(4)))"),
        M("Hyperbolic secant squared", "height/cosh((x - centre)/w)^2 + c", "height: above the baseline; centre: position; w+: width; c: baseline", "FWHM = 2*acosh(sqrt(2))*w; area = 2*height*w", "soliton"),
    ],
    "Rationals": [
        M("Inverse", "a/x + c", "a: coefficient; c: level at large x", also="reciprocal, Boyle's law"),
        M("Inverse square", "a/(x - x0)^2 + c", "a: strength; x0: position of the source; c: background"),
        M("Hyperbola", "a/(x - x0) + c", "a: coefficient; x0: position of the pole; c: level far from it", also="Curie-Weiss"),
        M("Rational, linear over quadratic", "(a + b*x)/(1 + c*x + d*x^2)", "a: value at x = 0; b: slope of the numerator; c: linear term of the denominator; d: its quadratic term", elapsed=True),
        M("Rational, quadratic over quadratic", "(a + b*x + c*x^2)/(1 + d*x + f*x^2)", "a: value at x = 0; b: linear term of the numerator; c: its quadratic term; d: linear term of the denominator; f: its quadratic term", "level at large x = c/f", "Padé", elapsed=True),
    ],
    "Broken lines": [
        M("Broken line", "y0 + b1*min(x - x0, 0) + b2*max(x - x0, 0)", "y0: value at the break; b1: slope before; x0: position of the break; b2: slope after", "change of slope = b2 - b1", "segmented regression, piecewise linear"),
        M("Line then plateau", "top + b*min(x - x0, 0)", "top: plateau; b: slope before it; x0: start of the plateau"),
        M("Plateau then line", "base + b*max(x - x0, 0)", "base: level before the threshold; b: slope after it; x0: threshold", also="hockey stick"),
        M("Line with two breaks", "y1 + b1*min(x - x1, 0) + b2*(min(max(x, x1), x2) - x1) + b3*max(x - x2, 0)", "y1: value at the first break; b1: first slope; x1: first break; b2: middle slope; x2: second break; b3: last slope", "value at the second break = y1 + b2*(x2 - x1)"),
    ],
}
# fmt: on
