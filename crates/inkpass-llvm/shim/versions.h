// All that differs between LLVM 19, 20, 21 and 22 on this side of the shim. src/versions.rs is the other side.
#pragma once

#include "private_members.h"
#include "shim.h"

#include "llvm/ADT/StableHashing.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

// src/versions.rs has this encoding of `memory(...)`.
static_assert(unsigned(IRMemLocation::ArgMem) == 0 && unsigned(IRMemLocation::InaccessibleMem) == 1);
static_assert(unsigned(IRMemLocation::Other) == (LLVM_VERSION_MAJOR >= 21 ? 3 : 2));
static_assert(unsigned(IRMemLocation::Last) == (LLVM_VERSION_MAJOR >= 22 ? 5 : unsigned(IRMemLocation::Other)));
static_assert(unsigned(ModRefInfo::Ref) == 1 && unsigned(ModRefInfo::Mod) == 2);
static_assert(LLVM_PLUGIN_API_VERSION == (LLVM_VERSION_MAJOR >= 22 ? 2 : 1));

#if LLVM_VERSION_MAJOR >= 20
EXPOSE(SafeDivision, SCEVExpander::SafeUDivMode);
#else
EXPOSE(ContentsType, GlobalValue::ValueType);
// A plugin would have tags of its own, and know none of the IR that its host's instrumentation passes it.
extern template struct Any::TypeId<const Module *>;
extern template struct Any::TypeId<const Function *>;
extern template struct Any::TypeId<const Loop *>;
#endif
#if LLVM_VERSION_MAJOR < 22
EXPOSE(ResultLists, FunctionAnalysisManager::AnalysisResultLists);
EXPOSE(ResultIndex, FunctionAnalysisManager::AnalysisResults);
EXPOSE(StandardNames, TargetLibraryInfoImpl::StandardNames);
#endif

namespace versions {

// What changed with LLVM 20.
#if LLVM_VERSION_MAJOR >= 20

using Intrinsic::getOrInsertDeclaration;
using Intrinsic::lookupIntrinsicID;
using PlainDiagnostic = DiagnosticInfoGeneric;

constexpr bool HasAsmVariants = true;
inline void setAsmVariant(MCTargetOptions &O, unsigned Variant) { O.OutputAsmVariant = Variant; }
inline AttributeMask unfitAttributes(Type *T, AttributeSet Attrs) { return AttributeFuncs::typeIncompatible(T, Attrs); }
inline StringRef syncScopeName(LLVMContext &C, SyncScope::ID Id) { return C.getSyncScopeName(Id).value_or(""); }
inline bool hasSameSign(ICmpInst &Compare) { return Compare.hasSameSign(); }
inline void setSameSign(ICmpInst &Compare, bool On) { Compare.setSameSign(On); }
inline void replaceInitializer(GlobalVariable &G, Constant *New) { G.replaceInitializer(New); }
inline void guardDivisions(SCEVExpander &Expander) { Expander.*member(SafeDivision()) = true; }
inline SmallVector<Instruction *, 32> expanded(SCEVExpander &Expander) { return Expander.getAllInsertedInstructions(); }
inline stable_hash hashWords(ArrayRef<stable_hash> Words) { return stable_hash_combine(Words); }
inline bool attributesIntersect(CallBase &A, CallBase &B) { return A.getAttributes().intersectWith(A.getContext(), B.getAttributes()).has_value(); }
inline void intersectAttributes(CallBase &Kept, CallBase &Other) { Kept.tryIntersectAttributes(&Other); }

inline Expected<TargetExtType *> targetType(LLVMContext &C, StringRef Name, ArrayRef<Type *> Types, ArrayRef<unsigned> Integers) {
  auto Made = TargetExtType::getOrError(C, Name, Types, Integers);
  // LLVM checks a type only when it first makes it, and keeps one that it has refused.
  return Made ? TargetExtType::checkParams(*Made) : std::move(Made);
}

#else

struct PlainDiagnostic final : DiagnosticInfo {
  StringRef Text;
  PlainDiagnostic(StringRef Text, DiagnosticSeverity Severity) : DiagnosticInfo(kind(), Severity), Text(Text) {}
  void print(DiagnosticPrinter &To) const override { To << Text; }

  static int kind() {
    static const int Kind = getNextAvailablePluginDiagnosticKind();
    return Kind;
  }
};

constexpr bool HasAsmVariants = false;
inline void setAsmVariant(MCTargetOptions &, unsigned) {}
inline Function *getOrInsertDeclaration(Module *M, Intrinsic::ID Id, ArrayRef<Type *> Overloads) { return Intrinsic::getDeclaration(M, Id, Overloads); }
inline Intrinsic::ID lookupIntrinsicID(StringRef Name) { return Function::lookupIntrinsicID(Name); }
inline AttributeMask unfitAttributes(Type *T, AttributeSet) { return AttributeFuncs::typeIncompatible(T); }
inline bool hasSameSign(ICmpInst &) { return false; }
inline void setSameSign(ICmpInst &, bool) {}
inline void guardDivisions(SCEVExpander &) {}
inline stable_hash hashWords(ArrayRef<stable_hash> Words) { return stable_hash_combine_array(Words.data(), Words.size()); }
inline bool attributesIntersect(CallBase &A, CallBase &B) { return A.getAttributes() == B.getAttributes(); }
inline void intersectAttributes(CallBase &, CallBase &) {}

// The new instructions. This expander cannot guard its divisions, so that is done afterwards.
inline SmallVector<Instruction *, 32> expanded(SCEVExpander &Expander) {
  SmallVector<Instruction *, 32> All = Expander.getAllInsertedInstructions();
  for (Instruction *I : to_vector(All)) {
    if (I->getOpcode() != Instruction::UDiv || isa<ConstantInt>(I->getOperand(1)))
      continue;
    auto *Frozen = new FreezeInst(I->getOperand(1), "", I->getIterator());
    Value *Divisor = IRBuilder<>(I).CreateBinaryIntrinsic(Intrinsic::umax, Frozen, ConstantInt::get(I->getType(), 1));
    I->setOperand(1, Divisor);
    All.append({Frozen, cast<Instruction>(Divisor)});
  }
  return All;
}

inline StringRef syncScopeName(LLVMContext &C, SyncScope::ID Id) {
  SmallVector<StringRef, 16> Names;
  C.getSyncScopeNames(Names);
  return Names[Id];
}

inline void replaceInitializer(GlobalVariable &G, Constant *New) {
  G.*member(ContentsType()) = New->getType();
  G.setInitializer(New);
}

inline Expected<TargetExtType *> targetType(LLVMContext &C, StringRef Name, ArrayRef<Type *> Types, ArrayRef<unsigned> Integers) {
  return TargetExtType::get(C, Name, Types, Integers);
}

#endif

// What changed with LLVM 21.
#if LLVM_VERSION_MAJOR >= 21

constexpr bool HasPrinterOptions = true;
inline void setPrinterOptions(MCTargetOptions &O, ArrayRef<std::string> All) { O.InstPrinterOptions = All; }
// A triple as modules and target machines take it.
inline const Triple &spelled(const Triple &T) { return T; }
inline int64_t validCost(InstructionCost Cost) { return Cost.getValue(); }
inline KnownBits knownBits(Value *V, const SimplifyQuery &Q) { return computeKnownBits(V, Q); }
inline unsigned signBits(Value *V, const SimplifyQuery &Q) { return ComputeNumSignBits(V, Q.DL, Q.AC, Q.CxtI, Q.DT); }
inline bool isPowerOfTwo(Value *V, const SimplifyQuery &Q) { return isKnownToBeAPowerOfTwo(V, false, Q); }
inline bool mayBeCaptured(Value *V) { return PointerMayBeCaptured(V, true); }
inline bool mayBeCapturedBy(Value *V, Instruction *By, DominatorTree *Tree) { return PointerMayBeCapturedBefore(V, true, By, Tree, true); }
inline AttributeList intrinsicAttributes(Intrinsic::ID Id, FunctionType *T) { return Intrinsic::getAttributes(T->getContext(), Id, T); }
inline void upgradeAnnotations(Module &M) { UpgradeNVVMAnnotations(M); }
inline void dropDebugIntrinsics(Module &) {}
template <class Callback> void atVectorizerEnd(PassBuilder &PB, Callback Add) { PB.registerVectorizerEndEPCallback(Add); }

inline DILocation *movedLocation(DILocation &Old, DILocalScope *Scope, DILocation *InlinedAt) {
  return DILocation::get(Old.getContext(), Old.getLine(), Old.getColumn(), Scope, InlinedAt, Old.isImplicitCode(), Old.getAtomGroup(), Old.getAtomRank());
}

inline DILabel *newLabel(DILocation &At, StringRef Name, DIFile *File, unsigned Line, bool IsArtificial) {
  return DILabel::get(At.getContext(), At.getScope(), Name, File, Line, At.getColumn(), IsArtificial, std::nullopt);
}

inline DIType *newComposite(LLVMContext &C, unsigned Tag, StringRef Name, DIType *Base, uint64_t Bits, MDTuple *Elements) {
  return DICompositeType::get(C, Tag, Name, nullptr, 0, nullptr, Base, Bits, 0, 0, DINode::FlagZero, Elements, 0, std::nullopt, nullptr);
}

// Copies metadata, but for the nodes that `IsShared`.
class SharingMapper {
  MetadataPredicate IsShared;
  ValueToValueMapTy State{0};
  ValueMapper Mapper{State, RF_None, nullptr, nullptr, &IsShared};

public:
  explicit SharingMapper(MetadataPredicate IsShared) : IsShared(std::move(IsShared)) {}
  MDNode *map(MDNode &Root) { return Mapper.mapMDNode(Root); }
};

#else

constexpr bool HasPrinterOptions = false;
inline void setPrinterOptions(MCTargetOptions &, ArrayRef<std::string>) {}
inline const std::string &spelled(const Triple &T) { return T.str(); }
inline int64_t validCost(InstructionCost Cost) { return *Cost.getValue(); }
inline KnownBits knownBits(Value *V, const SimplifyQuery &Q) { return computeKnownBits(V, 0, Q); }
inline unsigned signBits(Value *V, const SimplifyQuery &Q) { return ComputeNumSignBits(V, Q.DL, 0, Q.AC, Q.CxtI, Q.DT); }
inline bool isPowerOfTwo(Value *V, const SimplifyQuery &Q) { return isKnownToBeAPowerOfTwo(V, Q.DL, false, 0, Q.AC, Q.CxtI, Q.DT); }
inline bool mayBeCaptured(Value *V) { return PointerMayBeCaptured(V, true, true); }
inline bool mayBeCapturedBy(Value *V, Instruction *By, DominatorTree *Tree) { return PointerMayBeCapturedBefore(V, true, true, By, Tree, true); }
inline AttributeList intrinsicAttributes(Intrinsic::ID Id, FunctionType *T) { return Intrinsic::getAttributes(T->getContext(), Id); }
inline void upgradeAnnotations(Module &) {}
// The reader turns their calls into records, and leaves it to opt's writers to drop the declarations.
inline void dropDebugIntrinsics(Module &M) { M.removeDebugIntrinsicDeclarations(); }
// Rust refuses this point.
template <class Callback> void atVectorizerEnd(PassBuilder &, Callback) {}

inline DILocation *movedLocation(DILocation &Old, DILocalScope *Scope, DILocation *InlinedAt) {
  return DILocation::get(Old.getContext(), Old.getLine(), Old.getColumn(), Scope, InlinedAt, Old.isImplicitCode());
}

inline DILabel *newLabel(DILocation &At, StringRef Name, DIFile *File, unsigned Line, bool) {
  return DILabel::get(At.getContext(), At.getScope(), Name, File, Line);
}

inline DIType *newComposite(LLVMContext &C, unsigned Tag, StringRef Name, DIType *Base, uint64_t Bits, MDTuple *Elements) {
  return DICompositeType::get(C, Tag, Name, nullptr, 0, nullptr, Base, Bits, 0, 0, DINode::FlagZero, Elements, 0, nullptr);
}

// LLVM's mapper cannot ask, so it is told of each shared node before it comes to it.
class SharingMapper {
  std::function<bool(const Metadata *)> IsShared;
  ValueToValueMapTy State{0};
  ValueMapper Mapper{State};

public:
  explicit SharingMapper(decltype(IsShared) IsShared) : IsShared(std::move(IsShared)) {}

  MDNode *map(MDNode &Root) {
    SmallPtrSet<MDNode *, 16> Seen;
    for (SmallVector<MDNode *, 16> Pending{&Root}; !Pending.empty();) {
      MDNode *Node = Pending.pop_back_val();
      if (State.getMappedMD(Node) || !Seen.insert(Node).second)
        continue;
      if (IsShared(Node)) {
        State.MD()[Node].reset(Node);
        continue;
      }
      for (Metadata *Operand : Node->operands())
        if (auto *Inner = dyn_cast_or_null<MDNode>(Operand))
          Pending.push_back(Inner);
    }
    return Mapper.mapMDNode(Root);
  }
};

#endif

// What changed with LLVM 22.
#if LLVM_VERSION_MAJOR >= 22

// A triple as the layer of machine code takes it.
inline const Triple &spelledForMC(const Triple &T) { return T; }
inline std::optional<std::string> dataLayoutOf(const Triple &T) { return T.computeDataLayout(); }
inline void findRecords(Value *V, SmallVectorImpl<DbgVariableRecord *> &Records) { findDbgUsers(V, Records); }
inline SCEVExpander expander(ScalarEvolution &SE, const char *Name, bool KeepsLcssa) { return SCEVExpander(SE, Name, KeepsLcssa); }
inline void finishRemarks(LLVMContext &C) { finalizeLLVMOptimizationRemarks(C); }
inline void upgradeModuleAttributes(Module &M) { copyModuleAttrToFunctions(M); }
inline StringRef standardName(LibFunc Function) { return TargetLibraryInfo::getStandardName(Function); }
inline bool hasVectorLibrary(const TargetMachine *TM) { return TM && TM->Options.VecLib != VectorLibrary::NoLibrary; }
inline TargetLibraryInfoImpl library(const Triple &T, const TargetMachine *TM) { return TargetLibraryInfoImpl(T, TM ? TM->Options.VecLib : VectorLibrary::NoLibrary); }
template <class Analysis> void clearAnalysis(FunctionAnalysisManager &AM, Function &F) { AM.clearAnalysis<Analysis>(F); }

template <class... Rest> PGOOptions profileOptions(std::string Profile, std::string Late, std::string Remapping, std::string Memory, Rest... Settings) {
  return PGOOptions(Profile, Late, Remapping, Memory, Settings...);
}

inline InlineResult canInline(CallBase &Call) {
  InlineFunctionInfo Info;
  return CanInlineCallSite(Call, Info);
}

inline void addRuntimeLibrary(ModuleAnalysisManager &To, Module &M, const TargetOptions &O) {
  To.registerPass([&] { return RuntimeLibraryAnalysis(M.getTargetTriple(), O.ExceptionModel, O.FloatABIType, O.EABIVersion, O.MCOptions.ABIName, O.VecLib); });
}

inline void addRuntimeLibrary(legacy::PassManager &To, Module &M, const TargetOptions &O) {
  To.add(new RuntimeLibraryInfoWrapper(M.getTargetTriple(), O.ExceptionModel, O.FloatABIType, O.EABIVersion, O.MCOptions.ABIName, O.VecLib));
}

#else

inline const std::string &spelledForMC(const Triple &T) { return T.str(); }
inline void finishRemarks(LLVMContext &) {}
inline void upgradeModuleAttributes(Module &) {}
inline StringRef standardName(LibFunc Function) { return (*member(StandardNames()))[Function]; }
// The library's own constructor reads `-vector-library`.
inline bool hasVectorLibrary(const TargetMachine *) { return false; }
inline TargetLibraryInfoImpl library(const Triple &T, const TargetMachine *) { return TargetLibraryInfoImpl(T); }
template <class Manager> void addRuntimeLibrary(Manager &, Module &, const TargetOptions &) {}

// Only a back end knows it.
inline std::optional<std::string> dataLayoutOf(const Triple &T) {
  std::unique_ptr<TargetMachine> Machine(ink_target_machine(str(T.str()), {}, {}, 0));
  return Machine ? std::optional(Machine->createDataLayout().getStringRepresentation()) : std::nullopt;
}

inline void findRecords(Value *V, SmallVectorImpl<DbgVariableRecord *> &Records) {
  SmallVector<DbgVariableIntrinsic *, 1> Calls;
  findDbgUsers(Calls, V, &Records);
}

inline SCEVExpander expander(ScalarEvolution &SE, const char *Name, bool KeepsLcssa) { return SCEVExpander(SE, SE.getDataLayout(), Name, KeepsLcssa); }

template <class Analysis> void clearAnalysis(FunctionAnalysisManager &AM, Function &F) {
  (AM.*member(ResultIndex())).erase({Analysis::ID(), &F});
  (AM.*member(ResultLists()))[&F].remove_if([](auto &Result) { return Result.first == Analysis::ID(); });
}

template <class... Rest> PGOOptions profileOptions(std::string Profile, std::string Late, std::string Remapping, std::string Memory, Rest... Settings) {
  return PGOOptions(Profile, Late, Remapping, Memory, vfs::getRealFileSystem(), Settings...);
}

// `InlineFunction` refuses these itself, but only when the call has been given up.
inline InlineResult canInline(CallBase &Call) {
  Function &Caller = *Call.getFunction(), &Callee = *Call.getCalledFunction();
  if (isa<CallBrInst>(Call))
    return InlineResult::failure("a `callbr`");
  if (Call.hasOperandBundlesOtherThan({LLVMContext::OB_deopt, LLVMContext::OB_funclet, LLVMContext::OB_clang_arc_attachedcall, LLVMContext::OB_kcfi,
                                       LLVMContext::OB_convergencectrl}))
    return InlineResult::failure("unsupported operand bundle");
  auto IsEntryToken = [](Instruction &I) { return isa<IntrinsicInst>(I) && cast<IntrinsicInst>(I).getIntrinsicID() == Intrinsic::experimental_convergence_entry; };
  if (Call.isConvergent() && !Call.getOperandBundle(LLVMContext::OB_convergencectrl) && any_of(Callee.getEntryBlock(), IsEntryToken))
    return InlineResult::failure("convergent call needs convergencectrl operand");
  if (Caller.hasGC() && Callee.hasGC() && Caller.getGC() != Callee.getGC())
    return InlineResult::failure("incompatible GC");
  if (!Caller.hasPersonalityFn() || !Callee.hasPersonalityFn())
    return InlineResult::success();
  Constant *Personality = Caller.getPersonalityFn()->stripPointerCasts();
  if (Personality != Callee.getPersonalityFn()->stripPointerCasts())
    return InlineResult::failure("incompatible personality");
  if (auto Funclet = Call.getOperandBundle(LLVMContext::OB_funclet)) {
    EHPersonality Scheme = classifyEHPersonality(Personality);
    auto Catches = [](BasicBlock &B) { return isa<CatchSwitchInst>(B.getTerminator()); };
    if (Scheme == EHPersonality::MSVC_CXX && isa<CleanupPadInst>(Funclet->Inputs.front()) && any_of(Callee, Catches))
      return InlineResult::failure("catch in cleanup funclet");
    if (isAsynchronousEHPersonality(Scheme) && any_of(Callee, [](BasicBlock &B) { return B.isEHPad(); }))
      return InlineResult::failure("SEH in cleanup funclet");
  }
  return InlineResult::success();
}

#endif

} // namespace versions
