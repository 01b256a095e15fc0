"""Loops compiled for this processor, kept on disk, and run without the interpreter's lock."""

from __future__ import annotations

import ctypes
import os
import sys
import weakref
from hashlib import sha256
from typing import NamedTuple

from llvmlite import binding as llvm

from workbench import caching
from workbench.errors import InputError
from workbench.grid.loops import Box, Layout, Loops
from workbench.grid.lowering import Lowering
from workbench.grid.nest import Nest
from workbench.grid.program import Node
from workbench.grid.question import GridFindings, Question
from workbench.grid.rewriting import rewritten
from workbench.grid.search import Search
from workbench.grid.solving import solve, split
from workbench.grid.tallying import Tallying

FORMAT = 1  # of the files of machine code: it changes with `build`
KEPT = 200  # files


class Processor(NamedTuple):
    triple: str
    name: str
    features: str

    @classmethod
    def host(cls) -> Processor:
        features = llvm.get_host_cpu_features()
        if not os.environ.get("WORKBENCH_AVX2"):
            return cls(llvm.get_process_triple(), llvm.get_host_cpu_name(), features.flatten())
        if not features.get("avx2"):
            raise InputError("WORKBENCH_AVX2 is set, but this processor has no AVX2")
        return cls(llvm.get_process_triple(), "x86-64-v3", "+avx2")

    @property
    def register_bits(self) -> int:
        features = self.features.split(",")
        return 512 if "+avx512bw" in features else 256 if "+avx2" in features else 128

    def machine(self) -> llvm.TargetMachine:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        return llvm.Target.from_triple(self.triple).create_target_machine(self.name, self.features, jit=True)


def build(text: str, machine: llvm.TargetMachine) -> llvm.ModuleRef:
    """The loops are already hoisted and vectorised, so of LLVM's optimiser they need only counters put in registers."""
    module = llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module


def _machine_code(text: str, processor: Processor, machine: llvm.TargetMachine) -> bytes:
    folder = caching.default_folder() / "compiled"
    key = sha256(repr((FORMAT, llvm.llvm_version_info, processor, text)).encode()).hexdigest() + ".code"
    if (code := caching.recall(folder, key)) is None:
        code = bytes(machine.emit_object(build(text, machine)))
        caching.keep(folder, key, code)
        caching.forget_oldest(folder, "*.code", KEPT)
    return code


def _loops(question: Question, loops: Loops, layout: Layout, register: int) -> Tallying:
    lowering = Lowering(question.names, loops, assuming=True)
    program, lowered = lowering.program, lowering.question(question)
    if layout.innermost == "masked":
        return Search(program, loops, split(program, loops, lowered))
    if layout.pruned:
        lowered = solve(program, loops, lowered)
    if layout.innermost == "short":  # a longer loop steps its polynomials by differences
        lowered = rewritten(program, lowered)
    return Nest(program, loops, layout, lowered, register)


class Native:
    def __init__(self, question: Question, loops: Loops, layout: Layout, processor: Processor | None = None) -> None:
        """Raises Unsupported."""
        processor = processor or Processor.host()
        self.question, self.loops = question, _loops(question, loops, layout, processor.register_bits)
        code = _machine_code(self.loops.text(), processor, machine := processor.machine())
        self._engine = llvm.create_mcjit_compiler(build("", machine), machine)  # owns the code
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        # Were the engine collected with a cycle, LLVM's context might be freed before it, and the process would crash.
        weakref.finalize(self, self._engine.close).atexit = False
        self._visit = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3)(self._engine.get_function_address("visit"))
        self._tables = [ctypes.c_char.from_buffer(_packed(node)) for node in self.loops.tables.values()]
        self._addresses = (ctypes.c_void_p * len(self._tables))(*map(ctypes.addressof, self._tables))

    def visit(self, box: Box, stop: ctypes.c_bool) -> GridFindings | None:
        """None if it was told to stop, or if the box has too many points to list."""
        memory = self.loops.memory(box)
        self._visit(memory.address, ctypes.addressof(stop), self._addresses)
        return None if stop else self.loops.findings(memory, self.question)


def _packed(lookup: Node) -> bytearray:
    if isinstance(entries := lookup.detail.entries, bytearray):
        return entries
    return bytearray().join(x.to_bytes(lookup.bits // 8, sys.byteorder) for x in entries)
