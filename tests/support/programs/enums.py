"""Programs with Enums, and with the constants of classes. See cases.py."""

from support.programs.cases import lines_of

PRELUDE = """
class State(enum.Enum):
    WELL = enum.auto()
    ILL = enum.auto()
    DEAD = 7
    GONE = 7

    def next(self, by=1):
        return State.DEAD if self is State.DEAD else list(State)[min(self.value - 1 + by, 2)]

    @property
    def is_alive(self):
        return self is not State.DEAD

    @classmethod
    def first(cls):
        return cls.WELL

class Side(str, enum.Enum):
    BUY = "buy"
    SELL = "sell"

    def sign(self):
        return 1 if self is Side.BUY else -1

class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2

class Planet(enum.Enum):
    EARTH = (6.0, 2.0)
    MARS = (0.5, 1.0)

    def __init__(self, mass, radius):
        self.mass, self.radius = mass, radius

RATES = {State.WELL: 0.5, State.ILL: 0.25}
SIZES = {3, 1, 2}
QUEUE = collections.deque([4, 5])

class Base:
    START = State.ILL

class Config(Base):
    __SCALE = 3

    @staticmethod
    def scaled(x):
        return x * Config.__SCALE
"""

AGREEING = lines_of("""
    s = State.WELL if u < 0.5 else State.ILL ;; s is State.ILL, s.value, s.name == "ILL"
    s = State(i) ;; s.next().value, s.next(by=2).is_alive, s is State.first(), State(s) is s
    s = State["GONE" if u < 0.5 else "ILL"] ;; s.value, s in State, isinstance(s, State)
    State(i + 1).value
    State["ILL" if u < 0.5 else "SICK"].value
    len(State), sum(s.value for s in State), list(State)[i].value, len(State.__members__)
    states = [State.WELL] * 3 ;; states[i] = State.DEAD ;; [s.value for s in states]
    s = None if u < 0.5 else State(i) ;; s is State.ILL, isinstance(s, State), isinstance(u, State)
    sum(s.value * rate for s, rate in RATES.items())
    s = Side("buy" if u < 0.5 else "sell") ;; s.sign(), s.value == "sell", s.name == "BUY"
    Level.HIGH.value, Level.LOW.name == "LOW", Level(i) == Level.LOW, x[Level.HIGH], sum(Level)
    p = Planet.EARTH if u < 0.5 else Planet.MARS ;; p.mass / p.radius, p.value[1]
    Config.scaled(u), Config.START.value
    i + 1 in SIZES, len(SIZES), QUEUE[i - 1]
""")

REFUSED = lines_of("""
    s = Side.BUY if u < 0.5 else "buy" ;; s is Side.BUY
    sides = [Side.BUY, Side.SELL] ;; sides[i - 1] = "buy" ;; sides[0] is Side.BUY
    level = Level.LOW if u < 0.5 else 1 ;; level is Level.LOW
    1 in State
""")
