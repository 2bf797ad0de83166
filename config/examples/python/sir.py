def sir(rng, r0: float, population: int = 100, initial: int = 1):
    """An epidemic, event by event, by Gillespie's method; the mean time to recover is 1"""
    susceptible, infected = population - initial, initial
    time, peak = 0.0, infected
    while infected > 0:
        infection = r0 * susceptible * infected / population
        total = infection + infected
        time += rng.exponential(1 / total)
        if rng.random() * total < infection:
            susceptible -= 1
            infected += 1
            peak = max(peak, infected)
        else:
            infected -= 1
    size = population - susceptible
    return {"size": size, "major": size > population / 5, "peak": peak, "duration": time}
