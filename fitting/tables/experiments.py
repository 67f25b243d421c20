"""Imitations of real experiments, which one formula and one kind of noise cannot describe. Each has a fixed seed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def pendulum() -> pd.DataFrame:
    """g is 9.81 m/s². The seventh period was mistimed."""
    random, length = np.random.RandomState(5), np.linspace(0.2, 1.3, 12)
    length_error, period_error = np.full(12, 0.003), np.linspace(0.008, 0.014, 12).round(3)
    period = 2 * np.pi * np.sqrt(length / 9.81) + period_error * random.randn(12)
    period[6] += 0.09
    measured = (length + length_error * random.randn(12)).round(3)
    return _table({"L (m)": measured, "ΔL (m)": length_error, "T (s)": period.round(3), "ΔT (s)": period_error})


def spectra() -> pd.DataFrame:
    """Three Gaussian bands on a slope, at twelve temperatures. The middle band grows."""
    random, shift = np.random.RandomState(6), np.arange(900.0, 1200.0)
    columns = {"Raman shift (1/cm)": shift}
    for k in range(12):
        bands = ((900, 1000, 24), (400 + 40 * k, 1030, 24), (300, 1110, 36))
        signal = sum(height * np.exp2(-4 * ((shift - centre) / fwhm) ** 2) for height, centre, fwhm in bands)
        columns[f"{20 + 5 * k} °C"] = (signal + 500 - 0.6 * (shift - 900) + 10 * random.randn(len(shift))).round(1)
    return _table(columns)


def two_inhibitors() -> pd.DataFrame:
    doses = np.tile(np.repeat([0, 1, 3, 10, 30, 100, 300, 1000, 3000], 3), 2).astype(float)
    potency = np.repeat([20, 90], len(doses) // 2)
    activity = 5 + 95 / (1 + (doses / potency) ** 1.1) + 4 * np.random.RandomState(2).randn(len(doses))
    return _table({"Compound": np.where(potency == 20, "A", "B"), "Dose (nM)": doses, "Activity (%)": activity})


def standards() -> pd.DataFrame:
    """A straight line, with a scatter of 3% of the signal."""
    concentration = np.repeat([1.0, 2, 5, 10, 20, 50, 100, 200, 500, 1000], 3)
    area = (4 + 52 * concentration) * (1 + 0.03 * np.random.RandomState(7).randn(len(concentration)))
    return _table({"Concentration (ng/mL)": concentration, "Peak area": area.round(1)})


def step_test() -> pd.DataFrame:
    """A reading every 0.2 s. A heater comes on after 20 minutes, and the time constant is 25 minutes."""
    from scipy.signal import lfilter

    random, ticks = np.random.RandomState(8), np.arange(50_000)
    drift = lfilter([0.05], [1, -0.9], random.randn(len(ticks)))
    temperature = 20 - 15 * np.expm1(-(ticks / 300 - 20).clip(0) / 25) + drift
    temperature[random.choice(ticks, 40, replace=False)] = np.nan
    times = np.datetime64("2026-03-02T09:00", "ns") + ticks * np.timedelta64(200, "ms")
    return _table({"Time": times, "Temperature (°C)": temperature.round(3)})


def reactor_runs() -> pd.DataFrame:
    random = np.random.RandomState(4)
    temperature, pressure, catalyst = random.uniform([60, 1, 0.5], [120, 5, 3], (60, 3)).round(1).T
    made = 12 + 0.35 * temperature + 2.5 * pressure + 6 * catalyst + 1.5 * random.randn(60)
    return _table(
        {"Temperature (°C)": temperature, "Pressure (bar)": pressure, "Catalyst (g)": catalyst, "Yield (%)": made}
    )


def _table(columns: dict[str, Any]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns)
