"""Nodes as LLVM vector instructions, each placed in the outermost loop that can compute it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from workbench.grid import division, routines
from workbench.grid.functions import LookupTable, detached
from workbench.grid.instructions import Instructions, Loop, Value
from workbench.grid.program import CHEAP, FOLDS, Node, inside

_CONNECTIVES = ("not", "and", "or", "xor")


class LlvmFunction(Instructions):
    def __init__(self, lanes: int, tables: Iterable[LookupTable], mask_bits: int = 1) -> None:
        """The function will be given the addresses of the tables, in this order.

        Truth values are combined in lanes of `mask_bits`. On a processor without registers for single bits, LLVM
        would otherwise pack them into bytes, and unpack them again, in every round.
        """
        super().__init__(lanes)
        self._tables, self._mask_bits = list(tables), mask_bits

    def _level(self, node: Node) -> int:
        return min(scope.level for scope in self._scopes if scope.level >= node.level)

    @contextmanager
    def _hoisted(self, node: Node) -> Iterator[None]:
        scopes, level = self._scopes, self._level(node)
        self._scopes = [scope for scope in scopes if scope.level <= level]
        yield
        self._scopes = scopes

    def bind(self, node: Node, value: Value) -> None:
        self._scopes[-1].values[node, node.bits] = value

    def _known(self, *key: object) -> Value | None:
        return next((scope.values[key] for scope in reversed(self._scopes) if key in scope.values), None)

    def value(self, node: Node, bits: int | None = None) -> Value:
        """The node's value, in its own width or in a greater one."""
        bits = bits or node.bits
        if node.op == "const":
            return self.constant(node.low, bits)
        if bits == 1 < self._mask_bits and not node.cost and (node.op in _CONNECTIVES or self._is_hoisted(node)):
            return self.compare("slt", self._mask(node), 0)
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

    def _is_hoisted(self, node: Node) -> bool:
        return self._level(node) < self._scopes[-1].level

    def _mask(self, node: Node) -> Value:
        """A truth value as -1 or 0."""
        if (mask := self._known(node, "mask")) is None:
            with self._hoisted(node):
                if node.op == "not":
                    mask = self.binary("xor", self._mask(node.args[0]), -1)
                elif node.op in _CONNECTIVES:
                    mask = self.binary(node.op, *map(self._mask, node.args))
                else:
                    mask = self.resize(self.value(node), self._mask_bits)
                self._scopes[-1].values[node, "mask"] = mask
        return mask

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
        if node.op in FOLDS:
            return self._fold(node)
        if node.op in ("and", "or", "select") and any(map(self._is_worth_skipping, node.args)):
            return self._lazily(node, bits)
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
            case "gcd":
                return routines.gcd(self, xs[0], xs[1], max(arg.high for arg in node.args))
            case "sqrt":
                return division.square_root(self, xs[0], node.args[0].high)
            case "prime":
                return routines.is_prime(self, xs[0], node.args[0].high)
            case "lookup":
                return routines.look_up(self, self._tables.index(node.detail), node, xs[0])
        return self.binary(node.op, *xs)

    def _is_worth_skipping(self, node: Node) -> bool:
        """Whether costly work is left to do for the node, in the loop that is now open."""
        pending, seen = [node], set()
        while pending:
            x = pending.pop()
            if x.cost and x not in seen and not self._known(x, x.bits) and not self._is_hoisted(x):
                if x.op in (*FOLDS, "gcd", "prime", "lookup"):
                    return True
                seen.add(x)
                pending += x.args
        return False

    def _lazily(self, node: Node, bits: int) -> Value:
        """An and, or or select that computes an operand only in the lanes that need it."""
        if node.op == "select":
            test = self.value(node.args[0])
            then, otherwise = self._where(test, node.args[1], bits), self.binary("xor", test, 1)
            return self.select(test, then, self._where(otherwise, node.args[2], bits))
        cheaper, dearer = sorted(node.args, key=lambda arg: arg.cost if self._is_worth_skipping(arg) else CHEAP)
        first = self.value(cheaper)
        unsettled = first if node.op == "and" else self.binary("xor", first, 1)
        return self.binary(node.op, first, self._where(unsettled, dearer, 1))

    def _where(self, lanes: Value, node: Node, bits: int) -> Value:
        if not self._is_worth_skipping(node):
            return self.value(node, bits)
        result, enclosing = self.local(self.constant(0, bits)), self._loop
        self._loop = None  # what some rounds skip cannot be stepped
        with self.only(self.binary("and", self.active, lanes)):
            self.store(self.value(node, bits), result)
        self._loop = enclosing
        return self.load(self.vector(bits), result)

    def _fold(self, node: Node) -> Value:
        """All lanes go through their ranges in step. A few that run on for long are then finished one at a time."""
        (start, count, *_), (index, body) = node.args, node.detail
        neutral, combine = self.constant(int(node.op == "prod"), node.bits), "mul" if node.op == "prod" else "add"
        first, rounds = self.resize(self.value(start), index.bits), self.select(self.active, self.value(count), 0)
        may_straggle = 1 < self.lanes <= count.high // 4 and not any(x.op in FOLDS for x in inside(node))
        result = self.local(neutral)
        with self.loop(index.level) as loop:
            k, left = self.counter(loop, first, 1), self.counter(loop, rounds, -1)
            so_far, running = self.load(neutral.type, result), self.compare("sgt", left, 0)
            if node.op == "first":
                running = self.binary("and", running, self.compare("eq", so_far, 0))
            self.proceed_if(loop, self._are_many(loop, running) if may_straggle else self.any(running))
            self.bind(index, k)
            self.store(self.binary(combine, so_far, self._term(node, body, running)), result)
        if may_straggle:
            with self.each_bit(self.resize(self.packed(running), 64, "zext"), index.level) as lane:
                whole = self.load(neutral.type, result)
                total = self.binary(combine, self.lane(whole, lane), self._finish_lane(node, lane, k, left))
                self.store(self.emit(whole.type, f"insertelement {whole}, {total}, {lane}"), result)
        return self.load(neutral.type, result)

    def _term(self, fold: Node, body: Node, running: Value) -> Value:
        """What a round adds to a fold, or multiplies it by."""
        self.confine(running)
        self.obey_stop()
        return self.resize(self.select(running, self.value(body), int(fold.op == "prod")), fold.bits)

    def _are_many(self, loop: Loop, running: Value) -> Value:
        """Whether to go on in step. A lane is expected to run for as many rounds again as it has run."""
        lanes, rounds = self.population(running), self.counter(loop, Value("i64", "-2"), 1)
        crowded = self.compare("sgt", lanes, self.lanes // 2)
        early = self.compare("slt", rounds, self.binary("shl", lanes, 1))
        return self.binary("and", self.any(running), self.binary("or", crowded, early))

    def _finish_lane(self, fold: Node, lane: Value, k: Value, left: Value) -> Value:
        """The fold over the rest of one lane's range, whose indices all the lanes now share among them."""
        copies, (index, body) = detached(fold), fold.detail
        for operand in (x for x in dict.fromkeys(fold.args) if x in copies):
            self.bind(copies[operand], self.splat(self.lane(self.value(operand), lane), self.lanes))
        k, left = (self.splat(self.lane(x, lane), self.lanes) for x in (k, left))
        k = self.binary("add", k, self.literal(range(self.lanes), k.bits))
        left = self.binary("sub", left, self.literal(range(self.lanes), left.bits))
        neutral, combine = self.constant(int(fold.op == "prod"), fold.bits), "mul" if fold.op == "prod" else "add"
        result = self.local(neutral)
        with self.loop(copies[index].level) as loop:
            so_far, running = (
                self.load(neutral.type, result),
                self.compare("sgt", self.counter(loop, left, -self.lanes), 0),
            )
            self.proceed_if(loop, self.any(running))
            if fold.op == "first":
                self.proceed_if(loop, self.binary("xor", self.any(self.compare("ne", so_far, 0)), 1))
            self.bind(copies[index], self.counter(loop, k, self.lanes))
            self.store(self.binary(combine, so_far, self._term(fold, copies.get(body, body), running)), result)
        if fold.op != "first":
            return self.intrinsic(f"vector.reduce.{combine}", f"i{fold.bits}", so_far)
        stopped = self.resize(self.packed(self.compare("ne", so_far, 0)), 64, "zext")
        lowest = self.intrinsic("cttz", "i64", stopped, Value("i1", "false"))
        return self.lane(so_far, self.binary("and", lowest, self.lanes - 1))  # or lane 0, if all hold 0

    def divide(self, node: Node, n: Value) -> Value:
        """A div or mod node, where its dividend has the value n."""
        (dividend, divisor), bits = node.args, n.bits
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
        (dividend, divisor), bits = node.args, n.bits
        largest = max(-dividend.low, dividend.high)
        steps = (largest // divisor.low).bit_length()
        if divisor.op == "const" and bits < 64:
            # LLVM multiplies by a reciprocal, a shorter one if n is seen to be small.
            n = self.binary("and", n, (1 << largest.bit_length()) - 1)
            return self.binary("udiv", n, d), self.binary("urem", n, d)
        steady = divisor.op == "const" or self._level(divisor) < self._level(node)
        if steady and (bits != 64 or self.lanes == 1 or max(largest, divisor.high) >= division.DOUBLE_LIMIT):
            # Barrett: with n below 2^(bits-1), the estimate is the quotient or one less.
            q = division.high_product(self, n, self._reciprocal(divisor, bits))
            r = self.binary("sub", n, self.binary("mul", q, d))
            short = self.compare("uge", r, d)
            return self.select(short, self.binary("add", q, 1), q), self.select(short, self.binary("sub", r, d), r)
        return division.divide(self, n, d, max(largest, divisor.high), steps)

    def _reciprocal(self, divisor: Node, bits: int) -> Value:
        """floor((2^bits - 1) / divisor)."""
        if divisor.op == "const":
            return self.constant(((1 << bits) - 1) // divisor.low, bits)
        if (value := self._known(divisor, bits, "reciprocal")) is None:
            with self._hoisted(divisor):
                value = division.lane_quotient(self, self.constant(-1, bits), self.value(divisor, bits))
                self._scopes[-1].values[divisor, bits, "reciprocal"] = value
        return value
