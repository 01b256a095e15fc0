"""LLVM's vector instructions, loops and branches, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Protocol

from workbench.grid.program import Node


class Value(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def bits(self) -> int:
        """In one lane of integers."""
        return int(self.type.rpartition("i")[2].rstrip(">"))


STOP = Value("ptr", "%stop")  # a flag that another thread sets


@dataclass
class _Scope:
    level: int
    active: Value | None  # the lanes in which this scope's values are right; None for all
    lines: list[str] = field(default_factory=list)
    values: dict[tuple[object, ...], Value] = field(default_factory=dict)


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


class Instructions:
    """The body of a function in LLVM's text form.

    Lanes that are switched off hold arbitrary values, so no instruction here may trap or yield poison.

    A single lane is a plain integer, and only a single lane may be wider than 64 bits. LLVM has no such registers for
    vectors, and its way around that is not to be trusted: version 22 miscompiles `icmp sle` on `<1 x i128>`.
    """

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.declarations: set[str] = set()
        self._numbers = count()
        self._scopes = [_Scope(0, None)]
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
        self._scopes.append(_Scope(self._scopes[-1].level if level is None else level, self._scopes[-1].active))
        yield
        lines = self._scopes.pop().lines
        self._scopes[-1].lines.extend(lines)

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        label = self.fresh()
        with self.scope():
            self.line(f"br {condition}, label %{label}.then, label %{label}.end\n{label}.then:")
            yield
            self.line(f"br label %{label}.end\n{label}.end:")

    @property
    def active(self) -> Value:
        return self._scopes[-1].active or self.constant(1, 1)

    def confine(self, lanes: Value) -> None:
        """From here to the end of the scope, only these lanes matter."""
        self._scopes[-1].active = lanes

    @contextmanager
    def only(self, lanes: Value) -> Iterator[None]:
        """Code for these lanes, which is skipped if there are none."""
        with self.when(self.any(lanes)):
            self.confine(lanes)
            yield

    def obey_stop(self) -> None:
        flag, label = self.emit("i8", f"load volatile i8, {STOP}"), self.fresh()
        self.line(f"br {self.compare('ne', flag, 0)}, label %{label}.stop, label %{label}.go")
        self.line(f"{label}.stop:\nret void\n{label}.go:")

    @contextmanager
    def loop(self, level: int | None = None, differences: Stepping | None = None) -> Iterator[Loop]:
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
        label = self.fresh()
        self.line(f"br {condition}, label %{label}.body, label %{loop.label}.out\n{label}.body:")

    def counter(self, loop: Loop, first: Value, step: Value | int, modulus: int | None = None) -> Value:
        """A value that starts at `first` and grows by `step` after each round. Both are below the modulus, if any."""
        x, scopes = Value(first.type, f"%{self.fresh()}"), self._scopes
        self._scopes = [_Scope(0, None, loop.latch)]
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
        return self.like(Value(self.vector(bits), "poison"), k)

    def binary(self, op: str, x: Value, y: Value | int) -> Value:
        y = self.like(x, y)
        return self.emit(x.type, f"{op} {x}, {y.name}")

    def compare(self, relation: str, x: Value, y: Value | int) -> Value:
        return self.emit(_retyped(x.type, 1), f"icmp {relation} {x}, {self.like(x, y).name}")

    def select(self, condition: Value, x: Value, y: Value | int) -> Value:
        return self.emit(x.type, f"select {condition}, {x}, {self.like(x, y)}")

    def like(self, x: Value, y: Value | int) -> Value:
        if isinstance(y, Value):
            return y
        return Value(x.type, f"splat (i{x.bits} {y})" if x.type.startswith("<") else str(y))

    def resize(self, x: Value, bits: int, extension: str = "sext") -> Value:
        type = _retyped(x.type, bits)
        return x if x.bits == bits else self.emit(type, f"{extension if bits > x.bits else 'trunc'} {x} to {type}")

    def splat(self, x: Value, lanes: int) -> Value:
        """A plain integer in each of `lanes` lanes."""
        if lanes == 1:
            return x
        type = f"<{lanes} x {x.type}>"
        x = self.emit(type, f"insertelement {type} poison, {x}, i32 0")
        return self.emit(type, f"shufflevector {x}, {x}, <{lanes} x i32> zeroinitializer")

    def literal(self, values: Sequence[int], bits: int) -> Value:
        if len(values) == 1:
            return Value(f"i{bits}", str(values[0]))
        return Value(f"<{len(values)} x i{bits}>", f"<{', '.join(f'i{bits} {x}' for x in values)}>")

    def lane(self, x: Value, number: Value) -> Value:
        return self.emit(f"i{x.bits}", f"extractelement {x}, {number}")

    def first_lane(self, x: Value) -> Value:
        return x if self.lanes == 1 else self.emit(f"i{x.bits}", f"extractelement {x}, i32 0")

    def reduce(self, op: str, x: Value, largest: int) -> Value:
        """The `add` or `smax` of lanes from 0 to `largest`, in 64 bits."""
        x = self.resize(x, x.bits if largest * self.lanes < 1 << x.bits - 1 else 64)
        return self.resize(x if self.lanes == 1 else self.intrinsic(f"vector.reduce.{op}", f"i{x.bits}", x), 64)

    def intrinsic(self, name: str, type: str, *xs: Value) -> Value:
        name += "." + xs[0].type.replace("<", "v").replace(" x ", "").replace("double", "f64").replace(
            "float", "f32"
        ).rstrip(">")
        self.declarations.add(f"declare {type} @llvm.{name}({', '.join(x.type for x in xs)})")
        return self.emit(type, f"call {type} @llvm.{name}({', '.join(map(str, xs))})")

    def packed(self, mask: Value) -> Value:
        return mask if self.lanes == 1 else self.emit(f"i{self.lanes}", f"bitcast {mask} to i{self.lanes}")

    def any(self, mask: Value) -> Value:
        return self.compare("ne", self.packed(mask), 0)

    def population(self, mask: Value) -> Value:
        return self.intrinsic("ctpop", "i64", self.resize(self.packed(mask), 64, "zext"))

    @contextmanager
    def each_bit(self, bits: Value, level: int | None = None) -> Iterator[Value]:
        """A loop that gives the position of each bit that is set in an i64, the lowest first."""
        left = self.local(bits)
        with self.loop(level) as loop:
            now = self.load("i64", left)
            self.proceed_if(loop, self.compare("ne", now, 0))
            self.store(self.binary("and", now, self.binary("sub", now, 1)), left)
            yield self.intrinsic("cttz", "i64", now, Value("i1", "true"))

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
        name = f"@llvm.masked.compressstore.v{self.lanes}i{x.bits}"
        self.declarations.add(f"declare void {name}({x.type}, ptr, {mask.type})")
        self.line(f"call void {name}({x}, {address}, {mask})")


def _retyped(type: str, bits: int) -> str:
    return f"{type.rpartition('i')[0]}i{bits}{'>' * type.endswith('>')}"
