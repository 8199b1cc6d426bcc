"""Numbers the places where lanes meet, so that the scheduler can tell which lanes are behind and let them catch up."""

import math
import re

FUNCTION = re.compile(r"^(define [^\n]*?@([\w.$]+)\([^\n]*\n)(.*?)^}", re.MULTILINE | re.DOTALL)
CALLEE = re.compile(r"\bcall [^@\n]*@([\w.$]+)\(")
LANE_INSTRUCTION = re.compile(
    r"nvvm_(shfl|vote|activemask|bar)|amdgcn_(ballot|wave_shuffle|ds_bpermute|wave_barrier|s_barrier|readfirstlane)"
)
DECLARATIONS = """
declare void @simulator_reach(i32)
declare void @simulator_enter()
declare void @simulator_leave()
declare void @simulator_converge()
"""
CONVERGE = "  call void @simulator_converge()"


def split_blocks(body):
    blocks = {"": []}
    lines = blocks[""]
    for line in body.splitlines():
        if label := re.match(r'([\w.$-]+|"[^"]*"):', line):
            if not lines:
                del blocks[""]
            lines = blocks[label[1]] = []
        lines.append(line)
    return blocks


def reverse_postorder(successors):
    entry = next(iter(successors))
    finished, seen, path = [], {entry}, [(entry, iter(successors[entry]))]
    while path:
        block, remaining = path[-1]
        following = next((each for each in remaining if each not in seen), None)
        if following is None:
            finished.append(block)
            path.pop()
        else:
            seen.add(following)
            path.append((following, iter(successors[following])))
    return finished[::-1]


def order_blocks(blocks):
    """Returns a sort key for each block, by which edges lead forward and a loop stays together, and the loop heads."""
    successors = {name: re.findall(r'label %([\w.$-]+|"[^"]*")', "\n".join(lines)) for name, lines in blocks.items()}
    rank = {name: index for index, name in enumerate(reverse_postorder(successors))}
    predecessors = {name: [] for name in rank}
    for name in rank:
        for following in successors[name]:
            predecessors[following].append(name)

    enclosing_loops = {name: [] for name in rank}
    heads = set()
    for head, head_rank in rank.items():
        pending = [latch for latch in predecessors[head] if rank[latch] >= head_rank]
        if not pending:
            continue
        heads.add(head)
        members = {head}
        while pending:
            member = pending.pop()
            if member not in members and rank[member] > head_rank:
                members.add(member)
                pending += predecessors[member]
        for member in members:
            enclosing_loops[member].append(head_rank)
    return {name: (*enclosing_loops[name], rank[name]) for name in rank}, heads


def is_meeting(line):
    callee = CALLEE.search(line)
    return " = cmpxchg " in line or bool(callee and LANE_INSTRUCTION.match(callee[1]))


def mark_function(body, meeting_functions):
    blocks = split_blocks(body)
    keys, heads = order_blocks(blocks)
    places = []

    def reach(*key):
        places.append(key)
        return key

    marked = []
    for name, lines in blocks.items():
        if name not in keys:
            marked += lines
            continue
        starts_loop = name in heads
        for index, line in enumerate(lines):
            if starts_loop and index > 0 and " = phi " not in line:
                # Placed after the loop's body, so that no lane starts a round before all have ended the last.
                marked += [reach(*keys[name][:-1], math.inf), CONVERGE]
                starts_loop = False
            callee = CALLEE.search(line)
            if callee and callee[1] in meeting_functions:
                marked += [reach(*keys[name], index), "  call void @simulator_enter()"]
                marked += [line, "  call void @simulator_leave()"]
            elif " = cmpxchg " in line:
                # Every lane has loaded the old value by now, so all but one must try again.
                marked += [reach(*keys[name], index), CONVERGE, line]
            elif is_meeting(line):
                marked += [reach(*keys[name], index), line]
            else:
                marked.append(line)

    calls = {key: f"  call void @simulator_reach(i32 {number})" for number, key in enumerate(sorted(places), 1)}
    return "".join(calls.get(line, line) + "\n" for line in marked)


def find_meeting_functions(module):
    bodies = {name: body for _, name, body in FUNCTION.findall(module)}
    callees = {name: set(CALLEE.findall(body)) for name, body in bodies.items()}
    found = {name for name, body in bodies.items() if any(map(is_meeting, body.splitlines()))}
    while callers := {name for name in bodies if name not in found and callees[name] & found}:
        found |= callers
    return found


def mark_meetings(module):
    meeting_functions = find_meeting_functions(module)

    def mark(function):
        header, name, body = function.groups()
        if name not in meeting_functions:
            return function[0]
        return header + mark_function(body, meeting_functions) + "}"

    return FUNCTION.sub(mark, module) + DECLARATIONS
