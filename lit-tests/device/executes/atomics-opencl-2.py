# RUN: python3 %s
"""OpenCL C 2's atomics, through global, local and generic pointers, with and without an order and a scope."""

from random import Random

from atomics import SPACES, UPDATES, Case, check_all, retried
from values import DOUBLE, FLOAT, INT, LONG, UINT, ULONG

random = Random(1)


def call(name, arguments, orders=("relaxed", "acquire", "release", "acq_rel", "seq_cst")):
    """In one of a builtin's three forms."""
    order = f"memory_order_{random.choice(orders)}"
    if "compare" in name:
        order += ", memory_order_relaxed"
    scope = f"memory_scope_{random.choice(['work_group', 'device', 'all_svm_devices'])}"
    suffix, more = random.choice([("", ""), ("_explicit", f", {order}"), ("_explicit", f", {order}, {scope}")])
    return f"atomic_{name}{suffix}({arguments}{more})"


READS, WRITES = ["relaxed", "acquire", "seq_cst"], ["relaxed", "release", "seq_cst"]

cases = []
for space in SPACES:
    for type_ in [INT, UINT, LONG, ULONG, FLOAT, DOUBLE]:
        word = (type_, f"volatile atomic_{type_}", space)
        statements = [(f"old = {call('exchange', 'p, x')}", UPDATES["exchange"])]
        statements += [
            retried(call(f"compare_exchange_{kind}", "p, &old, wanted"), type_) for kind in ["strong", "weak"]
        ]
        if not type_.is_float:
            for name in ["add", "sub", "and", "or", "xor", "min", "max"]:
                statements.append((f"old = {call(f'fetch_{name}', 'p, x')}", UPDATES[name]))
        cases += [Case(statement, *word, update) for statement, update in statements]
        # With one work-item, a load and a store are an exchange.
        for store in [call("store", "p, x", WRITES), "atomic_init(p, x)"]:
            cases.append(Case(f"old = {call('load', 'p', READS)}; {store}", *word, UPDATES["exchange"], group_size=1))

    flag = (INT, "volatile atomic_flag", space)
    test_and_set = f"old = {call('flag_test_and_set', 'p')}"
    cases.append(Case(test_and_set, *flag, lambda old, x: 1, initial=0))
    clear = f"{test_and_set}; {call('flag_clear', 'p', WRITES)}"
    cases.append(Case(clear, *flag, lambda old, x: 0, group_size=1, initial=1))
check_all(cases)
