"""Finds the expressions with two draws whose order C++ leaves to the compiler."""

from settled.checks.pilot.draw_order import clang, gcc
from settled.engines.native.compiling.cxx import Compiler
from settled.engines.native.compiling.program import Place, Program


def unordered_draws(program: Program, compiler: Compiler) -> list[Place]:
    reader = clang if compiler.is_clang else gcc
    return sorted(set(reader.unordered_draws(program, compiler)))
