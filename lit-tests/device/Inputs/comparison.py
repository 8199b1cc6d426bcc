"""Runs one source on a peer and through `inkpass-opt --gpu`, on the same inputs, and compares what each leaves."""

import ctypes
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from checks import identical
from images import Image
from interpreter import Interpreted
from opencl import PeerProgram
from simulator.program import LANES, Program
from values import Buffer


class Comparison:
    """Every launch is run on the simulator, and `share` of them also in the interpreter, which is far slower."""

    def __init__(self, checks, source, peer, gpus=LANES, level="-O2", share=1):
        self.checks, self.share, self.random = checks, share, Random(1)
        self.theirs = PeerProgram(source, peer)
        self.simulated = [Program(source, gpu, level) for gpu in gpus]
        self.interpreted = [Interpreted(source, gpu, level) for gpu in gpus if share]

    def outcomes(self, kernel, groups, group_size, output, *inputs, offset=None):
        """For each GPU: a label, and what it and the peer leave in `output`, the first argument, and then print."""
        memory = output.memory if isinstance(output, Image) else output
        initial = memory.data

        def outcome(program, name, *more, **options):
            memory.data = initial
            printed = program.launch(name, groups, group_size, output, *inputs, *more, **options)
            values = output.read_texels() if isinstance(output, Image) else output.read()
            return values + printed.splitlines()

        wanted = outcome(self.theirs, kernel, offset=offset)
        for program in self.simulated + [it for it in self.interpreted if self.random.random() < self.share]:
            if offset:
                results = outcome(program, f"{kernel}_with_offset", (ctypes.c_uint32 * 3)(*offset))
            else:
                results = outcome(program, kernel)
            yield f"on {program.gpu} in the {program.engine} against {self.theirs.peer.name}", results, wanted

    def run(self, what, *launch, matches=operator.eq, labels=None, offset=None):
        for pair, results, wanted in self.outcomes(*launch, offset=offset):
            self.checks.compare(f"{what} {pair}", results, wanted, matches, labels)

    def run_table(self, table, groups, group_size, *columns, offset=None):
        """`columns` holds the values of `a`, `b` and `c`, one for each work-item."""
        count = len(columns[0])
        buffers = [Buffer(type_, column) for type_, column in zip(table.parameters, columns, strict=True)]
        output = Buffer.unwritten(table.result, len(table.rows) * count)
        arguments = list(zip(*columns, strict=True))
        for pair, results, wanted in self.outcomes(table.name, groups, group_size, output, *buffers, offset=offset):
            for number, row in enumerate(table.rows):
                part = slice(number * count, (number + 1) * count)
                expected = [
                    it if row.applies(*each) else None for it, each in zip(wanted[part], arguments, strict=True)
                ]
                what = f"{row.call} in {table.name} {pair} in groups of {group_size}"
                self.checks.compare(what, results[part], expected, row.matches, arguments)

    def run_elementwise(self, table, *columns, batch=128):
        """In launches that keep within the interpreter's limit on steps."""
        for start in range(0, len(columns[0]), batch):
            parts = [column[start : start + batch] for column in columns]
            self.run_table(table, (1,), (len(parts[0]),), *parts)


@dataclass
class Row:
    # An expression in `a`, `b` and `c`.
    call: str
    matches: Callable = identical
    # What a peer evaluates instead, where it lacks the builtin.
    stand_in: str = None
    # Whether the peer's result for these arguments binds us.
    applies: Callable = lambda *arguments: True


@dataclass
class Table:
    """A kernel of many expressions, as a peer takes long to compile each kernel."""

    name: str
    result: object
    parameters: list
    rows: list = field(default_factory=list)
    attributes: str = ""
    variables: str = ""

    def __str__(self):
        named = list(zip("abc", self.parameters, strict=False))
        buffers = "".join(f", global {type_} *{name}s" for name, type_ in named)
        loads = "".join(f"{type_} {name} = {name}s[i]; " for name, type_ in named)

        def stores(calls):
            return "\n".join(f"results[{number} * count + i] = {call};" for number, call in enumerate(calls))

        return f"""
            {self.attributes} kernel void {self.name}(global {self.result} *results{buffers}) {{
                size_t i = INDEX, count = get_global_size(0) * get_global_size(1) * get_global_size(2);
                {loads}{self.variables}
            #ifdef PEER
                {stores(row.stand_in or row.call for row in self.rows)}
            #else
                {stores(row.call for row in self.rows)}
            #endif
            }}
        """
