class Person:
    def __init__(self):
        self.state = "susceptible"

    def expose(self, rng, chance):
        if self.state == "susceptible" and rng.random() < chance:
            self.state = "infected"


def outbreak(rng, chance: float, population: int = 200, contacts: int = 4, recovery: float = 0.25):
    """An epidemic, person by person and day by day"""
    people = [Person() for _ in range(population)]
    people[0].state = "infected"
    days = peak = 0
    while True:
        infected = [person for person in people if person.state == "infected"]
        if not infected:
            break
        days += 1
        peak = max(peak, len(infected))
        for person in infected:
            for _ in range(contacts):
                people[rng.integers(0, population)].expose(rng, chance)
            if rng.random() < recovery:
                person.state = "recovered"
    size = len([person for person in people if person.state == "recovered"])
    return {"size": size, "major": size > population / 5, "peak": peak, "days": days}
