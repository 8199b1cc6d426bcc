// LLVM's own cloner, which a test holds copy_body.cpp to. Nothing else calls this.
#include "shim.h"

#include "llvm/Transforms/Utils/Cloning.h"

extern "C" void ink_clone_as_llvm_does(Function *New, Function *Old) {
  ValueToValueMapTy Map;
  for (Argument &A : Old->args())
    Map[&A] = New->getArg(A.getArgNo());
  SmallVector<ReturnInst *, 4> Returns;
  CloneFunctionInto(New, Old, Map, CloneFunctionChangeType::GlobalChanges, Returns);
}
