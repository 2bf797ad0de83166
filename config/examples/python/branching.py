def family(rng, children, generations):
    """The size of one person's family tree, and how many are in its last generation."""
    if generations == 0:
        return 1, 1
    size, last = 1, 0
    for _ in range(rng.poisson(children)):
        descendants, living = family(rng, children, generations - 1)
        size += descendants
        last += living
    return size, last


def branching(rng, children: float, generations: int = 12):
    """A Galton-Watson process, in which each has a Poisson number of children"""
    size, last = family(rng, children, generations)
    return {"size": size, "last": last, "extinct": last == 0}
