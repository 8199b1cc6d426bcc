# RUN: python3 %s
"""OpenCL C 1's `atomic_*` and `atom_*`, on global and local memory."""

from atomics import SPACES, UPDATES, Case, check_all, retried
from values import FLOAT, INT, LONG, UINT, ULONG

cases = []
for space in SPACES[:2]:
    cases.append(Case("old = atomic_xchg(p, x)", FLOAT, "volatile float", space, UPDATES["exchange"]))
    for prefix, types in [("atomic", [INT, UINT]), ("atom", [INT, UINT, LONG, ULONG])]:
        for type_ in types:
            statements = [retried(f"seen = old, old = {prefix}_cmpxchg(p, old, wanted), old == seen", type_)]
            for name, update in UPDATES.items():
                arguments = "p" if name in ["inc", "dec"] else "p, x"
                statements.append((f"old = {prefix}_{name.replace('exchange', 'xchg')}({arguments})", update))
            cases += [Case(statement, type_, f"volatile {type_}", space, update) for statement, update in statements]
check_all(cases)
