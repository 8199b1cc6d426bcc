"""Prints a large module.

usage: generate.py chain|wide COUNT

`chain` is a kernel that reads the global id COUNT calls down. `wide` is a kernel that reads it at once, and COUNT
functions of long, random lines that dce and instcombine both change.
"""

import random
import string
import sys

READ = " %id = call i64 @_Z13get_global_idj(i32 0)\n store i64 %id, ptr @id\n ret void\n"

shape, count = sys.argv[1], int(sys.argv[2])
print('target triple = "nvptx64-nvidia-cuda"')
print("@id = global i64 0")
print("declare i64 @_Z13get_global_idj(i32)")
if shape == "chain":
    print("define ptx_kernel void @kernel() {\n call void @f0()\n ret void\n}")
    for depth in range(count):
        print(f"define void @f{depth}() {{\n call void @f{depth + 1}()\n ret void\n}}")
    print(f"define void @f{count}() {{\n{READ}}}")
else:
    random.seed(0)
    for index in range(count):
        names = ["".join(random.choices(string.ascii_letters, k=900)) for _ in range(31)]
        body = "".join(f" %{names[step + 1]} = add i32 %{names[step]}, 0\n" for step in range(30))
        print(f"define i32 @f{index}(i32 %{names[0]}) {{\n %unused = xor i32 1, 2\n{body} ret i32 %{names[30]}\n}}")
    print(f"define ptx_kernel void @kernel() {{\n{READ}}}")
