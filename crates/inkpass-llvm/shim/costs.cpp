// What the target says about code: costs and uniformity. And how often each block runs.
#include "versions.h"

#include "llvm-c/Core.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Target/TargetMachine.h"

using Manager = FunctionAnalysisManager;

static TTI::TargetCostKind costKind(ink::CostKind Kind) {
  switch (Kind) {
  case ink::CostKind::Throughput: return TTI::TCK_RecipThroughput;
  case ink::CostKind::Latency: return TTI::TCK_Latency;
  case ink::CostKind::Size: return TTI::TCK_CodeSize;
  case ink::CostKind::SizeAndLatency: break;
  }
  return TTI::TCK_SizeAndLatency;
}

// Negative if the target cannot do it.
static int64_t number(InstructionCost Cost) { return Cost.isValid() ? versions::validCost(Cost) : -1; }

struct RawFrequency {
  double Relative;
  uint64_t Count;
  bool HasCount;
};

extern "C" {

// `Late` is null, or the machine that the manager lacks. Other results point to this one, so it is changed in place.
TTI *ink_target_costs(Manager *AM, Function *F, TargetMachine *Late) {
  TTI &Costs = AM->getResult<TargetIRAnalysis>(*F);
  if (Late)
    Costs = Late->getTargetTransformInfo(*F);
  return &Costs;
}

int64_t ink_instruction_cost(TTI *T, Instruction *I, ink::CostKind Kind) { return number(T->getInstructionCost(I, costKind(Kind))); }

int64_t ink_binary_cost(TTI *T, LLVMOpcode Opcode, Type *Ty, ink::CostKind Kind) {
  switch (Opcode) {
#define HANDLE_BINARY_INST(NUMBER, NAME, CLASS)                                                                        \
  case LLVM##NAME: return number(T->getArithmeticInstrCost(NUMBER, Ty, costKind(Kind)));
#include "llvm/IR/Instruction.def"
  default: return -1;
  }
}

uint64_t ink_register_bits(TTI *T, ink::RegisterKind Kind) {
  auto Wanted = Kind == ink::RegisterKind::Scalar ? TTI::RGK_Scalar : Kind == ink::RegisterKind::Vector ? TTI::RGK_FixedWidthVector : TTI::RGK_ScalableVector;
  return T->getRegisterBitWidth(Wanted).getKnownMinValue();
}

unsigned ink_register_count(TTI *T, bool Vector) { return T->getNumberOfRegisters(T->getRegisterClassForType(Vector)); }
bool ink_holds_scalable_vector(Type *Ty) { return Ty->isScalableTy(); }
bool ink_has_scalable_vectors(TTI *T) { return T->supportsScalableVectors(); }
bool ink_is_legal_type(TTI *T, Type *Ty) { return T->isTypeLegal(Ty); }
bool ink_is_legal_add_immediate(TTI *T, int64_t Immediate) { return T->isLegalAddImmediate(Immediate); }
unsigned ink_flat_address_space(TTI *T) { return T->getFlatAddressSpace(); }
bool ink_is_free_address_space_cast(TTI *T, unsigned From, unsigned To) { return T->isNoopAddrSpaceCast(From, To); }
bool ink_has_divergence(TTI *T, Function *F) { return T->hasBranchDivergence(F); }

UniformityInfo *ink_uniformity(Manager *AM, Function *F) { return &AM->getResult<UniformityInfoAnalysis>(*F); }
bool ink_is_uniform(UniformityInfo *U, Value *V) { return U->isUniform(V); }
bool ink_is_uniform_use(UniformityInfo *U, Instruction *User, unsigned Index) { return !U->isDivergentUse(User->getOperandUse(Index)); }
bool ink_is_uniform_branch(UniformityInfo *U, BasicBlock *B) { return !U->hasDivergentTerminator(*B); }

// Fills in one of `Blocks` for each block, and one of `Edges` for each successor of each. The manager's own results
// would not do: they outlive a change to a condition or to `!prof`.
void ink_frequencies(Manager *AM, Function *F, RawFrequency *Blocks, double *Edges) {
  LoopInfo &Loops = AM->getResult<LoopAnalysis>(*F);
  BranchProbabilityInfo Branches(*F, Loops, &AM->getResult<TargetLibraryAnalysis>(*F), &AM->getResult<DominatorTreeAnalysis>(*F));
  BlockFrequencyInfo Frequencies(*F, Branches, Loops);
  double Entry = Frequencies.getEntryFreq().getFrequency();
  for (BasicBlock &B : *F) {
    std::optional<uint64_t> Count = Frequencies.getBlockProfileCount(&B);
    *Blocks++ = {Frequencies.getBlockFreq(&B).getFrequency() / Entry, Count.value_or(0), Count.has_value()};
    for (unsigned Index = 0, End = succ_size(&B); Index < End; ++Index)
      *Edges++ = double(Branches.getEdgeProbability(&B, Index).getNumerator()) / BranchProbability::getDenominator();
  }
}
}
