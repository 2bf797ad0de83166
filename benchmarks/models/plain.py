"""The workloads as a user of NumPy would write them."""

from math import cos, exp, pi, sqrt

import numpy as np

import settled

DEPTH, ALBEDO, G = 20.0, 0.99, 0.75  # constants, as they are in the peers


@settled.model(precision="float32")
def circle(rng, radius=1.0):
    x, y = rng.random(), rng.random()
    return {"hit": x * x + y * y <= radius * radius}


@settled.model(precision="float32")
def asian(rng, spot=100.0, strike=100.0, rate=0.05, volatility=0.2, maturity=1.0, steps=64):
    dt = maturity / steps
    price, total = spot, 0.0
    for _ in range(steps):
        price *= exp((rate - volatility**2 / 2) * dt + volatility * sqrt(dt) * rng.normal())
        total += price
    return {"price": exp(-rate * maturity) * max(total / steps - strike, 0.0)}


@settled.model(precision="float32")
def photon(rng):
    z, cosine = 0.0, 1.0
    while True:
        z += rng.exponential() * cosine
        if z < 0 or z > DEPTH or rng.random() > ALBEDO:
            return {"reflectance": z < 0}
        t = (1 - G * G) / (1 - G + 2 * G * rng.random())
        turn = (1 + G * G - t * t) / (2 * G)
        sines = sqrt(abs((1 - turn * turn) * (1 - cosine * cosine)))
        cosine = cosine * turn + sines * cos(pi * rng.random())


@settled.model(precision="float32")
def ruin(rng):
    purse, rounds = 10, 0
    while purse > 0:
        purse += 1 if rng.random() < 0.45 else -1
        rounds += 1
    return {"rounds": rounds}


@settled.model(
    precision="float32",
    outputs={
        "infected": {"range": [0, 1]},
        "final_size": {"range": [0, 1], "histogram": {"min": 0, "max": 1, "bins": 20}},
    },
    derived={"size_if_major": "major_size / major"},
)
def epidemic(rng, population=100, initial=1, r0=2.0, duration=20.0):
    curve = np.zeros(100)
    susceptible, infected, recorded, time = population - initial, initial, 0, 0.0
    while infected > 0:
        infections_per_recovery = r0 * susceptible / population
        time += rng.exponential() / (infected * (1 + infections_per_recovery))
        while recorded < 100 and (recorded + 1) * duration < 100 * time:
            curve[recorded] = infected / population
            recorded += 1
        if rng.random() * (1 + infections_per_recovery) < 1:
            infected -= 1
        else:
            susceptible -= 1
            infected += 1
    size = (population - susceptible) / population
    major = size > 0.2
    return {"infected": curve, "final_size": size, "major": major, "major_size": size * major}
