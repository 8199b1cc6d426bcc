// Votes and ballots, under their names in OpenCL C and in SPIR-V.
#pragma once

#include "collectives.h"

HELPER bool any(int scope, bool holds) {
  if (scope == Group)
    return combine<u32>(holds, 0, Or, Reduce, Group, 0);
  return ballot(taking_part(scope), holds) != 0;
}

HELPER bool all(int scope, bool holds) { return !any(scope, !holds); }

HELPER uint4 as_words(u64 mask) { return {u32(mask), u32(mask >> 32), 0, 0}; }

// Bits that stand for no lane of the sub-group do not count.
HELPER u64 as_mask(uint4 words) { return (u64(words.y) << 32 | words.x) & taking_part(SubGroup); }

HELPER u32 count_bits(int form, uint4 words) {
  u64 counted = form == InclusiveScan ? lanes_up_to(lane()) : form == ExclusiveScan ? lanes_below(lane()) : ~0ul;
  return __builtin_popcountl(as_mask(words) & counted);
}

HELPER bool bit(uint4 words, u32 index) { return words[index / 32 % 4] >> index % 32 & 1; }

ROUTINE bool __inkpass_all(int scope, bool holds) { return all(scope, holds); }

ROUTINE int work_group_all(int holds) { return all(Group, holds); }
ROUTINE int work_group_any(int holds) { return any(Group, holds); }
ROUTINE int sub_group_all(int holds) { return all(SubGroup, holds); }
ROUTINE int sub_group_any(int holds) { return any(SubGroup, holds); }
ROUTINE int sub_group_non_uniform_all(int holds) { return all(ActiveLanes, holds); }
ROUTINE int sub_group_non_uniform_any(int holds) { return any(ActiveLanes, holds); }
ROUTINE int sub_group_elect() { return lane() == lowest(active_lanes()); }
ROUTINE uint4 sub_group_ballot(int holds) { return as_words(ballot(active_lanes(), holds)); }
ROUTINE int sub_group_inverse_ballot(uint4 words) { return bit(words, lane()); }
ROUTINE int sub_group_ballot_bit_extract(uint4 words, u32 index) { return bit(words, index); }
ROUTINE u32 sub_group_ballot_bit_count(uint4 words) { return count_bits(Reduce, words); }
ROUTINE u32 sub_group_ballot_inclusive_scan(uint4 words) { return count_bits(InclusiveScan, words); }
ROUTINE u32 sub_group_ballot_exclusive_scan(uint4 words) { return count_bits(ExclusiveScan, words); }
ROUTINE u32 sub_group_ballot_find_lsb(uint4 words) { return lowest(as_mask(words)); }
ROUTINE u32 sub_group_ballot_find_msb(uint4 words) { return highest(as_mask(words)); }

// The scope of a non-uniform operation is always the sub-group.
ROUTINE bool __spirv_GroupAll(int scope, bool holds) { return all(scope, holds); }
ROUTINE bool __spirv_GroupAny(int scope, bool holds) { return any(scope, holds); }
ROUTINE bool __spirv_GroupNonUniformAll(int, bool holds) { return all(ActiveLanes, holds); }
ROUTINE bool __spirv_GroupNonUniformAny(int, bool holds) { return any(ActiveLanes, holds); }
ROUTINE bool __spirv_GroupNonUniformElect(int) { return sub_group_elect(); }
ROUTINE uint4 __spirv_GroupNonUniformBallot(int, bool holds) { return sub_group_ballot(holds); }
ROUTINE bool __spirv_GroupNonUniformInverseBallot(int, uint4 words) { return bit(words, lane()); }
ROUTINE bool __spirv_GroupNonUniformBallotBitExtract(int, uint4 words, u32 index) { return bit(words, index); }
ROUTINE u32 __spirv_GroupNonUniformBallotBitCount(int, int form, uint4 words) { return count_bits(form, words); }
ROUTINE u32 __spirv_GroupNonUniformBallotFindLSB(int, uint4 words) { return lowest(as_mask(words)); }
ROUTINE u32 __spirv_GroupNonUniformBallotFindMSB(int, uint4 words) { return highest(as_mask(words)); }
