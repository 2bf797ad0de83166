import heapq


class Customer:
    def __init__(self, arrival, duration, patience):
        self.arrival = arrival
        self.duration = duration
        self.patience = patience

    def wait(self, now):
        return now - self.arrival


def call_centre(
    rng, agents: int, rate: float = 2.0, talk: float = 4.0, patience: float = 3.0, day: float = 480
):
    """A day's calls, in minutes. Callers hang up if they wait too long"""
    events = []
    heapq.heappush(events, (rng.exponential(1 / rate), "arrival", 0))
    waiting = {}
    free, calls, abandoned, waited = agents, 0, 0, 0.0
    while events:
        now, kind, number = heapq.heappop(events)
        if kind == "arrival" and now < day:
            calls += 1
            customer = Customer(now, rng.exponential(talk), rng.exponential(patience))
            waiting[number] = customer
            if free == 0:
                heapq.heappush(events, (now + customer.patience, "abandon", number))
            heapq.heappush(events, (now + rng.exponential(1 / rate), "arrival", number + 1))
        elif kind == "departure":
            free += 1
        elif kind == "abandon" and number in waiting:
            abandoned += 1
            waited += waiting.pop(number).wait(now)
        if free > 0 and waiting:
            first = next(iter(waiting))
            customer = waiting.pop(first)
            free -= 1
            waited += customer.wait(now)
            heapq.heappush(events, (now + customer.duration, "departure", first))
    return {"calls": calls, "abandoned": abandoned, "waited": waited}
