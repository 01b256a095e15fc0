"""Nodes as LLVM vector instructions, each placed in the outermost loop that can compute it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple, Protocol

from workbench.grid.program import Node

# Processors divide one lane at a time. Up to this many bits of quotient, long division on all lanes is faster.
MAX_LONG_DIVISION = 40


class Value(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


class _Scope(NamedTuple):
    level: int
    lines: list[str]
    values: dict[tuple[object, ...], Value]


class Stepping(Protocol):
    """What a loop asks of `differences`."""

    def suits(self, node: Node) -> bool: ...

    def table(self, bits: int, node: Node, minus: Node | None = None) -> list[Value]: ...

    def residues(self, bits: int, node: Node, modulus: int) -> list[Value]: ...


class Loop(NamedTuple):
    """What a loop carries from one round to the next."""

    label: str
    depth: int  # of the scope that is its body
    head: list[str]
    latch: list[str]
    differences: Stepping | None


class LlvmFunction:
    """The body of a function in LLVM's text form.

    Lanes that are switched off hold arbitrary values, so no instruction here may trap or yield poison.

    A single lane is a plain integer, and only a single lane may be wider than 64 bits. LLVM has no such registers for
    vectors, and its way around that is not to be trusted: version 22 miscompiles `icmp sle` on `<1 x i128>`.
    """

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.declarations: set[str] = set()
        self._numbers = count()
        self._scopes = [_Scope(0, [], {})]
        self._loop: Loop | None = None

    def text(self) -> str:
        return "\n".join(self._scopes[0].lines)

    def fresh(self) -> str:
        return f"v{next(self._numbers)}"

    def line(self, text: str) -> None:
        self._scopes[-1].lines.append(text)

    def emit(self, type: str, text: str) -> Value:
        self.line(f"%{(name := self.fresh())} = {text}")
        return Value(type, f"%{name}")

    @contextmanager
    def scope(self, level: int | None = None) -> Iterator[None]:
        """Code that may be skipped or repeated. What is hoisted out of it lands just before it."""
        self._scopes.append(_Scope(self._scopes[-1].level if level is None else level, [], {}))
        yield
        lines = self._scopes.pop().lines
        self._scopes[-1].lines.extend(lines)

    def _level(self, node: Node) -> int:
        return min(scope.level for scope in self._scopes if scope.level >= node.level)

    @contextmanager
    def _hoisted(self, node: Node) -> Iterator[None]:
        scopes = self._scopes
        self._scopes = [scope for scope in scopes if scope.level <= self._level(node)]
        yield
        self._scopes = scopes

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        label = self.fresh()
        with self.scope():
            self.line(f"br {condition}, label %{label}.then, label %{label}.end\n{label}.then:")
            yield
            self.line(f"br label %{label}.end\n{label}.end:")

    @contextmanager
    def loop(self, level: int, differences: Stepping | None = None) -> Iterator[Loop]:
        """Repeats its body until `proceed_if` fails."""
        label, enclosing = self.fresh(), self._loop
        with self.scope(level):
            self._loop = loop = Loop(label, len(self._scopes), [], [], differences)
            yield loop
            self._loop = enclosing
            self._scopes[-1].lines[:0] = [f"br label %{label}.in\n{label}.in:\nbr label %{label}\n{label}:", *loop.head]
            self.line(f"br label %{label}.again\n{label}.again:")
            self.line("\n".join([*loop.latch, f"br label %{label}\n{label}.out:"]))

    def proceed_if(self, loop: Loop, condition: Value) -> None:
        self.line(f"br {condition}, label %{loop.label}.body, label %{loop.label}.out\n{loop.label}.body:")

    def counter(self, loop: Loop, first: Value, step: Value | int, modulus: int | None = None) -> Value:
        """A value that starts at `first` and grows by `step` after each round. Both are below the modulus, if any."""
        x, scopes = Value(first.type, f"%{self.fresh()}"), self._scopes
        self._scopes = [_Scope(0, loop.latch, {})]
        grown = self.binary("add", x, step)
        if modulus:
            grown = self.intrinsic("umin", x.type, grown, self.binary("sub", grown, modulus))
        self._scopes = scopes
        loop.head.append(
            f"{x.name} = phi {x.type} [{first.name}, %{loop.label}.in], [{grown.name}, %{loop.label}.again]"
        )
        return x

    def vector(self, bits: int) -> str:
        return f"i{bits}" if self.lanes == 1 else f"<{self.lanes} x i{bits}>"

    def constant(self, k: int, bits: int) -> Value:
        return self._like(Value(self.vector(bits), "poison"), k)

    def binary(self, op: str, x: Value, y: Value | int) -> Value:
        y = self._like(x, y)
        return self.emit(x.type, f"{op} {x}, {y.name}")

    def compare(self, relation: str, x: Value, y: Value | int) -> Value:
        return self.emit(_retyped(x.type, 1), f"icmp {relation} {x}, {self._like(x, y).name}")

    def select(self, condition: Value, x: Value, y: Value | int) -> Value:
        return self.emit(x.type, f"select {condition}, {x}, {self._like(x, y)}")

    def _like(self, x: Value, y: Value | int) -> Value:
        if isinstance(y, Value):
            return y
        return Value(x.type, f"splat (i{_bits(x)} {y})" if x.type.startswith("<") else str(y))

    def resize(self, x: Value, bits: int, extension: str = "sext") -> Value:
        type = _retyped(x.type, bits)
        return x if _bits(x) == bits else self.emit(type, f"{extension if bits > _bits(x) else 'trunc'} {x} to {type}")

    def splat(self, x: Value, lanes: int) -> Value:
        """A plain integer in each of `lanes` lanes."""
        if lanes == 1:
            return x
        type = f"<{lanes} x {x.type}>"
        x = self.emit(type, f"insertelement {type} poison, {x}, i32 0")
        return self.emit(type, f"shufflevector {x}, {x}, <{lanes} x i32> zeroinitializer")

    def first_lane(self, x: Value) -> Value:
        return x if self.lanes == 1 else self.emit(f"i{_bits(x)}", f"extractelement {x}, i32 0")

    def reduce(self, op: str, x: Value) -> Value:
        """The `add` or `smax` of all lanes, in 64 bits."""
        x = self.resize(x, 64)
        return x if self.lanes == 1 else self.intrinsic(f"vector.reduce.{op}", "i64", x)

    def intrinsic(self, name: str, type: str, *xs: Value) -> Value:
        name += "." + xs[0].type.replace("<", "v").replace(" x ", "").rstrip(">")
        self.declarations.add(f"declare {type} @llvm.{name}({', '.join(x.type for x in xs)})")
        return self.emit(type, f"call {type} @llvm.{name}({', '.join(map(str, xs))})")

    def _packed(self, mask: Value) -> Value:
        return mask if self.lanes == 1 else self.emit(f"i{self.lanes}", f"bitcast {mask} to i{self.lanes}")

    def any(self, mask: Value) -> Value:
        return self.compare("ne", self._packed(mask), 0)

    def population(self, mask: Value) -> Value:
        return self.intrinsic("ctpop", "i64", self.resize(self._packed(mask), 64, "zext"))

    def address(self, base: Value, type: str, offset: Value | int) -> Value:
        index = offset if isinstance(offset, Value) else f"i64 {offset}"
        return self.emit("ptr", f"getelementptr {type}, {base}, {index}")

    def local(self, initial: Value) -> Value:
        """The address of a new variable, which LLVM will keep in a register."""
        address = Value("ptr", f"%{self.fresh()}")
        self._scopes[0].lines.insert(0, f"{address.name} = alloca {initial.type}")
        self.store(initial, address)
        return address

    def load(self, type: str, address: Value) -> Value:
        return self.emit(type, f"load {type}, {address}, align 1")

    def store(self, x: Value, address: Value) -> None:
        self.line(f"store {x}, {address}, align 1")

    def compress(self, x: Value, address: Value, mask: Value) -> None:
        """Store the chosen lanes next to one another. At least one is chosen."""
        if self.lanes == 1:
            self.store(x, address)
            return
        name = f"@llvm.masked.compressstore.v{self.lanes}i{_bits(x)}"
        self.declarations.add(f"declare void {name}({x.type}, ptr, {mask.type})")
        self.line(f"call void {name}({x}, {address}, {mask})")

    def bind(self, node: Node, value: Value) -> None:
        self._scopes[-1].values[node, node.bits] = value

    def _known(self, *key: object) -> Value | None:
        return next((scope.values[key] for scope in reversed(self._scopes) if key in scope.values), None)

    def value(self, node: Node, bits: int | None = None) -> Value:
        """The node's value, in its own width or in a greater one."""
        bits = bits or node.bits
        if node.op == "const":
            return self.constant(node.low, bits)
        if (value := self._known(node, bits)) is None:
            with self._hoisted(node):
                if stepped := self._stepped(bits, node):
                    value = stepped
                elif bits == node.bits:
                    value = self.resize(self._compute(node, node.working_bits), bits)
                elif node.op in ("add", "sub") and node.working_bits <= bits <= 32:
                    value = self._compute(node, bits)  # cheaper than widening, once the outer operand is hoisted
                else:
                    value = self.resize(self.value(node), bits, "zext" if node.low >= 0 else "sext")
                self._scopes[-1].values[node, bits] = value
        return value

    def _stepped(self, bits: int, node: Node, minus: Node | None = None) -> Value | None:
        """node - minus by forward differences, if every round needs it and it is a polynomial or the residue of one."""
        loop, scopes, modulus = self._loop, self._scopes, None
        if not loop or not loop.differences or len(scopes) != loop.depth:
            return None
        if node.op == "mod" and not minus and not loop.differences.suits(node):
            dividend, divisor = node.args
            if divisor.op != "const" or divisor.low.bit_count() == 1:
                return None
            if not divisor.bits <= node.bits == bits or node.working_bits > 64:
                return None
            node, modulus = dividend, divisor.low
        if not all(map(loop.differences.suits, (node, minus or node))):
            return None
        self._scopes = scopes[:-1]
        *table, x = (
            loop.differences.residues(bits, node, modulus) if modulus else loop.differences.table(bits, node, minus)
        )
        self._scopes = scopes
        for first in reversed(table):
            x = self.counter(loop, first, x, modulus)
        return x

    def _compute(self, node: Node, bits: int) -> Value:
        if node.op in ("le", "eq"):
            (a, b), relation = node.args, "sle" if node.op == "le" else "eq"
            if max(a.high - b.low, b.high - a.low) < 1 << bits - 1 and (gap := self._stepped(bits, a, b)):
                return self.compare(relation, gap, 0)
            return self.compare(relation, self.value(a, bits), self.value(b, bits))
        if node.op in ("div", "mod"):
            return self.divide(node, self.value(node.args[0], bits))
        xs = [self.value(arg, 1 if arg.bits == 1 else bits) for arg in node.args]
        match node.op:
            case "min" | "max":
                return self.intrinsic(f"s{node.op}", xs[0].type, *xs)
            case "abs":
                return self.intrinsic("abs", xs[0].type, xs[0], Value("i1", "false"))
            case "select":
                return self.select(*xs)
            case "not":
                return self.binary("xor", xs[0], 1)
        return self.binary(node.op, *xs)

    def divide(self, node: Node, n: Value) -> Value:
        """A div or mod node, where its dividend has the value n."""
        (dividend, divisor), bits = node.args, _bits(n)
        d = self.value(divisor, bits)
        if divisor.op == "const" and divisor.low.bit_count() == 1:
            shift = divisor.low.bit_length() - 1
            return self.binary("ashr", n, shift) if node.op == "div" else self.binary("and", n, divisor.low - 1)
        if dividend.low >= 0:
            return self._divide_unsigned(node, n, d)[node.op == "mod"]
        sign = self.binary("ashr", n, bits - 1)  # for n < 0, floor(n / d) = ~(~n / d)
        result = self.binary("xor", self._divide_unsigned(node, self.binary("xor", n, sign), d)[node.op == "mod"], sign)
        return result if node.op == "div" else self.binary("add", result, self.binary("and", d, sign))

    def _divide_unsigned(self, node: Node, n: Value, d: Value) -> tuple[Value, Value]:
        """Quotient and remainder. LLVM drops the one that is not used."""
        (dividend, divisor), bits = node.args, _bits(n)
        largest = max(-dividend.low, dividend.high)
        steps = (largest // divisor.low).bit_length()
        if divisor.op == "const" and bits < 64:
            # LLVM multiplies by a reciprocal, a shorter one if n is seen to be small.
            n = self.binary("and", n, (1 << largest.bit_length()) - 1)
            return self.binary("udiv", n, d), self.binary("urem", n, d)
        if divisor.op == "const" or self._level(divisor) < self._level(node):
            # Barrett: with n below 2^(bits-1), the estimate is the quotient or one less.
            q = self._high_product(n, self._reciprocal(divisor, bits))
            r = self.binary("sub", n, self.binary("mul", q, d))
            short = self.compare("uge", r, d)
            return self.select(short, self.binary("add", q, 1), q), self.select(short, self.binary("sub", r, d), r)
        if steps > MAX_LONG_DIVISION or self.lanes == 1:
            q = self._lane_quotient(n, d)
            return q, self.binary("sub", n, self.binary("mul", q, d))
        q, r = self.constant(0, bits), n
        for step in reversed(range(steps)):
            fits = self.compare("uge", self.binary("lshr", r, step), d)
            q = self.select(fits, self.binary("or", q, 1 << step), q)
            r = self.select(fits, self.binary("sub", r, self.binary("shl", d, step)), r)
        return q, r

    def _reciprocal(self, divisor: Node, bits: int) -> Value:
        """floor((2^bits - 1) / divisor)."""
        if divisor.op == "const":
            return self.constant(((1 << bits) - 1) // divisor.low, bits)
        if (value := self._known(divisor, bits, "reciprocal")) is None:
            with self._hoisted(divisor):
                value = self._lane_quotient(self.constant(-1, bits), self.value(divisor, bits))
                self._scopes[-1].values[divisor, bits, "reciprocal"] = value
        return value

    def _lane_quotient(self, n: Value, d: Value) -> Value:
        d = self.intrinsic("umax", d.type, d, self._like(d, 1))
        if _bits(n) != 128:
            return self.binary("udiv", n, d)
        # At 128 bits LLVM would call a C runtime that may be absent; above that it writes the loop itself.
        return self.resize(self.binary("udiv", *(self.resize(x, 129, "zext") for x in (n, d))), 128)

    def _high_product(self, x: Value, y: Value) -> Value:
        bits = _bits(x)
        if bits != 64 or self.lanes == 1:
            product = self.binary("mul", *(self.resize(z, 2 * bits, "zext") for z in (x, y)))
            return self.resize(self.binary("lshr", product, bits), bits)
        half = (1 << 32) - 1  # vector units have no 128-bit product, so build it from four halves
        (a, b), (c, d) = ((self.binary("lshr", z, 32), self.binary("and", z, half)) for z in (x, y))
        t = self.binary("add", self.binary("mul", a, d), self.binary("lshr", self.binary("mul", b, d), 32))
        u = self.binary("add", self.binary("mul", b, c), self.binary("and", t, half))
        carries = self.binary("add", self.binary("lshr", t, 32), self.binary("lshr", u, 32))
        return self.binary("add", self.binary("mul", a, c), carries)


def _bits(x: Value) -> int:
    return int(x.type.rpartition("i")[2].rstrip(">"))


def _retyped(type: str, bits: int) -> str:
    return f"{type.rpartition('i')[0]}i{bits}{'>' * type.endswith('>')}"
