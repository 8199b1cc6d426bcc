// NVIDIA's special registers, barriers and warp instructions. An i1 arrives with garbage above its lowest bit.

#include "scheduler.h"

#define AXIS(name, axis)                                                                                               \
    uint32_t nvvm_read_ptx_sreg_tid_##name(void) { return local_id(axis); }                                            \
    uint32_t nvvm_read_ptx_sreg_ntid_##name(void) { return grid.group_size[axis]; }                                    \
    uint32_t nvvm_read_ptx_sreg_ctaid_##name(void) { return group_id(axis); }                                          \
    uint32_t nvvm_read_ptx_sreg_nctaid_##name(void) { return grid.groups[axis]; }

AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

uint32_t nvvm_read_ptx_sreg_laneid(void) { return lane_id(); }
uint32_t nvvm_read_ptx_sreg_warpsize(void) { return grid.lanes; }

bool nvvm_isspacep_shared(const void *pointer) { return is_shared(pointer); }
bool nvvm_isspacep_local(const void *pointer) { return is_private(pointer); }
bool nvvm_isspacep_global(const void *pointer) { return !is_shared(pointer) && !is_private(pointer); }

// One thread runs every fiber, so memory is always in order.
void nvvm_membar_cta(void) {}
void nvvm_membar_gl(void) {}
void nvvm_membar_sys(void) {}

void nvvm_barrier_cta_sync_aligned_all(uint32_t barrier) { wait_for_group(); }

static const Meeting *meet_members(uint32_t members, uint32_t value) {
    const Meeting *meeting = meet(value, members);
    if (!(members >> lane_id() & 1)) {
        fail("lane %u is not in its own mask %#x", lane_id(), members);
    }
    for (uint32_t lane = 0; lane < grid.lanes; lane++) {
        if ((members >> lane & 1) && (!(meeting->present >> lane & 1) || meeting->masks[lane] != members)) {
            fail("the mask %#x names lane %u, which does not arrive with it", members, lane);
        }
    }
    return meeting;
}

uint32_t nvvm_activemask(void) { return meet(0, 0)->present; }

void nvvm_bar_warp_sync(uint32_t members) { meet_members(members, 0); }

uint32_t nvvm_vote_ballot_sync(uint32_t members, uint32_t vote) {
    return lanes_voting_yes(meet_members(members, vote)) & members;
}

bool nvvm_vote_any_sync(uint32_t members, uint32_t vote) { return nvvm_vote_ballot_sync(members, vote) != 0; }
bool nvvm_vote_all_sync(uint32_t members, uint32_t vote) { return nvvm_vote_ballot_sync(members, vote) == members; }

// A shuffle's last operand holds a limit, and above it the bits of a lane's id that name its segment.
static int segment_bits(uint32_t bounds) { return bounds >> 8 & 31; }

static int within_segment(int lane, uint32_t bounds) {
    return (lane_id() & segment_bits(bounds)) | (lane & 31 & ~segment_bits(bounds));
}

static uint32_t shuffle_from(uint32_t members, uint32_t value, int source) {
    return value_of(meet_members(members, value), members, source);
}

static uint32_t shuffle_up_to_limit(uint32_t members, uint32_t value, int source, uint32_t bounds) {
    return shuffle_from(members, value, source <= within_segment(bounds, bounds) ? source : (int)lane_id());
}

uint32_t nvvm_shfl_sync_idx_i32(uint32_t members, uint32_t value, uint32_t lane, uint32_t bounds) {
    return shuffle_up_to_limit(members, value, within_segment(lane, bounds), bounds);
}

uint32_t nvvm_shfl_sync_bfly_i32(uint32_t members, uint32_t value, uint32_t flipped, uint32_t bounds) {
    return shuffle_up_to_limit(members, value, lane_id() ^ (flipped & 31), bounds);
}

uint32_t nvvm_shfl_sync_down_i32(uint32_t members, uint32_t value, uint32_t distance, uint32_t bounds) {
    return shuffle_up_to_limit(members, value, lane_id() + (distance & 31), bounds);
}

uint32_t nvvm_shfl_sync_up_i32(uint32_t members, uint32_t value, uint32_t distance, uint32_t bounds) {
    int source = (int)lane_id() - (int)(distance & 31);
    return shuffle_from(members, value, source >= within_segment(bounds, bounds) ? source : (int)lane_id());
}
