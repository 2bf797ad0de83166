"""Programs that once went wrong. They share a model, and so one compilation."""

import math

import numpy as np
import pytest

from support.python_models import replayer_of

CASES = []
DRAWS = 6


def case(function):
    CASES.append(function)
    return function


@case
def a_value_kept_from_the_last_round_has_all_its_range(rng):
    last, x = None, 1
    while True:
        if last is not None and rng.random() < 0.1:
            return last * 2
        last, x = x, (x * 4096) % (2**50 - 27)


@case
def a_counter_may_start_just_under_two_to_the_61(rng):
    x = 2**61 - 1
    for _ in range(rng.index % 4):
        x += 1
    return int(x > 2**61) << 40


@case
def a_counter_may_start_just_above_minus_two_to_the_61(rng):
    x = 0 if rng.random() < 0.3 else 1 - 2**61
    while rng.random() < 0.8:
        x -= 1
    return int(x < -(2**61)) << 40


@case
def constants_keep_all_their_digits(rng):
    return 2**2000 % 1000003 + ((1 << 2000) >> 1990)


@case
def the_arm_not_chosen_need_not_fit(rng):
    small = np.uint8(rng.integers(9))
    return int(small if small < 10 else -1)


@case
def an_array_of_a_drawn_range_has_room(rng):
    squares = np.array(range(int(rng.integers(20, 40)))) ** 2
    return squares[-1] + squares.sum()


@case
def an_empty_string_is_false(rng):
    word = "" if rng.random() < 0.5 else "heads"
    return 1 if word else 0


@case
def integers_divide_by_zero_quietly_inside_where(rng):
    counts = rng.integers(2, size=5)
    with np.errstate(divide="ignore"):
        return np.where(counts > 0, 7 // counts, -1).sum()


@case
def tuples_compare_to_a_plain_bool(rng):
    pair = (rng.integers(2), 1)
    return (pair == (1, 1)) + (pair[0] in (0, 1))


@case
def a_comprehension_in_a_target_hides_no_variable(rng):
    i, items = int(rng.integers(9)), np.zeros(3)
    items[[i for i in range(2) if i]] = 1
    return i + items.sum()


@case
def a_helpers_list_may_be_changed_after_its_second_call(rng):
    def made(x):
        return [x, 1]

    first, second = made(2), made(rng.random())
    second.append(3)
    first[0] += 1
    return sum(first) + math.floor(sum(second))


@case
def a_list_may_be_added_to_itself(rng):
    items = [1, rng.random()]
    items += items
    return len(items) + items[3]


@case
def a_path_of_arrays_may_grow(rng):
    position = np.zeros(2)
    path = [position]
    for _ in range(int(rng.integers(1, 5))):
        position = position + rng.normal(size=2)
        path.append(position)
    return path[0][0] + path[-1][1] + position[0]


@case
def a_print_keeps_its_effects(rng):
    items = [1, 2, 3]
    print(items.remove(2))
    return len(items)


@case
def a_list_may_be_read_above_its_first_write(rng):
    events, total = [], 0.0
    for turn in range(6):
        if events and rng.random() < 0.5:
            time, kind = events.pop()
            total += time * kind
        events.append((rng.random(), turn))
    return total


@case
def an_empty_list_may_meet_a_list_of_bools(rng):
    flags = [] if rng.random() < 0.5 else [True]
    return flags[0] if flags else 2


@case
def a_float_may_enter_a_short_list_of_integer_rows(rng):
    rows = [[0] * 3 for _ in range(3)]
    rows[int(rng.integers(3))][1] = rng.random()
    return rows[0][1] + rows[2][1]


def model(rng):
    for place, function in enumerate(CASES):
        if rng.index // DRAWS == place:
            return float(function(rng))
    return 0.0


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_it_agrees_with_cpython(function):
    replayer, first = replayer_of(model), CASES.index(function) * DRAWS
    for index in range(first, first + DRAWS):
        replay = replayer.in_kernel(index)
        assert replay.trace.fault is None
        assert replay.trace.outputs["value"] == function(replay.rng)
