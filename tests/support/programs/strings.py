"""Cases for strings. `!` marks a refusal, and `code` turns a string into a number to compare."""

PRELUDE = """
import string
from collections import Counter, defaultdict

RANKS, SUITS = "2 3 10 J A".split(), "SH"
DECK = [rank + suit for rank in RANKS for suit in SUITS]
PAIRS = {"A": "T", "C": "G", "G": "C", "T": "A"}

def code(text):
    total = len(text)
    for letter in text:
        total = (total * 31 + ord(letter)) % 1000003
    return total

def pick(rng, options):
    return options[rng.integers(len(options))]

def strand(rng, n):
    return "".join(pick(rng, "ACGT") for _ in range(n))

class Side(enum.Enum):
    LEFT = "l"
    RIGHT = "r"

class Mood(str, enum.Enum):
    UP = "up"
    DOWN = "down"

class Agent:
    def __init__(self, number):
        self.name, self.history, self.shown = f"agent {number}", "", 0

    def __str__(self):
        self.shown += 1
        return self.name.upper()

def paths(rng, prefix, depth):
    if depth == 0:
        return prefix.count("LR")
    return paths(rng, prefix + "L", depth - 1) + paths(rng, prefix + pick(rng, "LR"), depth - 1)
"""

WORDS = """
card = pick(rng, DECK)
    ;; card[-1] == "S", code(card[:-1]), len(card), "1" in card, code(card[i - 1])
card = pick(rng, RANKS) + pick(rng, SUITS)
    ;; DECK.index(card), card.startswith(("J", "A")), card < "3S"
rank = pick(rng, RANKS) ;; int(rank) if rank.isdigit() else ord(rank.lower()), code(rank * 2)
rank = pick(rng, RANKS) ;; try: value = float(rank) ;; except ValueError: value = -1.0 ;; value
int(pick(rng, RANKS))
pick(rng, DECK)[2] == "S"
a, c = pick(rng, RANKS), pick(rng, SUITS)
    ;; code(f"{a:>3}|{c}{u < 0.5}"), code("%s of %-2s" % (a, c))
a = pick(rng, RANKS)
    ;; code("{0}{x}{0:.1}".format(a, x=2.5)), code("-".join([a, "b", a])), a in "10J"
words = pick(rng, ["a b", "c", "d e f"]).split() ;; len(words), code(words[-1])
rank, suit = pick(rng, ["2S", "AH"]) ;; code(rank), code(suit)
left, _, right = pick(rng, ["a-b", "cc-d"]).partition("-") ;; code(left), code(right)
code(string.ascii_lowercase[i]), code(chr(64 + i)), "xyz".index("xyz"[i]), code("abcdef"[i : i + 2])
hand = sorted(pick(rng, DECK) for _ in range(5))
    ;; [DECK.index(card) for card in hand], code(max(hand))
letters = list("abc") ;; rng.shuffle(letters) ;; code("".join(letters))
side = Side.LEFT if u < 0.5 else Side.RIGHT ;; code(side.value + side.name), code(f"{Side.LEFT}")
mood = Mood.UP if u < 0.5 else Mood.DOWN ;; code(mood.upper()), code(mood + "!"), len(mood)
! mood = Mood.UP if u < 0.5 else Mood.DOWN ;; code(f"{mood}")
! code(f"{Mood.UP}")
! side = Side.LEFT if u < 0.5 else Side.RIGHT ;; len(side)
! rng.choice([Mood.UP, Mood.DOWN]) == Mood.UP
! code(repr(rng.choice(["a", "b"])))
"""

UNREAD = """
log = [] ;; for n in range(40 * i): log.append(f"{n:03d}: {rng.random():.2f} {x!r}".ljust(30))
    ;; len(log), u
a = "%5.2f of %d" % (rng.random(), i) + str(x) + "{} {y}".format(k, y=rng.random()) ;; print(a)
    ;; rng.random()
agents = [Agent(n) for n in range(3 * i)] ;; line = ", ".join(str(a) for a in agents)
    ;; agents[0].shown
label = None if u < 0.5 else u ;; text = f"{label:.1f}" ;; 1
note = "none" ;; for v in x: note = note + f" {v}" if v > 0 else note ;; {"note": note, "u": u}["u"]
! len(f"{u:.2f}")
! text = f"{u:d}" ;; 1
! str(x) == "[]"
"""

LABELS = """
a, c = rng.choice(["X", "Z"], size=5), rng.choice(["X", "Z"], 5, p=[u, 1 - u])
    ;; a == c, len(a[a != c]), "X" in a
s = np.full(5, "S") ;; s[i] = "I" ;; s[:2][0] = "Rec" ;; s[s == "S"] = "V"
    ;; [code(v) for v in s], np.isin(s, ["R", "I"])
s = np.where(x > 0, "up", "d") ;; t = s.copy() ;; rng.shuffle(t)
    ;; code("".join(t.tolist())), np.array_equal(s, t)
deck = [c for c in DECK if rng.random() < 0.9]
    ;; code(rng.choice(deck)), code("".join(rng.permutation(deck)))
grid = rng.choice(["a", "bb"], (2, 3)) ;; code(grid[1, i]), (grid[0] == "a").sum()
! np.full(3, "a") == 1
! bool(np.array(["a", "b"]))
! np.array(["a", "b"]).sum()
"""

BUILT = """
s = "" ;; while s[-3:] != "HTH": s += "H" if rng.random() < 0.5 else "T"
    ;; code(s), s.count("HH"), "TTT" in s
s = "" ;; while not s.endswith(("HH", "TTT")): s += pick(rng, "HT")
    ;; s.find("TH"), s.rfind("T"), bool(s)
a, c = strand(rng, 9), strand(rng, 9)
    ;; sum(p != q for p, q in zip(a, c)), a < c, a[:1] == c[:1], a >= "C"
s = strand(rng, 7)
    ;; for _ in range(5): n = rng.integers(7); s = s[:n] + pick(rng, "ACGT") + s[n + 1 :] ;; code(s)
s = strand(rng, 6) ;; a = s + "x" ;; c = s + "y" ;; d = a + a ;; code(s), code(a), code(c), code(d)
s = strand(rng, 8)
    ;; t = s[::-1]
    ;; code("".join(PAIRS[c] for c in reversed(s))), code(t.translate(str.maketrans("AC", "ca")))
s = strand(rng, 12)
    ;; code(s.replace("A", "xy").lower().strip("c")), [len(p) for p in s.split("G")], s.index("AC")
s = strand(rng, 20) ;; n = Counter(s[j : j + 2] for j in range(19))
    ;; n["AC"], n[pick(rng, ["GG", "T"])], len(n)
d = {f"agent_{n}": n * u for n in range(6 * i)} ;; d["agent_3"], d[f"agent_{i}"], "agent_11" in d
n = int(rng.integers(-500, 500))
    ;; code(str(n)), code(f"{n:05d}|{n:4}"), code("%d" % n), int(str(abs(n))[::-1])
a = Agent(i) ;; for _ in range(9): a.history += pick(rng, "CD")
    ;; code(a.history), code(str(a)), a.name == "agent 1"
paths(rng, "", 3 + i)
best = None ;; for _ in range(i): s = strand(rng, 5); best = s if best is None or s < best else best
    ;; code(best), best == "ACGTA"
pool = [strand(rng, 5) for _ in range(6)]
    ;; [code(s) for s in pool], code(pick(rng, pool[0]))
bits = "".join(str(v % 2) for v in k) ;; int(bits, 2), code(bits * i), code(bits.zfill(6))
pool = [strand(rng, 40) for _ in range(20)]
    ;; for n in range(20000): pool[n % 20] = pool[(n + 7) % 20][1:] + pool[n % 3][n % 40]
    ;; code("".join(pool))
code(format(i, "04b")), code(bin(i - 2)), sum(p == q for p, q in zip(strand(rng, 5), "ACGTA"))
! strand(rng, 9).title() == "Acgt"
"""
