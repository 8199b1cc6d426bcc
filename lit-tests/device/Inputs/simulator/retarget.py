"""Rewrites a GPU module's text for the host, where the vendor's intrinsics are functions of runtime/."""

import re

from .assembly import replace_assembly
from .convergence import mark_meetings

DYNAMIC_SHARED_BYTES = 48 * 1024
# As runtime/textures.c numbers them.
SHAPES = {"1d": 0, "2d": 1, "2d_array": 2, "3d": 3}
OPERANDS = {"v4u32_s32": 0, "v4s32_s32": 1, "v4f32_s32": 2}
OPERANDS |= {"i8_zero": 1, "i16_zero": 2, "i32_zero": 4, "v2i32_zero": 8, "v4i32_zero": 16}
IMAGE_INTRINSIC = re.compile(
    r"^declare (.*) @(nvvm_(tex|suld|sust)_(?:unified_|b_)?(2d_array|\dd)_(\w+))\((.*)\).*", re.MULTILINE
)


def place_shared_variable(variable):
    name, definition = variable.groups()
    if definition.startswith("external"):
        return f"{name} = internal alias i8, ptr @dynamic_shared"
    return name + " = " + re.sub(r"(, align \d+.*)?$", r', section "shared_memory"\1', definition, count=1)


def kernel_entry(name, parameters):
    """A function that takes the kernel's arguments as `cuLaunchKernel` does: an array of their addresses."""
    lines, arguments = [f"define void @launch_{name}(ptr %arguments) {{"], []
    for index, parameter in enumerate(re.findall(r"(?:^|, )(.*?) %[\w.]+", parameters)):
        lines.append(f"  %slot{index} = getelementptr ptr, ptr %arguments, i64 {index}")
        lines.append(f"  %address{index} = load ptr, ptr %slot{index}")
        if "byval(" in parameter or "byref(" in parameter:
            arguments.append(f"{parameter} %address{index}")
        else:
            type_ = re.match(r"<.*?>|\w+", parameter)[0]
            lines.append(f"  %value{index} = load {type_}, ptr %address{index}, align 1")
            arguments.append(f"{parameter} %value{index}")
    return "\n".join([*lines, f"  call void @{name}({', '.join(arguments)})", "  ret void", "}\n"])


def image_adapter(declaration):
    """Defines a texture or surface intrinsic, whose types C cannot spell, over arrays of words."""
    result, name, instruction, shape, operand, parameters = declaration.groups()
    types = parameters.split(", ")[1:]
    named = ", ".join(f"{type_} %operand{index}" for index, type_ in enumerate(types))
    lines = [f"define internal {result} @{name}(i64 %handle, {named}) {{"]
    lines.append("  %object = inttoptr i64 %handle to ptr")
    lines += ["  %operands = alloca [8 x i32]", "  %results = alloca [4 x i32]"]
    for index, type_ in enumerate(types):
        lines.append(f"  %slot{index} = getelementptr i32, ptr %operands, i64 {index}")
        lines.append(f"  store {type_} %operand{index}, ptr %slot{index}")
    constants = f"i32 {SHAPES[shape]}, i32 {OPERANDS[operand]}"
    lines.append(f"  call void @simulator_{instruction}(ptr %object, {constants}, ptr %operands, ptr %results)")
    if result == "void":
        lines.append("  ret void")
    else:
        lines += [f"  %result = load {result}, ptr %results", f"  ret {result} %result"]
    return "\n".join([*lines, "}"])


def adapt_images(module):
    module = IMAGE_INTRINSIC.sub(image_adapter, module)
    for instruction in ["tex", "suld", "sust"]:
        module += f"declare void @simulator_{instruction}(ptr, i32, i32, ptr, ptr)\n"
    return module


def retarget(module):
    def replace(pattern, replacement):
        nonlocal module
        module = re.sub(pattern, replacement, module, flags=re.MULTILINE)

    replace(r"^target .*", "")
    replace(r"^(attributes #\d+) = .*", r"\1 = { nounwind }")
    replace(r"^(@\S+) = ([\w ]*addrspace\(3\) .*)", place_shared_variable)
    replace(r",? addrspace\(\d+\)", "")
    replace(r"\baddrspacecast\b", "bitcast")
    replace(r' syncscope\("[\w-]*"\)', "")

    kernels = re.findall(r"^define .*\b(?:ptx|amdgpu)_kernel void @(\w+)\((.*%[\w.]+|)\)", module, re.MULTILINE)
    replace(r" (ptx_kernel|ptx_device|amdgpu_kernel|spir_func)\b", "")

    module = replace_assembly(module)
    replace(r"@llvm\.((?:nvvm|amdgcn)\.[\w.]+)", lambda intrinsic: "@" + intrinsic[1].replace(".", "_"))
    replace(r"^declare .*@(nvvm|amdgcn)_.*", lambda declaration: declaration[0].replace(" immarg", ""))
    replace(r"@vprintf\b", "@cuda_vprintf")

    module = adapt_images(mark_meetings(module))
    module += f'@dynamic_shared = global [{DYNAMIC_SHARED_BYTES} x i8] undef, section "shared_memory", align 128\n'
    return module + "".join(kernel_entry(*kernel) for kernel in kernels)
