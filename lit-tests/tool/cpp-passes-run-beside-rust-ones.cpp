// RUN: clang++ -std=c++17 -fno-rtti -shared -fPIC -I%llvm_include %s -o %t.so
// RUN: inkpass-opt -load-pass-plugin %t.so -word=hello '-passes=gpu-lower,function(sroa,label)' -S %S/Inputs/kernels.ll | FileCheck %s
// RUN: not inkpass-opt -load-pass-plugin %s %S/Inputs/kernels.ll 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: echo 'void absent(); void f() { absent(); }' | clang -xc -shared -fPIC - -o %t.needy.so
// RUN: not inkpass-opt -load-pass-plugin %t.needy.so %S/Inputs/kernels.ll 2>&1 | FileCheck %s --check-prefix=NEEDY

// A plugin may add to `default<O2>`, and nobody knows what it reads.
// RUN: echo 'define amdgpu_kernel void @k() { ret void }' > %t.ll
// RUN: rm -rf %t.cache && inkpass-opt -load-pass-plugin %t.so --gpu=gfx90a -mtriple=amdgcn-amd-amdhsa --cache-dir %t.cache %t.ll -o %t.hsaco
// RUN: test ! -e %t.cache

// CHECK: _with_offset
// CHECK: "label"="hello"
// NONE: error: cannot load the plugin
// NEEDY: error: cannot load the plugin {{.*}}: undefined symbol: absent

#include "llvm/IR/Dominators.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

static cl::opt<std::string> Word("word");

struct Label : PassInfoMixin<Label> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) {
    if (AM.getResult<DominatorTreeAnalysis>(F).getRoot())
      F.addFnAttr("label", Word);
    return PreservedAnalyses::none();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "label", "1", [](PassBuilder &PB) {
            PB.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes, auto) {
              if (Name == "label")
                Passes.addPass(Label());
              return Name == "label";
            });
          }};
}
