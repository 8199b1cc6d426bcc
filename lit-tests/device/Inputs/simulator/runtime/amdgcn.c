// AMD's ids, dispatch packet, barriers and wave instructions. An i1 arrives with garbage above its lowest bit.

#include "scheduler.h"

#define AXIS(name, axis)                                                                                               \
    uint32_t amdgcn_workitem_id_##name(void) { return local_id(axis); }                                                \
    uint32_t amdgcn_workgroup_id_##name(void) { return group_id(axis); }

AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

const void *amdgcn_dispatch_ptr(void) {
    static struct {
        uint16_t header;
        uint16_t dimensions;
        uint16_t group_size[3];
        uint16_t reserved;
        uint32_t global_size[3];
        uint8_t rest[40];
    } packet;
    packet.dimensions = grid.dimensions;
    for (int axis = 0; axis < 3; axis++) {
        packet.group_size[axis] = grid.group_size[axis];
        packet.global_size[axis] = grid.group_size[axis] * grid.groups[axis];
    }
    return &packet;
}

uint32_t amdgcn_wavefrontsize(void) { return grid.lanes; }

bool amdgcn_is_shared(const void *pointer) { return is_shared(pointer); }
bool amdgcn_is_private(const void *pointer) { return is_private(pointer); }

void amdgcn_s_barrier(void) { wait_for_group(); }
void amdgcn_wave_barrier(void) { meet(0, 0); }

static uint32_t count_below_lane(uint64_t lanes) {
    return __builtin_popcountll(lanes & ((UINT64_C(1) << lane_id()) - 1));
}

uint32_t amdgcn_mbcnt_lo(uint32_t lanes, uint32_t sum) { return sum + count_below_lane(lanes); }
uint32_t amdgcn_mbcnt_hi(uint32_t lanes, uint32_t sum) { return sum + count_below_lane((uint64_t)lanes << 32); }

uint64_t amdgcn_ballot_i64(uint32_t vote) { return lanes_voting_yes(meet(vote, 0)); }

uint32_t amdgcn_ballot_i32(uint32_t vote) {
    if (grid.lanes > 32) {
        fail("a ballot of 32 bits in a wave of %u", grid.lanes);
    }
    return amdgcn_ballot_i64(vote);
}

uint32_t amdgcn_wave_shuffle_i32(uint32_t value, uint32_t lane) {
    const Meeting *meeting = meet(value, 0);
    return value_of(meeting, meeting->present, lane);
}

uint32_t amdgcn_ds_bpermute(uint32_t address, uint32_t value) { return amdgcn_wave_shuffle_i32(value, address / 4); }

uint32_t amdgcn_readfirstlane_i32(uint32_t value) {
    const Meeting *meeting = meet(value, 0);
    return meeting->values[__builtin_ctzll(meeting->present)];
}
