"""Greatest common divisors, primality and tables in LLVM's instructions."""

from workbench.grid import division
from workbench.grid.instructions import Instructions, Value
from workbench.grid.program import Node, Unsupported
from workbench.kernel.theories.discrete import BASES

TABLES = Value("ptr", "%tables")  # their addresses
FOUR_BASES_BELOW = 3_215_031_751  # the least composite number that passes Miller's test to 2, 3, 5 and 7


def gcd(f: Instructions, x: Value, y: Value, largest: int) -> Value:
    """Euclid's algorithm, until the last lane is done."""
    dividend, divisor = f.local(x), f.local(f.select(f.active, y, 0))
    with f.loop() as loop:
        a, b = f.load(x.type, dividend), f.load(x.type, divisor)
        running = f.compare("ne", b, 0)
        f.proceed_if(loop, f.any(running))
        rest = division.divide(f, a, b, largest, largest.bit_length())[1]
        f.store(f.select(running, b, a), dividend)
        f.store(f.select(running, rest, 0), divisor)
    return f.load(x.type, dividend)


def look_up(f: Instructions, number: int, node: Node, index: Value) -> Value:
    bits, table = 8 if node.detail.in_bytes else node.bits, f.load("ptr", f.address(TABLES, "ptr", number))
    index = f.resize(f.intrinsic("umin", index.type, index, f.like(index, node.args[0].high)), 32)  # for idle lanes
    if f.lanes == 1:
        return f.resize(f.load(f"i{bits}", f.address(table, f"i{bits}", index)), node.bits)
    addresses = f.emit(f"<{f.lanes} x ptr>", f"getelementptr i{bits}, {table}, {index}")
    name, entries = f"@llvm.masked.gather.v{f.lanes}i{bits}.v{f.lanes}p0", f.vector(bits)
    f.declarations.add(f"declare {entries} {name}({addresses.type}, i32, {f.vector(1)}, {entries})")
    gathered = f.emit(entries, f"call {entries} {name}({addresses}, i32 1, {f.constant(1, 1)}, {f.constant(0, bits)})")
    return f.resize(gathered, node.bits)


def is_prime(f: Instructions, n: Value, largest: int) -> Value:
    """The kernel's test: small factors on all lanes at once, and then Miller's on each lane that is left."""
    if n.bits > 64:
        raise Unsupported("primes of more than 63 bits")
    small, left = f.constant(0, 1), f.binary("and", f.active, f.compare("sgt", n, 1))
    for base in BASES:
        small = f.binary("or", small, f.compare("eq", n, base))
        left = f.binary("and", left, f.compare("ne", f.binary("urem", n, base), 0))
    f.declarations.add(_MILLER)
    numbers, passed = f.local(f.resize(n, 64)), f.local(Value("i64", "0"))
    with f.each_bit(f.resize(f.packed(left), 64, "zext")) as lane:
        candidate, prime = f.load("i64", f.address(numbers, "i64", lane)), f.local(Value("i1", "true"))
        for base in BASES[:4] if largest < FOUR_BASES_BELOW else BASES:
            with f.when(f.load("i1", prime)):
                f.store(f.emit("i1", f"call i1 @passes_miller({candidate}, i64 {base})"), prime)
        bit = f.binary("shl", f.resize(f.load("i1", prime), 64, "zext"), lane)
        f.store(f.binary("or", f.load("i64", passed), bit), passed)
    lanes = f.resize(f.load("i64", passed), f.lanes)
    return f.binary("or", small, f.emit(small.type, f"bitcast {lanes} to {small.type}"))


# For an odd n below 2^63. Residues are in Montgomery's form, x 2^64 mod n, in which a product needs no division.
# %inverse is 1/n modulo 2^64: 3n xor 2 is right to 5 bits, and each of Newton's steps doubles that.
_MILLER = """
define internal i64 @times(i64 %x, i64 %y, i64 %n, i64 %inverse) {
  %wide.x = zext i64 %x to i128
  %wide.y = zext i64 %y to i128
  %wide.n = zext i64 %n to i128
  %product = mul i128 %wide.x, %wide.y
  %low = trunc i128 %product to i64
  %m = mul i64 %low, %inverse
  %wide.m = zext i64 %m to i128
  %multiple = mul i128 %wide.m, %wide.n
  %difference = sub i128 %product, %multiple
  %shifted = lshr i128 %difference, 64
  %r = trunc i128 %shifted to i64
  %raised = add i64 %r, %n
  %result = call i64 @llvm.umin.i64(i64 %r, i64 %raised)
  ret i64 %result
}
define internal i1 @passes_miller(i64 %n, i64 %base) {
start:
  %triple = mul i64 %n, 3
  %guess = xor i64 %triple, 2
  %negative = sub i64 0, %n
  %one = urem i64 %negative, %n
  %minus.one = sub i64 %n, %one
  %even = sub i64 %n, 1
  %twos = call i64 @llvm.cttz.i64(i64 %even, i1 true)
  %odd = lshr i64 %even, %twos
  br label %newton
newton:
  %inverse = phi i64 [%guess, %start], [%better, %newton]
  %check = mul i64 %n, %inverse
  %factor = sub i64 2, %check
  %better = mul i64 %inverse, %factor
  %exact = icmp eq i64 %check, 1
  br i1 %exact, label %convert, label %newton
convert:
  %count = phi i64 [1, %newton], [%next.count, %convert]
  %partial = phi i64 [%one, %newton], [%converted, %convert]
  %added = add i64 %partial, %one
  %lowered = sub i64 %added, %n
  %converted = call i64 @llvm.umin.i64(i64 %added, i64 %lowered)
  %next.count = add i64 %count, 1
  %enough = icmp eq i64 %next.count, %base
  br i1 %enough, label %power, label %convert
power:
  %exponent = phi i64 [%odd, %convert], [%half, %power]
  %square = phi i64 [%converted, %convert], [%next.square, %power]
  %so.far = phi i64 [%one, %convert], [%x, %power]
  %bit = trunc i64 %exponent to i1
  %multiplier = select i1 %bit, i64 %square, i64 %one
  %x = call i64 @times(i64 %so.far, i64 %multiplier, i64 %n, i64 %inverse)
  %next.square = call i64 @times(i64 %square, i64 %square, i64 %n, i64 %inverse)
  %half = lshr i64 %exponent, 1
  %done = icmp eq i64 %half, 0
  br i1 %done, label %first, label %power
first:
  %is.one = icmp eq i64 %x, %one
  br i1 %is.one, label %passes, label %test
test:
  %y = phi i64 [%x, %first], [%next.y, %again]
  %left = phi i64 [%twos, %first], [%next.left, %again]
  %is.minus.one = icmp eq i64 %y, %minus.one
  br i1 %is.minus.one, label %passes, label %again
again:
  %next.y = call i64 @times(i64 %y, i64 %y, i64 %n, i64 %inverse)
  %next.left = sub i64 %left, 1
  %spent = icmp eq i64 %next.left, 0
  br i1 %spent, label %fails, label %test
passes:
  ret i1 true
fails:
  ret i1 false
}
"""
