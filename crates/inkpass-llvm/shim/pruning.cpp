// LLVM's pruning of a folder of cached files.
#include "shim.h"

#include "llvm/Support/CachePruning.h"

extern "C" void ink_prune_cache(Str Folder, uint64_t Bytes) {
  CachePruningPolicy Policy;
  Policy.Interval = Policy.Expiration = std::chrono::seconds(0);
  Policy.MaxSizeBytes = Bytes;
  pruneCache(Folder, Policy);
}
