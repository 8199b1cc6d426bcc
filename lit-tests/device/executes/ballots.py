# RUN: python3 %s
"""Ballots, the functions that read one, and the masks of a lane, in OpenCL C and SPIR-V."""

import operator

from collectives import Case, check_all, for_all, predicates, spirv
from values import INT, UINT

BALLOT = UINT.vector(4)


def to_ballot(lanes):
    bits = sum(1 << lane for lane in lanes)
    return tuple(bits >> 32 * word & UINT.highest for word in range(4))


def lanes_in(ballot, team):
    """Bits beyond the sub-group stand for no lane."""
    return [lane for lane in range(team.size) if ballot[lane // 32] >> lane % 32 & 1]


def ballot(team):
    return for_all(to_ballot(lane for lane in team.ids if team.x[lane]), team)


def one_ballot(random, count):
    return [BALLOT.any_value(random)] * count


def any_lanes(random, team):
    return [random.randrange(team.size) for _ in team.ids]


def reader(call, read, declaration=""):
    """`read` takes the lanes in the ballot, the caller's lane and its `n`."""

    def reference(team):
        lanes = lanes_in(team.x[team.ids[0]], team)
        return [read(lanes, lane, team.n[lane]) for lane in team.ids]

    return Case(call, BALLOT, reference, UINT, one_ballot, any_lanes, diverges=True, declaration=declaration)


def mask(call, relation, declaration=""):
    def reference(team):
        return [(team.size, [other for other in range(team.size) if relation(other, lane)]) for lane in team.ids]

    def matches(result, wanted):
        size, lanes = wanted
        return tuple(map(operator.and_, result, to_ballot(range(size)))) == to_ballot(lanes)

    return Case(call, INT, reference, BALLOT, matches=matches, declaration=declaration)


# OpenCL C's call, SPIR-V's name, result and arguments, and the reference.
READERS = [
    ("!!sub_group_inverse_ballot(x)", "InverseBallot", "bool", "x", lambda lanes, lane, n: lane in lanes),
    ("!!sub_group_ballot_bit_extract(x, n)", "BallotBitExtract", "bool", "x, n", lambda lanes, lane, n: n in lanes),
    ("sub_group_ballot_bit_count(x)", "BallotBitCount", UINT, "0, x", lambda lanes, lane, n: len(lanes)),
    (
        "sub_group_ballot_inclusive_scan(x)",
        "BallotBitCount",
        UINT,
        "1, x",
        lambda lanes, lane, n: sum(other <= lane for other in lanes),
    ),
    (
        "sub_group_ballot_exclusive_scan(x)",
        "BallotBitCount",
        UINT,
        "2, x",
        lambda lanes, lane, n: sum(other < lane for other in lanes),
    ),
    ("sub_group_ballot_find_lsb(x)", "BallotFindLSB", UINT, "x", lambda lanes, lane, n: min(lanes, default=None)),
    ("sub_group_ballot_find_msb(x)", "BallotFindMSB", UINT, "x", lambda lanes, lane, n: max(lanes, default=None)),
]
ARGUMENT_TYPES = {"x": BALLOT, "n": UINT}

spirv_ballot = spirv(BALLOT, "GroupNonUniformBallot", INT, "bool")
cases = [
    Case(call, INT, ballot, BALLOT, predicates, diverges=True, declaration=spirv_ballot)
    for call in ["sub_group_ballot(x)", "__spirv_GroupNonUniformBallot(3, x != 0)"]
]
for call, name, result, arguments, read in READERS:
    parameters = [ARGUMENT_TYPES.get(argument, INT) for argument in arguments.split(", ")]
    declaration = spirv(result, f"GroupNonUniform{name}", INT, *parameters)
    cases += [reader(call, read), reader(f"__spirv_GroupNonUniform{name}(3, {arguments})", read, declaration)]
for name in ["eq", "ge", "gt", "le", "lt"]:
    builtin = f"BuiltInSubgroup{name.title()}Mask"
    cases.append(mask(f"get_sub_group_{name}_mask()", getattr(operator, name)))
    cases.append(mask(f"__spirv_{builtin}()", getattr(operator, name), spirv(BALLOT, builtin, "void")))
check_all(cases)
