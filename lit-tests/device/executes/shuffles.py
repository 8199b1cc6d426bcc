# RUN: python3 %s
"""Each lane takes another's value: shuffles and rotations in OpenCL C and SPIR-V, and Intel's."""

from collectives import Case, any_members, check_all, for_all, on_one_gpu_each, spirv, value_of_n
from values import CHAR, DOUBLE, FLOAT, HALF, INT, SHORT, UCHAR, UINT, ULONG

CLUSTER = 8


def one_distance(random, team):
    return for_all(random.randrange(random.choice([4, team.lanes])), team)


def any_distances(random, team):
    return [random.randrange(team.lanes) for _ in team.ids]


def taking_from(source):
    """A lane that is absent or inactive has no value to take."""
    return lambda team: [team.x.get(source(lane, team.n[lane], team.lanes)) for lane in team.ids]


def rotated_in_cluster(lane, distance, lanes):
    return lane - lane % CLUSTER + (lane + distance) % CLUSTER


def distance_in_cluster(random, team):
    return for_all(random.randrange(CLUSTER), team)


def down_into_next(team):
    """Intel's relative shuffles go on into a second value: the next `y` going down, and the previous `x` going up."""
    sources = [lane + team.n[lane] for lane in team.ids]
    return [team.x.get(source) if source < team.lanes else team.y.get(source - team.lanes) for source in sources]


def up_into_previous(team):
    sources = [lane - team.n[lane] for lane in team.ids]
    return [team.y.get(source) if source >= 0 else team.x.get(source + team.lanes) for source in sources]


# OpenCL C's name, SPIR-V's, the reference and `n`.
SHUFFLES = [
    ("shuffle", "Shuffle", value_of_n, any_members),
    ("shuffle_xor", "ShuffleXor", taking_from(lambda lane, n, lanes: lane ^ n), one_distance),
    ("shuffle_up", "ShuffleUp", taking_from(lambda lane, n, lanes: lane - n), one_distance),
    ("shuffle_down", "ShuffleDown", taking_from(lambda lane, n, lanes: lane + n), one_distance),
    ("rotate", "RotateKHR", taking_from(lambda lane, n, lanes: (lane + n) % lanes), one_distance),
]


def cases_for(type_):
    cases = []

    def add(call, reference, operands, declaration="", diverges=True):
        cases.append(Case(call, type_, reference, operands=operands, declaration=declaration, diverges=diverges))

    for name, spirv_name, reference, operands in SHUFFLES:
        if type_.length == 1:
            add(f"sub_group_{name}(x, n)", reference, operands)
        builtin = f"GroupNonUniform{spirv_name}"
        add(f"__spirv_{builtin}(3, x, n)", reference, operands, spirv(type_, builtin, INT, type_, UINT))

    clustered = [taking_from(rotated_in_cluster), distance_in_cluster]
    if type_.length == 1:
        add(f"sub_group_clustered_rotate(x, n, {CLUSTER})", *clustered)
    declaration = spirv(type_, "GroupNonUniformRotateKHR", INT, type_, UINT, UINT)
    add(f"__spirv_GroupNonUniformRotateKHR(3, x, n, {CLUSTER}u)", *clustered, declaration)

    for name, reference, operands, values in [
        ("Shuffle", value_of_n, any_members, ["x"]),
        ("ShuffleXor", taking_from(lambda lane, n, lanes: lane ^ n), any_distances, ["x"]),
        ("ShuffleDown", down_into_next, any_distances, ["x", "y"]),
        ("ShuffleUp", up_into_previous, any_distances, ["x", "y"]),
    ]:
        builtin = f"Subgroup{name}INTEL"
        declaration = spirv(type_, builtin, *[type_] * len(values), UINT)
        add(f"__spirv_{builtin}({', '.join(values)}, n)", reference, operands, declaration, diverges=False)
    return cases


types = [CHAR, SHORT, ULONG, HALF, FLOAT, DOUBLE, UCHAR.vector(3), FLOAT.vector(4)]
check_all(cases_for(UINT) + on_one_gpu_each([case for type_ in types for case in cases_for(type_)]))
