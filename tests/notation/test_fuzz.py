"""No string gives a traceback. For a longer run: python tests/notation/test_fuzz.py COUNT"""

import random
import sys

from workbench.notation import NotationError, Scope, to_latex, to_text

SCOPE = Scope("n k", "x y λ").define("f(x) = x + y for x > 0").define("d = n - k").opaque("μ", arguments="n, k")
SEEDS = [
    "if ( x < y <= 2 , f ( x ) ^ 2 , - | d | ) >= 0.5 x",
    "sum ( y , 1 , n , f ( y ) [ y := k ] % 3 ) = μ ( 1 , n ) / √ 2",
    "not even ( n ) or defined ( 1 / x ) implies true iff ⌊ λ ⌋ ² != max ( 1 , x ^ { - n } )",
    "g ( t , y ) = t f ( y ) for t > 0 , y > d",
    "( x + 1 ) ( y - 2 )",
]
STRAYS = "0 9 1e5 _ _{ ₀ ' ⁻ ⁽ ⁿ . ** ⌈ ⌉ and mod lambda z \\ \0 \ud800 ½ ٣"
PIECES = [*" ".join([*SEEDS, STRAYS]).split(), "\n"]


def fuzz(count, seed=0):
    """How many of `count` mutated formulas were accepted. Each of those prints and reads back."""
    rng, accepted = random.Random(seed), 0
    for _ in range(count):
        pieces = rng.choice(SEEDS).split()
        for _ in range(rng.choice([1, 1, 2, 3, 10])):
            at = rng.randrange(len(pieces) + 1)
            piece = rng.choice(PIECES) if rng.random() < 0.9 else chr(rng.randrange(rng.choice([0x3000, 0x20000])))
            pieces[at : at + rng.choice([0, 1, 1, 2])] = [piece] * rng.choice([0, 1, 1])
        source = rng.choice([" ", " ", ""]).join(pieces)
        try:
            if source.startswith("g"):
                SCOPE.define(source)
            else:
                scope = SCOPE if rng.random() < 0.8 else Scope(implicit=True)
                term = scope.parse(source)
                assert scope.parse(to_text(term)) is term, source
                assert to_latex(term).count("{") == to_latex(term).count("}"), source
            accepted += 1
        except NotationError as error:
            assert str(error).endswith("^"), source
    return accepted


def test_no_string_gives_a_traceback():
    assert 200 < fuzz(5000) < 4800


if __name__ == "__main__":
    print(fuzz(int(sys.argv[1]), seed=1), "accepted")
