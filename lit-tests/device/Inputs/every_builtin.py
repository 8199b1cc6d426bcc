"""Reads clang's opencl-c.h, as `-ast-dump` prints it, and writes OpenCL C that calls each builtin that it declares.

usage: every_builtin.py [PATTERN]   (only the declarations that match)
"""

import re
import sys

# Vendors' extensions, optional extensions, enqueueing from the device, pipes, and multi-sample and mipmapped images.
NOT_SUPPLIED = re.compile(
    r"^(amd_|arm_|intel_|bitfield_|bit_reverse|clock_read|dot_|ndrange_|enqueue_|get_default_queue|is_valid_|printf)"
    r"|^dot .*char|clk_event_t|create_user_event|msaa|mip_levels"
)
DECLARATION = re.compile(r"-FunctionDecl .* (\w+) '(.*?) ?\((.*)\)'")


def is_mipmapped(name, parameters):
    if name.startswith("read_image"):
        return len(parameters) > 3
    return name.startswith("write_image") and len(parameters) > 3


wanted = re.compile(sys.argv[1] if len(sys.argv) > 1 else "")
print("#include <opencl-c.h>\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void idle(void) {}")
for number, (name, result, listed) in enumerate(DECLARATION.findall(sys.stdin.read())):
    parameters = [] if listed == "void" else listed.split(", ")
    if NOT_SUPPLIED.search(f"{name} {listed}") or is_mipmapped(name, parameters):
        continue
    if wanted.search(f"{name}({listed})"):
        declared = ", ".join(f"{ty} a{index}" for index, ty in enumerate(parameters)) or "void"
        passed = ", ".join(f"a{index}" for index in range(len(parameters)))
        print(f"__attribute__((used)) {result} call{number}({declared}) {{ return {name}({passed}); }}")
