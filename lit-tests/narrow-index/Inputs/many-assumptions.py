"""Prints a function with the given number of assumptions about one value, all on one side of a branch."""

import sys

print('target triple = "nvptx64-nvidia-cuda"')
print("define void @f(i64 %n, i1 %is_checked, ptr %out) {")
print("br i1 %is_checked, label %checked, label %unchecked")
print("checked:")
for number in range(int(sys.argv[1])):
    print(f"%fits{number} = icmp ult i64 %n, {5000 + number}")
    print(f"call void @llvm.assume(i1 %fits{number})")
    print(f"%part{number} = udiv i64 %n, {number + 3}")
    print(f"%short{number} = trunc i64 %part{number} to i32")
    print(f"store volatile i32 %short{number}, ptr %out")
print("br label %unchecked")
print("unchecked:")
print("%third = udiv i64 %n, 3")
print("store volatile i64 %third, ptr %out")
print("ret void")
print("}")
