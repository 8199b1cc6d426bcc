"""Runs what `inkpass-opt --gpu -S` gives in the interpreter of docs/validation.md.

The tool only compares two modules. So a launch becomes a kernel that holds the arguments and ends by passing the output
to an outside function. It is compared with a kernel that does nothing, and the difference lists the bytes.
"""

import functools
import math
import re
import struct
import subprocess
from pathlib import Path

from images import Image
from simulator.assembly import replace_assembly
from simulator.program import LANES, LaunchError, compile_for_gpu, run, scratch_folder, three
from simulator.retarget import adapt_images
from values import Buffer

# The interpreter takes vectors up to this length.
CHUNK = 4096
# The second version may take four times the steps of the first. The first may take 30000, and ten for each of its
# instructions, for each of up to 16 work-items of one or two groups. So the first is padded, and spins for most of that.
PADDING, SPINS, MOST_SPINNERS = 4000, 12_000, 8
ITEMS_PER_EFFORT = 128

KERNEL = re.compile(r"^define .*\b(?:ptx|amdgpu)_kernel void @(\w+)\((.*%[\w.]+|)\)", re.MULTILINE)
LAUNCH = """
define {convention} void @launch() {attributes} !reqd_work_group_size !{{i32 {size[0]}, i32 {size[1]}, i32 {size[2]}}} {{
start:
  br label %round
round:
  %count = phi i32 [0, %start], [%next, %round]
  {round}
  %next = add i32 %count, 1
  %is_last = icmp eq i32 %next, {rounds}
  br i1 %is_last, label %end, label %round
end:
  {end}
  ret void
}}
"""
NVIDIA = {"convention": "ptx_kernel", "barrier": "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"}
AMD = {"convention": "amdgpu_kernel", "barrier": "call void @llvm.amdgcn.s.barrier()"}

# What the interpreter picks for itself, or does not know.
STAND_INS = re.compile(
    r"@llvm\.(nvvm\.read\.ptx\.sreg\.n?ctaid\.[xyz]|amdgcn\.(?:workgroup\.id\.[xyz]|dispatch\.ptr|wave\.shuffle\.i32)"
    r"|nvvm\.(?!read\.|shfl\.|vote\.|bar|membar\.)[\w.]+)"
)
# The interpreter does not say where lanes that have parted meet again, so no kernel that is run here may part them.
NVIDIA_FUNCTIONS = """
define i32 @nvvm_activemask() convergent {
  %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  ret i32 %lanes
}
"""
AMD_FUNCTIONS = """
define ptr addrspace(4) @amdgcn_dispatch_ptr() { ret ptr addrspace(4) @packet }
define i32 @amdgcn_wave_shuffle_i32(i32 %value, i32 %lane) convergent {
  %address = shl i32 %lane, 2
  %result = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %value)
  ret i32 %result
}
"""


def as_string(data):
    return f'[{len(data)} x i8] c"' + "".join(f"\\{byte:02X}" for byte in data) + '"'


def variable(name, space, buffer, others=()):
    """A word that holds the address of one of `others` leads to that one's variable."""
    names, data = {other.address: f"@buffer{other.address}" for other in others}, buffer.data
    fields = [as_string(data)]
    if names:
        words = struct.unpack_from(f"{len(data) // 8}Q", data)
        fields = [f"i64 ptrtoint (ptr addrspace(1) {names[it]} to i64)" if it in names else f"i64 {it}" for it in words]
        fields.append(as_string(data[8 * len(words) :]))
    types = [re.match(r"i64|\[.*?\]", field)[0] for field in fields]
    value = f"<{{ {', '.join(types)} }}> <{{ {', '.join(fields)} }}>"
    return f"{name} = internal addrspace({space}) global {value}, align {Buffer.ALIGNMENT}"


def pass_argument(parameter, argument):
    """The operand, and the variables that it needs."""
    type_ = re.match(r"ptr addrspace\(\d+\)|\w+", parameter)[0]
    if isinstance(argument, Image):
        parts = [argument.descriptor, *argument.objects, argument.memory]
        variables = [
            variable(f"@buffer{part.address}", 1, part, [] if part is argument.memory else parts) for part in parts
        ]
        return cast(f"@buffer{argument.descriptor.address}", type_), variables
    if isinstance(argument, Buffer):
        return cast(f"@buffer{argument.address}", type_), [variable(f"@buffer{argument.address}", 1, argument)]
    value = getattr(argument, "argument", argument)
    if by_memory := re.search(r"by(val|ref)\(\[.*?\]\)", parameter):
        definition = f"@offset = internal addrspace(1) constant {as_string(bytes(value))}, align 16"
        return cast("@offset", type_, by_memory[0]), [definition]
    if type_.startswith("ptr"):
        return f"{type_} inttoptr (i64 {value.value} to {type_})", []
    return f"{type_} {value.value}", []


def cast(name, type_, attribute=""):
    value = name if type_ == "ptr addrspace(1)" else f"addrspacecast (ptr addrspace(1) {name} to {type_})"
    return f"{type_} {attribute} {value}"


def grid_functions(is_nvidia, groups, size, dimensions):
    """The interpreter runs one group, which plays each of the grid's in turn."""
    text = "@group = internal addrspace(1) global i32 0\n"
    for axis, letter in enumerate("xyz"):
        name = f"nvvm_read_ptx_sreg_ctaid_{letter}" if is_nvidia else f"amdgcn_workgroup_id_{letter}"
        text += f"""define i32 @{name}() {{
            %linear = load i32, ptr addrspace(1) @group
            %outer = udiv i32 %linear, {math.prod(groups[:axis])}
            %id = urem i32 %outer, {groups[axis]}
            ret i32 %id
        }}
        define i32 @nvvm_read_ptx_sreg_nctaid_{letter}() {{ ret i32 {groups[axis]} }}\n"""
    if is_nvidia:
        return text + NVIDIA_FUNCTIONS
    global_size = [count * each for count, each in zip(groups, size, strict=True)]
    packet = struct.pack("2xH3H2x3I40x", dimensions, *size, *global_size)
    return text + f"@packet = internal addrspace(4) constant {as_string(packet)}, align 64\n" + AMD_FUNCTIONS


def report_function(buffer):
    """Poison becomes arbitrary bytes, as padding may hold it."""
    lines, chunks = ["declare void @finish(...) noreturn nounwind", "define internal void @report() {"], []
    for start in range(0, buffer.size, CHUNK):
        type_ = f"<{min(CHUNK, buffer.size - start)} x i8>"
        place = f"getelementptr (i8, ptr addrspace(1) @buffer{buffer.address}, i64 {start})"
        lines.append(f"%bytes{start} = load {type_}, ptr addrspace(1) {place}, align 1")
        lines.append(f"%chosen{start} = freeze {type_} %bytes{start}")
        chunks.append(f"{type_} %chosen{start}")
    return "\n".join([*lines, f"call void (...) @finish({', '.join(chunks)})", "unreachable", "}\n"])


@functools.cache
def nvidia_hardware():
    """The simulator's textures and arithmetic instructions, as IR for any target."""
    path = Path(scratch_folder().name) / "hardware.ll"
    options = ["-O1", "-fno-math-errno", "-ffp-contract=off", "-Xclang", "-no-enable-noundef-analysis"]
    module = run("clang", *options, "-S", "-emit-llvm", "-o", "-", Path(__file__).with_suffix(".c"))
    path.write_text(re.sub(r'^(target|!llvm\.) ?.*| "[\w-]+"="[^"]*"', "", module, flags=re.MULTILINE))
    return path


def as_on_hardware(module):
    """The interpreter gives any result where the back end may round in several ways. This picks one."""
    module = re.sub(r" (contract|afn|reassoc)\b|, !fpmath !\d+", "", module)
    module = re.sub(r"^declare .*@llvm\.fmuladd\..*", "", module, flags=re.MULTILINE)
    return module.replace("@llvm.fmuladd.", "@llvm.fma.")


def compare(before, after):
    paths = [Path(scratch_folder().name) / name for name in ["before.ll", "after.ll"]]
    for path, module in zip(paths, [before, after], strict=True):
        path.write_text(module)
    command = ["inkpass-opt", "-v", paths[0], "--validate-against", paths[1]]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


class Interpreted:
    """As the simulator's `Program`, but only the first argument is read back, and nothing can be printed."""

    engine = "interpreter"

    def __init__(self, source, gpu, level="-O2"):
        self.gpu, self.lanes = gpu, LANES[gpu]
        self.is_nvidia = gpu.startswith("sm_")
        module = compile_for_gpu(source, gpu, level)
        self.kernels = dict(KERNEL.findall(module))
        # A difference counts only if both versions make the same atomic operations. No work-item is interrupted in one.
        module = run("opt", "-S", "-passes=lower-atomic", text=module)
        # Only a host may call a kernel.
        module = as_on_hardware(re.sub(r" (ptx|amdgpu)_kernel\b", "", module))
        module = STAND_INS.sub(lambda intrinsic: "@" + intrinsic[1].replace(".", "_"), replace_assembly(module))
        self.module = adapt_images(module.replace(" immarg", ""))
        if self.is_nvidia:
            hardware = ["--only-needed", nvidia_hardware()]
            self.module = run("llvm-link", "--suppress-warnings", "-S", "-", *hardware, text=self.module)
        self.module = re.sub(r"^declare .*@(amdgcn_|nvvm_read_|nvvm_activemask).*", "", self.module, flags=re.MULTILINE)
        self.processor = " ".join(sorted(set(re.findall(r'"target-cpu"="\w+"', module))))

    def launch(self, kernel, groups, group_size, output, *inputs):
        parameters = re.findall(r"(?:^|, )(.*?) %[\w.]+", self.kernels[kernel])
        passed = [pass_argument(*pair) for pair in zip(parameters, [output, *inputs], strict=True)]
        size, vendor = three(group_size), NVIDIA if self.is_nvidia else AMD
        common = self.module + "\n".join(line for _, variables in passed for line in variables) + "\n"
        common += grid_functions(self.is_nvidia, three(groups), size, len(group_size))
        memory = output.memory if isinstance(output, Image) else output
        common += report_function(memory)
        fields = {"convention": vendor["convention"], "attributes": self.processor, "size": size}

        call = f"call void @{kernel}({', '.join(operand for operand, _ in passed)})"
        round_ = f"store i32 %count, ptr addrspace(1) @group\n{call}\n{vendor['barrier']}"
        real = common + LAUNCH.format(round=round_, rounds=math.prod(groups), end="call void @report()", **fields)

        items, effort = math.prod(size), math.ceil(math.prod([*groups, *size]) / ITEMS_PER_EFFORT)
        padding = "".join(f"%padding{index} = add i32 0, 0\n" for index in range(effort * PADDING))
        # Without a barrier only a few of the work-items would be run.
        end = f"{vendor['barrier']}\nret void\npadding:\n{padding}"

        def report(spins):
            return compare(common + LAUNCH.format(round="", rounds=spins, end=end, **fields), real)

        listed = re.search(
            r"after: +calls `finish`\((.*)\)", report(effort * SPINS * min(items, MOST_SPINNERS) // items)
        )
        if not listed:
            # The spinning would be given as the reason.
            raise LaunchError(f"{kernel} on {self.gpu} does not end in the interpreter:\n{report(spins=1)[:2000]}")
        memory.data = bytes(int(byte) % 256 for byte in re.findall(r"i8 (-?\d+)", listed[1]))
        return ""
