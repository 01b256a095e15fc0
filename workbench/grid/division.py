"""Exact quotients and square roots of numbers that are not negative, on all lanes at once.

Processors divide integers one lane at a time, but floating-point numbers a vector at a time. Within the limits below,
that is exact, for the reasons given at each use.
"""

from workbench.grid.instructions import Instructions, Value

SINGLE_LIMIT, DOUBLE_LIMIT = 1 << 23, 1 << 51
SHORT_QUOTIENT, LONG_QUOTIENT = 3, 40  # bits up to which long division beats floating point, and a lane at a time
_SHIFT = 0x433 << 52  # the bits of the double 2^52. From there to 2^53, the doubles are just the integers.


def divide(f: Instructions, n: Value, d: Value, largest: int, steps: int) -> tuple[Value, Value]:
    """Quotient and remainder, where n and d are at most `largest`, and the quotient has at most `steps` bits."""
    if f.lanes == 1 or (largest >= DOUBLE_LIMIT and steps > LONG_QUOTIENT):
        q = lane_quotient(f, n, d)
    elif largest >= DOUBLE_LIMIT or steps <= SHORT_QUOTIENT:
        return _long_division(f, n, d, steps)
    elif largest >= 1 << 31:
        return _divide_doubles(f, n, d)
    else:
        # n/d is an integer, or else a factor 1 - 1/(n + d) or more below the next one: too far to be rounded up to it.
        x, y = (_as_real(f, z, largest) for z in (n, d))
        q = f.resize(_truncated(f, f.binary("fdiv", x, y)), n.bits)
    return q, f.binary("sub", n, f.binary("mul", q, d))


def square_root(f: Instructions, n: Value, largest: int) -> Value:
    """Rounded down. Within each limit, the root of k^2 - 1 is further from k than rounding reaches."""
    x = _as_real(f, n, largest) if largest < 1 << 31 else _as_double(f, n)
    return f.resize(_truncated(f, f.intrinsic("sqrt", x.type, x)), n.bits)


def _as_real(f: Instructions, n: Value, largest: int) -> Value:
    """For a number below 2^31."""
    real = f.vector(32).replace("i32", "float" if largest < SINGLE_LIMIT else "double")
    return f.emit(real, f"sitofp {f.resize(n, 32)} to {real}")


def _truncated(f: Instructions, x: Value) -> Value:
    whole = f.emit(f.vector(32), f"fptosi {x} to {f.vector(32)}")
    return f.emit(whole.type, f"freeze {whole}")  # an idle lane may be out of range


def _shift(f: Instructions) -> Value:
    return _double_with_bits(f, f.constant(_SHIFT, 64))


def _double_with_bits(f: Instructions, n: Value) -> Value:
    double = n.type.replace("i64", "double")
    return f.emit(double, f"bitcast {n} to {double}")


def _as_double(f: Instructions, n: Value) -> Value:
    """AVX2 has no instruction for this."""
    return f.binary("fsub", _double_with_bits(f, f.binary("or", n, _SHIFT)), _shift(f))


def _as_integer(f: Instructions, x: Value) -> Value:
    shifted = f.emit(f.vector(64), f"bitcast {f.binary('fadd', x, _shift(f))} to {f.vector(64)}")
    return f.binary("sub", shifted, _SHIFT)


def _divide_doubles(f: Instructions, n: Value, d: Value) -> tuple[Value, Value]:
    """The integer q nearest to n/d is the quotient or one more. q d is at most n + d, so n - q d is exact."""
    x, y = _as_double(f, n), _as_double(f, d)
    q = f.binary("fsub", f.binary("fadd", f.binary("fdiv", x, y), _shift(f)), _shift(f))
    r = f.binary("fsub", x, f.binary("fmul", q, y))
    over = f.emit(f.vector(1), f"fcmp olt {r}, zeroinitializer")
    rest = _as_integer(f, f.select(over, f.binary("fadd", r, y), r))
    return f.binary("add", _as_integer(f, q), f.resize(over, 64)), rest


def _long_division(f: Instructions, n: Value, d: Value, steps: int) -> tuple[Value, Value]:
    q, r = f.constant(0, n.bits), n
    for step in reversed(range(steps)):
        fits = f.compare("uge", f.binary("lshr", r, step), d)
        q = f.select(fits, f.binary("or", q, 1 << step), q)
        r = f.select(fits, f.binary("sub", r, f.binary("shl", d, step)), r)
    return q, r


def lane_quotient(f: Instructions, n: Value, d: Value) -> Value:
    d = f.intrinsic("umax", d.type, d, f.like(d, 1))
    if n.bits != 128:
        return f.binary("udiv", n, d)
    # At 128 bits LLVM would call a C runtime that may be absent; above that it writes the loop itf.
    return f.resize(f.binary("udiv", *(f.resize(x, 129, "zext") for x in (n, d))), 128)


def high_product(f: Instructions, x: Value, y: Value) -> Value:
    bits = x.bits
    if bits != 64 or f.lanes == 1:
        product = f.binary("mul", *(f.resize(z, 2 * bits, "zext") for z in (x, y)))
        return f.resize(f.binary("lshr", product, bits), bits)
    half = (1 << 32) - 1  # vector units have no 128-bit product, so build it from four halves
    (a, b), (c, d) = ((f.binary("lshr", z, 32), f.binary("and", z, half)) for z in (x, y))
    t = f.binary("add", f.binary("mul", a, d), f.binary("lshr", f.binary("mul", b, d), 32))
    u = f.binary("add", f.binary("mul", b, c), f.binary("and", t, half))
    carries = f.binary("add", f.binary("lshr", t, 32), f.binary("lshr", u, 32))
    return f.binary("add", f.binary("mul", a, c), carries)
