"""A loop nest compiled for this processor and run without the interpreter's lock."""

from __future__ import annotations

import ctypes
import mmap
import sys
import weakref
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress
from typing import NamedTuple

from llvmlite import binding as llvm

from workbench.grid.loops import Box, Layout, Loops
from workbench.grid.lowering import Lowering, key_value
from workbench.grid.nest import BestPoint, Nest, Region
from workbench.grid.program import Node
from workbench.grid.question import MAX_LISTED, Case, Extreme, GridFindings, Question, first


class Processor(NamedTuple):
    triple: str
    name: str
    features: str

    @classmethod
    def host(cls) -> Processor:
        return cls(llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())

    @property
    def register_bits(self) -> int:
        features = self.features.split(",")
        return 512 if "+avx512bw" in features else 256 if "+avx2" in features else 128


def build(nest: Nest, processor: Processor) -> tuple[llvm.ModuleRef, llvm.TargetMachine]:
    """The nest is already hoisted and vectorised, so of LLVM's optimiser it needs only counters put in registers."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(processor.triple).create_target_machine(
        processor.name, processor.features, jit=True
    )
    module = llvm.parse_assembly(nest.text(), llvm.create_context())
    module.triple, module.data_layout = processor.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module, machine


class Native:
    def __init__(self, question: Question, loops: Loops, layout: Layout, processor: Processor | None = None) -> None:
        """Raises Unsupported."""
        processor = processor or Processor.host()
        lowering = Lowering(question.names, loops)
        self.question = question
        self.nest = Nest(lowering.program, loops, layout, lowering.question(question), processor.register_bits)
        self._engine = llvm.create_mcjit_compiler(*build(self.nest, processor))  # owns the code
        self._engine.finalize_object()
        # Were the engine collected with a cycle, LLVM's context might be freed before it, and the process would crash.
        weakref.finalize(self, self._engine.close).atexit = False
        self._visit = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(
            self._engine.get_function_address("visit")
        )

    def visit(self, box: Box, stop: ctypes.c_bool) -> GridFindings | None:
        """None if it was told to stop, or if the box has too many points to list."""
        nest, memory = self.nest, _Memory(self.nest.size)
        memory.write(nest.box, [end for span in box for end in span])
        for record in nest.records:
            for slot in record.slots:
                memory.write(slot.region, [slot.initial] * slot.region.length)
        self._visit(memory.address, ctypes.addressof(stop))
        points, violations, listed = memory.read(nest.totals)
        if stop or listed > MAX_LISTED:
            return None

        found, variables = GridFindings(points, violations), nest.program.variables
        found.example, found.witness = (first(self._best(memory, record)) for record in (nest.example, nest.witness))
        for record in nest.extremes:
            for top, bottom, *point in self._best(memory, record):
                found.add_value(Extreme(Fraction(top, bottom), tuple(point)))
        table = memory.read(nest.table)
        for cell in compress(range(nest.cells), table[::2]):
            violated, *parts = _digits(cell, nest.digits)
            key = tuple(key_value(term, *parts[3 * i : 3 * i + 3]) for i, term in enumerate(self.question.by))
            points, example = table[2 * cell], _digits(~table[2 * cell + 1], variables)
            found.add_case(key, Case(points, points * violated, example))
        found.listed = [_digits(rank, variables) for rank in sorted(memory.read(nest.listed._replace(length=listed)))]
        return found

    def _best(self, memory: _Memory, record: BestPoint) -> Iterator[tuple[int, ...]]:
        """What each lane holds, if it has met a point at all."""
        lanes = zip(*(memory.read(slot.region) for slot in record.slots), strict=True)
        return (values for values in lanes if values[-1] != record.slots[-1].initial)


class _Memory:
    def __init__(self, size: int) -> None:
        pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)  # aligned, zeroed, and free until they are written
        self.address, self._bytes = ctypes.addressof(ctypes.c_char.from_buffer(pages)), memoryview(pages)

    def _part(self, region: Region) -> memoryview:
        return self._bytes[region.offset : region.offset + region.bits // 8 * region.length]

    def write(self, region: Region, values: Sequence[int]) -> None:
        self._part(region)[:] = b"".join(x.to_bytes(region.bits // 8, sys.byteorder, signed=True) for x in values)

    def read(self, region: Region) -> Sequence[int]:
        part, size = self._part(region), region.bits // 8
        if size == 8:
            return part.cast("q")
        return [int.from_bytes(part[i : i + size], sys.byteorder, signed=True) for i in range(0, len(part), size)]


def _digits(number: int, nodes: Sequence[Node]) -> tuple[int, ...]:
    digits = []
    for node in reversed(nodes):
        number, digit = divmod(number, node.high - node.low + 1)
        digits.append(node.low + digit)
    return tuple(reversed(digits))
