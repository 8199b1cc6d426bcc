# RUN: python3 %s
"""Collectives in the interpreter, which unlike the simulator knows poison. Neither PoCL nor Oclgrind has them."""

from arithmetic import KINDS, arithmetic_case
from collectives import Case, any_members, check_all, for_all, one_member, predicates, same_truth, value_of_n
from interpreter import Interpreted
from values import FLOAT, INT, ULONG


def vote(rule):
    return lambda team: for_all(rule(team.x.values()), team)


# The last sub-group is not full.
details = {"shapes": [(7, 11)]}
cases = [Case("sub_group_shuffle(x, n)", ULONG, value_of_n, operands=any_members, **details)]
cases.append(Case("sub_group_broadcast(x, n)", FLOAT, value_of_n, operands=one_member, **details))
for scope in ["sub_group", "work_group"]:
    details["spans_work_group"] = scope == "work_group"
    for kind, name, type_ in zip(KINDS, ["min", "max", "add"], [FLOAT, INT, ULONG], strict=True):
        cases.append(arithmetic_case(f"{scope}_{kind}_{name}(x)", type_, name, kind, **details))
    for rule in [all, any]:
        call = f"{scope}_{rule.__name__}(x)"
        cases.append(Case(call, INT, vote(rule), values=predicates, matches=same_truth, **details))
check_all(cases, engine=Interpreted)
