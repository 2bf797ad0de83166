import random
import statistics

import simpy


def customer(env, tellers, waits):
    arrived = env.now
    with tellers.request() as turn:
        yield turn
        waits.append(env.now - arrived)
        yield env.timeout(random.expovariate(1.0))


def door(env, tellers, waits, rate, customers):
    for _ in range(customers):
        yield env.timeout(random.expovariate(rate))
        env.process(customer(env, tellers, waits))


def bank(rate: float, tellers: int = 2, customers: int = 50):
    """The waits of a bank's first customers. A service takes one unit of time on average"""
    env, waits = simpy.Environment(), []
    env.process(door(env, simpy.Resource(env, tellers), waits, rate, customers))
    env.run()
    return {"wait": statistics.fmean(waits), "longest": max(waits)}
