"""Families of curves from physics, chemistry, biology and engineering, for testing the start search.

Each line gives a formula and how to draw its true parameters. In those, `~low:high` is a uniform draw, x runs over
[o, o + L], and Y is the scale of y. A parameter may use the ones before it.
"""

# ruff: noqa: E501

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from fitting.arrays import Array
from fitting.formula.parser import parse
from fitting.formula.program import evaluate


@dataclass(frozen=True)
class Family:
    name: str
    formula: str
    truth: str
    axis: str | tuple[float, float] = "zero"
    """"zero", "shifted" (sometimes far from 0), "far", "log" (four decades), "both" (signs), or a fixed range."""
    sizes: tuple[int, ...] = (40, 120, 400)
    noises: tuple[float, ...] = (0.003, 0.01, 0.03)


def _terms(template: str, count: int, joint: str = " + ") -> str:
    return joint.join(template.replace("#", str(k)) for k in range(1, count + 1))


ORIGINS: dict[str, list[float]] = {"zero": [0], "log": [0], "shifted": [0, 3, 100], "far": [10, 30], "both": [-0.5]}
F = Family
# fmt: off
ORDINARY = [
    F("Arrhenius", "A*exp(-Ea/(8.314*x))", "Ea=~3e4:9e4; A=Y*exp(Ea/3000)", (280, 380)),
    F("Eyring", "2.084e10*x*exp(S/8.314 - H/(8.314*x))", "S=~-80:60; H=~4e4:9e4", (280, 340)),
    F("Vogel-Fulcher", "A*exp(B/(x - T0))", "A=Y; B=~300:900; T0=~120:200", (260, 420), noises=(.001, .003)),
    F("Antoine", "10^(A - B/(C + x))", "A=~7:9; B=~1400:1900; C=~200:240", (1, 100), noises=(.0005, .002)),
    F("Planck", "A/(x^5*(exp(0.014388/(x*T)) - 1))", "A=Y*1e-30; T=~3000:7000", (2e-7, 3e-6)),
    F("Diode", "Is*(exp(1.602e-19*x/(n*1.381e-23*300)) - 1)", "Is=10^~-14:-9; n=~1:2", (0.3, 0.7)),
    F("Steinhart-Hart", "1/(A + B*ln(x) + C*ln(x)^3)", "A=~1e-3:1.4e-3; B=~2e-4:2.6e-4; C=~5e-8:2e-7", (500, 50000), noises=(.001,)),
    F("Sellmeier", "sqrt(1 + B*x^2/(x^2 - C))", "B=~0.9:1.6; C=~5e-15:2e-14", (3.5e-7, 1.5e-6)),
    F("Fermi edge", "(a + b*(x - Ef))/(1 + exp((x - Ef)/kT)) + c", "a=Y; b=Y/L*~-1:1; Ef=o+L*~.4:.7; kT=L*~.01:.05; c=Y*~0:.3", "shifted"),
    F("Fano", "a*(q + (x - E)/G)^2/(1 + ((x - E)/G)^2) + c", "a=Y; q=~-3:3; E=o+L*~.3:.7; G=L*~.02:.08; c=Y*~0:2", "shifted"),
    F("Order parameter", "a*max(1 - x/Tc, 0)^beta", "a=Y; Tc=L*~.5:.9; beta=~.3:.6"),
    F("Curie-Weiss", "C/(x - theta) + c", "C=Y*L; theta=o-L*~.02:.5; c=Y*~0:1", "shifted"),
    F("Critical divergence", "a*(Tc - x)^(-g)", "g=~.8:1.5; a=Y*L^g; Tc=o+L*~1.03:1.3", "shifted"),
    F("Langevin", "M*(coth(b*x) - 1/(b*x))", "M=Y; b=~5:30/L"),
    F("Single slit", "I*(sin(b*(x - m))/(b*(x - m)))^2 + c", "I=Y; b=~15:50/L; m=o+L*~.35:.65; c=Y*~0:.2", "shifted", (120, 400)),
    F("Malus", "I*cos((x - x0)*pi/180)^2 + c", "I=Y; x0=~0:180; c=Y*~0:.3", (0, 360)),
    F("Rabi", "a*(1 - exp(-x/T)*cos(W*x))/2 + c", "a=Y; T=L*~.3:1.5; W=~20:70/L; c=Y*~0:.3", sizes=(120, 400)),
    F("Ramsey", "a*exp(-(x/T)^2)*sin(2*pi*f*x + p) + c", "a=Y; T=L*~.3:.8; f=~4:14/L; p=~-3:3; c=Y*~0:2", sizes=(120, 400)),
    F("Morse", "D*(1 - exp(-a*(x - r)))^2 + c", "D=Y; a=~4:8/L; r=L*~.12:.2; c=-Y"),
    F("Lennard-Jones", "4*eps*((s/x)^12 - (s/x)^6)", "eps=Y; s=~3.2e-10:3.6e-10", (3.1e-10, 9e-10)),
    F("Birch-Murnaghan", "1.5*K*((V/x)^(7/3) - (V/x)^(5/3))*(1 + 0.75*(Kp - 4)*((V/x)^(2/3) - 1))", "K=Y; V=~160:170; Kp=~3:6", (120, 160)),
    F("Beam waist", "w*sqrt(1 + ((x - z)/zr)^2)", "w=Y; z=o+L*~.3:.7; zr=L*~.05:.3", "shifted"),
    F("Catenary", "a*cosh((x - m)/a) + c", "a=L*~.2:.8; m=o+L*~.3:.7; c=L*~-1:1", "shifted"),
    F("Maxwell speeds", "a*x^2*exp(-x^2/(2*s^2))", "a=Y/L^2; s=L*~.1:.3"),
    F("Log-normal", "a/x*exp(-(ln(x) - mu)^2/(2*s^2))", "a=Y*L; mu=ln(L*~.1:.4); s=~.2:.7"),
    F("Gamma variate", "a*x^k*exp(-x/t)", "k=~1:5; a=Y/L^k; t=L*~.04:.12"),
    F("Weibull density", "a*(x/l)^(k - 1)*exp(-(x/l)^k)", "a=Y; l=L*~.2:.6; k=~1.5:6"),
    F("Gumbel", "a*exp(-(x - m)/b - exp(-(x - m)/b))", "a=Y; m=o+L*~.2:.6; b=L*~.03:.12", "shifted"),
    F("Pearson VII", "a/(1 + ((x - m)/w)^2)^n + c", "a=Y; m=o+L*~.3:.7; w=L*~.03:.1; n=~.8:3; c=Y*~0:1", "shifted"),
    F("Voigt", "a*voigt(x - m, s, g) + c", "a=Y*L; m=o+L*~.3:.7; s=L*~.02:.05; g=L*~.01:.05; c=Y*~0:1", "shifted"),
    F("Soliton", "a/cosh(k*(x - m))^2", "a=Y; k=~8:40/L; m=o+L*~.2:.8", "shifted"),
    F("Tailing peak", "a*exp((s/t)^2/2 - (x - m)/t)*erfc((s/t - (x - m)/s)/sqrt(2))", "a=Y; s=L*~.02:.04; t=L*~.04:.15; m=o+L*~.2:.4", "shifted"),
    F("FCS", "G/((1 + x/td)*sqrt(1 + x/(25*td))) + c", "G=Y; td=L*10^~-3:-1.5; c=Y*~0:1", "log"),
    F("Cole-Cole loss", "d*(x*t)^a/(1 + 2*(x*t)^a*cos(a*pi/2) + (x*t)^(2*a))", "d=Y; t=10^~1:3/L; a=~.5:.95", "log"),
    F("Carreau", "ei + (e0 - ei)*(1 + (l*x)^2)^((n - 1)/2)", "e0=Y; ei=Y*~0:.05; l=10^~2:3/L; n=~.2:.6", "log"),
    F("Low-pass in dB", "g - 10*log10(1 + (x/fc)^(2*n))", "g=~-10:40; fc=L*10^~-3:-1; n=~1:4", "log"),
    F("Resonant phase", "atan2(g*x, w^2 - x^2)", "g=L*~.03:.2; w=L*~.3:.7"),
    F("Series RLC", "V/sqrt(1 + Q^2*(x/f0 - f0/x)^2)", "V=Y; Q=~2:15; f0=L*~.2:.7"),
    F("Step response", "K*(1 - exp(-z*w*x)*(cos(w*sqrt(1 - z^2)*x) + z/sqrt(1 - z^2)*sin(w*sqrt(1 - z^2)*x)))", "K=Y; z=~.08:.6; w=~12:40/L"),
    F("Dead time", "c + K*(1 - exp(-max(x - d, 0)/t))", "c=Y*~0:3; K=Y; d=o+L*~.1:.4; t=L*~.05:.25", "shifted"),
    F("Switched decay", "a*step(x - d)*(exp(-(x - d)/t1) - exp(-(x - d)/t2))", "a=Y; d=L*~.1:.3; t1=L*~.15:.4; t2=L*~.02:.06", sizes=(120, 400)),
    F("Broken line", "a + b*x + c*max(x - k, 0)", "a=Y; b=Y/L*~-1:1; c=Y/L*~2:5; k=o+L*~.2:.8", "shifted"),
    F("Plateau", "min(a + b*x, c)", "a=Y*~0:1; b=Y/L; c=a+Y*~.3:.8"),
    F("Voce", "s0 + Q*(1 - exp(-b*x)) + h*x", "s0=Y; Q=Y*~.3:1; b=~8:40/L; h=Y/L*~.1:.6"),
    F("Ramberg-Osgood", "x/E + (x/K)^n", "E=L*~100:400; n=~4:12; K=L*50^(1/n)"),
    F("Magic formula", "D*sin(C*atan(B*x))", "D=Y; C=~1.3:1.9; B=~6:20/L", "both"),
    F("van Genuchten", "r + (s - r)/(1 + (a*x)^n)^(1 - 1/n)", "r=Y*~.05:.2; s=Y; a=10^~1.5:3/L; n=~1.3:3", "log"),
    F("Variogram", "n + s*(1 - exp(-3*(x/r)^2))", "n=Y*~0:.3; s=Y; r=L*~.2:.7"),
    F("Diffusion profile", "c0 + (cs - c0)*erfc(x/(2*sqrt(D*3600)))", "c0=Y*~0:.3; cs=Y; D=(L*~.1:.3)^2/3600"),
    F("Pulse arrival", "M/sqrt(4*pi*D*x)*exp(-(1 - v*x)^2/(4*D*x))", "M=Y; v=~2:5/L; D=v*~.01:.1"),
    F("Avrami", "1 - exp(-k*x^n)", "n=~1.5:4; k=(L*~.25:.6)^(-n)"),
    F("Second order", "1/(1/c0 + k*x)", "c0=Y; k=~3:40/(L*Y)"),
    F("Sips", "q*(K*x)^n/(1 + (K*x)^n)", "q=Y; K=~3:20/L; n=~.6:2"),
    F("Toth", "q*K*x/(1 + (K*x)^t)^(1/t)", "q=Y; K=~10:60/L; t=~.5:1.5"),
    F("BET", "v*c*x/((1 - x)*(1 + (c - 1)*x))", "v=Y; c=~20:200", (0.01, 0.6)),
    F("Substrate inhibition", "V*x/(Km + x + x^2/Ki)", "V=Y; Km=L*~.02:.1; Ki=L*~.2:1"),
    F("Two sites", "B1*x/(K1 + x) + B2*x/(K2 + x)", "B1=Y; K1=L*10^~-3.5:-2.7; B2=Y*~.5:2; K2=L*10^~-1.5:-.7", "log"),
    F("Tight binding", "a*((P + x + K) - sqrt((P + x + K)^2 - 4*P*x))/(2*P)", "a=Y; P=L*~.15:.4; K=L*~.01:.1"),
    F("Titration", "(lo + hi*10^(n*(x - pK)))/(1 + 10^(n*(x - pK)))", "lo=Y*~0:.4; hi=Y; n=~.7:1.5; pK=~5:9", (2, 12)),
    F("pH optimum", "V/(1 + 10^(p1 - x) + 10^(x - p2))", "V=Y; p1=~4:6; p2=~7.5:10", (2, 12)),
    F("Melting", "(n + u*exp(-H/8.314*(1/x - 1/Tm)))/(1 + exp(-H/8.314*(1/x - 1/Tm)))", "n=Y; u=Y*~2:4; H=~1.5e5:5e5; Tm=~315:345", (290, 370)),
    F("Chevron", "ln(kf*exp(-mf*x) + ku*exp(mu*x))", "kf=10^~1:4; mf=~1:2; ku=10^~-4:-2; mu=~.5:1.2", (0, 8)),
    F("Log dose", "b + (t - b)/(1 + 10^((p - x)*h))", "b=Y*~0:.2; t=Y; p=~-8:-6; h=~.6:2", (-10, -4)),
    F("Hormesis", "c + (d - c + f*x)/(1 + (x/m)^b)", "c=Y*~0:.1; d=Y; m=L*10^~-2:-1.4; f=Y/m*~.5:2; b=~1.8:3", "log"),
    F("Logistic growth", "K*N/(N + (K - N)*exp(-r*x))", "K=Y; N=Y*10^~-3:-1; r=~8:20/L"),
    F("Zwietering", "A*exp(-exp(mu*2.71828/A*(lag - x) + 1))", "A=Y; mu=Y/L*~2:6; lag=L*~.1:.4"),
    F("Richards", "K/(1 + v*exp(-r*(x - m)))^(1/v)", "K=Y; v=~.3:3; r=~10:25/L; m=o+L*~.35:.6", "shifted"),
    F("von Bertalanffy", "W*(1 - exp(-k*(x - t0)))^3", "W=Y; k=~2:8/L; t0=-L*~0:.1"),
    F("Beverton-Holt", "x/(a + b*x)", "a=L/Y*~.05:.4; b=1/Y"),
    F("Photoinhibition", "P*(1 - exp(-a*x/P))*exp(-b*x/P)", "P=Y; a=Y/L*~8:25; b=Y/L*~.3:1.5"),
    F("Cell survival", "exp(-a*x - b*x^2)", "a=~.5:2/L; b=~1:4/L^2"),
    F("Inversion recovery", "abs(M*(1 - 2*f*exp(-x/T1)))", "M=Y; f=~.85:1; T1=L*~.1:.35"),
    F("Bass", "m*(1 - exp(-(p + q)*x))/(1 + q/p*exp(-(p + q)*x))", "m=Y; p=~.1:.6/L; q=~6:14/L"),
    F("Omori", "K/(c + x)^p", "p=~.8:1.4; c=L*10^~-3:-2; K=Y*L^p", "log"),
    F("Arps", "q/(1 + b*D*x)^(1/b)", "q=Y; b=~.3:1.2; D=~4:20/L"),
    F("Tuning curve", "a*exp(k*cos(x - m)) + c", "a=Y; k=~1:5; m=~0:6; c=Y*~0:3", (0, 6.28)),
    F("Season", "a + b*x + c*sin(2*pi*(x - x0)/P)", "a=Y; b=Y/L*~-3:3; c=Y; x0=L*~0:.1; P=L/~3:12"),
    F("Log-quadratic", "exp(a + b*x + c*x^2)", "a=ln(Y); b=~4:10/L; c=-~6:12/L^2"),
]

HARD = [
    F("Five Lorentzians", _terms("a#/(1 + ((x - m#)/w#)^2)", 5) + " + b*x + c", _terms("a#=Y*~.15:1; m#=o+L*(#+~-.3:.3)/6; w#=L*~.005:.03", 5, "; ") + "; b=Y/L*~-1:1; c=Y", "shifted", (800,), (.003, .01)),
    F("Eight Gaussians", _terms("a#*exp(-(x - m#)^2/(2*s#^2))", 8), _terms("a#=Y*~.1:1; m#=L*(#+~-.25:.25)/9; s#=L*~.008:.025", 8, "; "), sizes=(1000,), noises=(.003, .01)),
    F("Four dips under one factor", "I*(1 - " + _terms("d#*g#^2/((x - m#)^2 + g#^2)", 4, " - ") + ")", "I=Y; " + _terms("d#=~.03:.2; g#=L*~.005:.02; m#=o+L*(#+~-.3:.3)/5", 4, "; "), "shifted", (600,), (.01, .03)),
    F("Absorption lines", "I*exp(-(" + _terms("t#*exp(-((x - m#)/w#)^2)", 3) + "))", "I=Y; " + _terms("t#=~.3:3; m#=o+L*(#+~-.3:.3)/4; w#=L*~.01:.05", 3, "; "), "shifted", (500,), (.01,)),
    F("Staircase", _terms("a#/(1 + exp(-(x - m#)/w#))", 4) + " + c", _terms("a#=Y*~.3:1; m#=o+L*(#+~-.25:.25)/5; w#=L*~.004:.02", 4, "; ") + "; c=Y", "shifted", (500,), (.003, .01)),
    F("Three modes", _terms("a#*exp(-x/t#)*sin(w#*x + p#)", 3), _terms("a#=Y*~.2:1; t#=L*~.15:1; w#=(#+~-.3:.3)*70/L; p#=~-3:3", 3, "; "), sizes=(800,), noises=(.003, .01)),
    F("Five tones", _terms("a#*cos(2*pi*f#*x + p#)", 5) + " + c", _terms("a#=Y*10^~-1.3:0; f#=(#+~-.4:.4)*14/L; p#=~-3:3", 5, "; ") + "; c=Y", sizes=(800,), noises=(.003, .01)),
    F("Close tones", "a*sin(w1*x + p1) + b*sin(w2*x + p2)", "a=Y; w1=~80:150/L; p1=~-3:3; b=Y*~.4:1; w2=w1+~3:8/L; p2=~-3:3", sizes=(400,)),
    F("Beats", "a*sin(w1*x + p1)*cos(w2*x + p2)", "a=Y; w1=~100:200/L; p1=~-3:3; w2=~8:25/L; p2=~-3:3", sizes=(500,)),
    F("Modulated carrier", "a*(1 + m*sin(w2*x + p2))*sin(w1*x + p1)", "a=Y; m=~.3:.8; w2=~12:40/L; p2=~-3:3; w1=~150:300/L; p1=~-3:3", sizes=(800,)),
    F("Chirp", "a*sin(w*x + k*x^2 + p)", "a=Y; w=~20:80/L; k=~20:100/L^2; p=~-3:3", sizes=(500,)),
    F("Wave packet", "a*exp(-((x - m)/s)^2)*cos(w*(x - m) + p)", "a=Y; m=o+L*~.25:.75; s=L*~.04:.12; w=~120:400/L; p=~-3:3", "shifted", (800,)),
    F("Double slit", "I*cos(d*(x - m))^2*(sin(b*(x - m))/(b*(x - m)))^2", "I=Y; d=~50:110/L; m=L*~.4:.6; b=~10:20/L", sizes=(600,)),
    F("Etalon", "I/(1 + F*sin(k*x + p)^2)", "I=Y; F=~5:80; k=~10:40/L; p=~0:3", sizes=(600,)),
    F("Sphere scattering", "ln(a*((sin(x*R) - x*R*cos(x*R))/(x*R)^3)^2 + b)", "a=Y; R=~12:30/L; b=Y*1e-6", sizes=(300,), noises=(.003, .01)),
    F("Sparse survey", "a*sin(2*pi*x/P + p) + c", "a=Y; P=L/~3:25; p=~-3:3; c=Y*~0:5", "far", (60,), (.03, .1)),
    F("Wave on timestamps", "a*sin(w*x + p) + b*x + c", "a=Y; w=~.01:.1; p=~-3:3; b=Y*~-1e-3:1e-3; c=-b*1.7e9", (1.7e9, 1.7e9 + 3600), (600,)),
    F("Logistic by year", "K/(1 + b*exp(-r*x))", "K=Y; r=~.08:.2; b=exp(r*~1975:2000)", (1950, 2025)),
    F("Three decays", _terms("a#*exp(-x/t#)", 3) + " + c", _terms("a#=Y*~.4:1; t#=L*10^(#-4+~-.15:.15)", 3, "; ") + "; c=Y*~0:1", "log", (200,), (.001, .003)),
    F("Four decays", _terms("a#*exp(-k#*x)", 4), _terms("a#=Y*~.4:1; k#=10^(#*.85-.3+~-.1:.1)/L", 4, "; "), "log", (300,), (.0003, .001)),
    F("Biphasic dose", "b + a1/(1 + (e1/x)^h1) + a2/(1 + (e2/x)^h2)", "b=Y*~0:.2; a1=Y; e1=L*10^~-3.3:-2.7; h1=~1:2.5; a2=Y*~-1:1.5; e2=L*10^~-1.3:-.7; h2=~1:2.5", "log", (24, 60), (.003, .01)),
    F("Rational", "(a + b*x + c*x^2)/(1 + d*x + f*x^2 + g*x^3)", "a=Y; b=Y/L*~-9:9; c=Y/L^2*~10:40; d=-~2:5/L; f=~8:14/L^2; g=~1:9/L^3", noises=(.001, .003)),
    F("Transit", "c - d*(tanh((x - t1)/w) - tanh((x - t2)/w))", "c=Y*100; d=Y; t1=o+L*~.2:.6; w=L*~.003:.01; t2=t1+L*~.04:.2", "far", (2000,), (.1, .3)),
    F("Flare", "c + a*step(x - t0)*exp(-(x - t0)/t)", "c=Y; a=Y; t0=o+L*~.2:.7; t=L*~.02:.1", "shifted", (500,), (.01, .05)),
    F("Bump on a power law", "a*x^(-n) + b*exp(-(x - m)^2/(2*s^2))", "n=~2:4; a=Y*100^n; b=Y*~.02:.05; m=~115:150; s=~1:2.5", (100, 180), (160,), (.002, .004)),
    F("Few points", "a*exp(-k1*x) - b*exp(-k2*x)", "a=Y; k1=~1:3/L; b=Y; k2=~8:16/L", sizes=(7, 9), noises=(.003, .01)),
]
# fmt: on


@dataclass(frozen=True)
class Case:
    family: Family
    x: Array
    y: Array
    truth: dict[str, float]

    def curve(self, params: dict[str, float]) -> Array:
        return evaluate(parse(self.family.formula).tree, {"x": self.x, **params})

    def cost(self, params: dict[str, float]) -> float:
        return float(np.sum((self.curve(params) - self.y) ** 2))

    @np.errstate(all="ignore")
    def least_cost(self) -> float:
        """At the minimum next to the true parameters, as SciPy finds it."""

        def residuals(factors: Array) -> Array:
            params = dict(zip(self.truth, factors * list(self.truth.values())))
            return np.nan_to_num((self.curve(params) - self.y) / np.ptp(self.y), nan=1e3).clip(-1e3, 1e3)

        solved = least_squares(residuals, np.ones(len(self.truth)), x_scale="jac", ftol=1e-12, xtol=1e-12)
        return 2 * solved.cost * np.ptp(self.y) ** 2

    def solved_by(self, params: dict[str, float]) -> bool:
        return self.cost(params) <= self.least_cost() * (1 + 1e-4)


def cases(family: Family, count: int, seed: int) -> Iterator[Case]:
    """Noisy, shuffled samples, evenly spaced or not, in units from 1e-9 to 1e9."""
    rng = np.random.default_rng([seed, zlib.crc32(family.name.encode())])
    for index in range(count):
        span, height = 10 ** rng.uniform(-9, 9, 2)
        if isinstance(family.axis, tuple):
            origin, span = family.axis[0], family.axis[1] - family.axis[0]
        else:
            origin = span * rng.choice(ORIGINS[family.axis])
        size = int(rng.choice(family.sizes))
        unit = np.linspace(0.01, 1, size) if index % 2 else rng.uniform(0.01, 1, size)
        x = rng.permutation(span * 1e4 ** (unit - 1) if family.axis == "log" else origin + span * unit)
        scales, truth = {"o": origin, "L": span, "Y": height}, dict[str, float]()
        for name, rule in (line.split("=") for line in family.truth.split("; ")):
            drawn = re.sub(
                r"~(-?[\d.]+(?:e-?\d+)?):(-?[\d.]+(?:e-?\d+)?)",
                lambda m: f"({rng.uniform(float(m[1]), float(m[2]))})",
                rule,
            )
            truth[name] = float(evaluate(parse(drawn).tree, scales | truth))
        y = evaluate(parse(family.formula).tree, {"x": x, **truth})
        yield Case(family, x, y + np.ptp(y) * rng.choice(family.noises) * rng.standard_normal(size), truth)
