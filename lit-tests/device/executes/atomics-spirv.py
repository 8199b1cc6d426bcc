# RUN: python3 %s
"""SPIR-V's atomics, through global, local and generic pointers, with constant scopes and orders and with others."""

from random import Random

from atomics import SPACES, UPDATES, Case, check_all, retried
from collectives import spirv
from values import DOUBLE, FLOAT, HALF, INT, LONG, UINT, ULONG

random = Random(1)
RELAXED, ACQUIRE, RELEASE, ACQUIRE_RELEASE, SEQUENTIAL = 0, 2, 4, 8, 16
# SYCL names every kind of memory beside the order.
ALL_MEMORY = 0x380
UNKNOWN_SCOPE = "(int)get_num_groups(0)"


def names_for(type_):
    if type_.is_float:
        return {"Exchange": "exchange", "FAddEXT": "add", "FMinEXT": "min", "FMaxEXT": "max"}
    sign = "S" if type_.is_signed else "U"
    names = {"Exchange": "exchange", "IAdd": "add", "ISub": "sub", "IIncrement": "inc", "IDecrement": "dec"}
    return names | {"And": "and", "Or": "or", "Xor": "xor", f"{sign}Min": "min", f"{sign}Max": "max"}


def scope_and_order(orders=(RELAXED, ACQUIRE, RELEASE, ACQUIRE_RELEASE, SEQUENTIAL)):
    return f"{random.choice([0, 1, 2, UNKNOWN_SCOPE])}, {random.choice(orders) | ALL_MEMORY}"


def cases_for(type_, space):
    word = (type_, type_, space)
    common = [f"{space[0]} {type_} *", INT, INT]
    for name, update in names_for(type_).items():
        operands = [] if update in ["inc", "dec"] else [type_]
        statement = f"old = __spirv_Atomic{name}(p, {scope_and_order()}{', x' * len(operands)})"
        yield Case(statement, *word, UPDATES[update], spirv(type_, f"Atomic{name}", *common, *operands))

    # With one work-item, a load and a store are an exchange.
    statement = f"old = __spirv_AtomicLoad(p, {scope_and_order([RELAXED, ACQUIRE, SEQUENTIAL])});"
    statement += f"__spirv_AtomicStore(p, {scope_and_order([RELAXED, RELEASE, SEQUENTIAL])}, x)"
    declarations = spirv(type_, "AtomicLoad", *common) + spirv("void", "AtomicStore", *common, type_)
    yield Case(statement, *word, UPDATES["exchange"], declarations, group_size=1)

    if not type_.is_float:
        exchange = f"__spirv_AtomicCompareExchange(p, {scope_and_order()}, {RELAXED}, wanted, old)"
        statement, update = retried(f"seen = old, old = {exchange}, old == seen", type_)
        yield Case(statement, *word, update, spirv(type_, "AtomicCompareExchange", *common, INT, type_, type_))


types = [INT, UINT, LONG, ULONG, HALF, FLOAT, DOUBLE]
check_all([case for type_ in types for space in SPACES for case in cases_for(type_, space)])
