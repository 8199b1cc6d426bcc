# RUN: python3 %s
"""`all`, `any`, `all_equal` and `elect`, in OpenCL C and SPIR-V."""

from collectives import Case, check_all, for_all, on_one_gpu_each, predicates, same_truth, spirv
from values import FLOATS, INT, SCALARS, UINT


def vote(call, decide, **details):
    def reference(team):
        return for_all(decide(team.x.values()), team)

    return Case(f"!!{call}", INT, reference, values=predicates, **details)


def all_equal(call, type_, **details):
    def values(random, count):
        chosen = [type_.any_value(random)] * count
        if random.random() < 0.5:
            # The two differ in the high bits alone.
            other = -chosen[0] if type_.is_float else type_.wrap(chosen[0] + (1 << type_.bits - 1))
            chosen[random.randrange(count)] = other
        return chosen

    def reference(team):
        return for_all(len(set(team.x.values())) == 1, team)

    return Case(call, type_, reference, UINT, values, matches=same_truth, diverges=True, **details)


def zeros_are_equal(type_):
    def zeros(random, count):
        return random.choices([0.0, -0.0], k=count)

    return Case("!!sub_group_non_uniform_all_equal(x)", type_, lambda team: for_all(1, team), UINT, zeros)


def first_only(team):
    return [lane == team.ids[0] for lane in team.ids]


cases = [
    Case("!!sub_group_elect()", INT, first_only, diverges=True),
    Case(
        "__spirv_GroupNonUniformElect(3)",
        INT,
        first_only,
        diverges=True,
        declaration=spirv("bool", "GroupNonUniformElect", INT),
    ),
]
for decide in [all, any]:
    name = decide.__name__
    cases.append(vote(f"sub_group_{name}(x)", decide))
    cases.append(vote(f"work_group_{name}(x)", decide, spans_work_group=True))
    cases.append(vote(f"sub_group_non_uniform_{name}(x)", decide, diverges=True))
    for family, scope in [("Group", 2), ("Group", 3), ("GroupNonUniform", 3)]:
        builtin = family + name.title()
        details = {"spans_work_group": scope == 2, "diverges": family != "Group"}
        declaration = spirv("bool", builtin, INT, "bool")
        cases.append(vote(f"__spirv_{builtin}({scope}, x != 0)", decide, declaration=declaration, **details))

typed = [zeros_are_equal(type_) for type_ in FLOATS]
for type_ in SCALARS:
    typed.append(all_equal("sub_group_non_uniform_all_equal(x)", type_))
    declaration = spirv("bool", "GroupNonUniformAllEqual", INT, type_)
    typed.append(all_equal("__spirv_GroupNonUniformAllEqual(3, x)", type_, declaration=declaration))
check_all(cases + on_one_gpu_each(typed))
