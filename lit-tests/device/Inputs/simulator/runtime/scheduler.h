// What the vendors' intrinsics need of the scheduler.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t groups[3];
    uint32_t group_size[3];
    uint32_t dimensions;
    uint32_t lanes;
} Grid;

// What the lanes that reached an instruction together brought to it.
typedef struct {
    uint64_t present;
    uint64_t values[64];
    uint64_t masks[64];
} Meeting;

extern Grid grid;

uint32_t group_id(int axis);
uint32_t local_id(int axis);
uint32_t lane_id(void);

// Waits for the lanes that take the same path. The result holds until this lane next waits.
const Meeting *meet(uint64_t value, uint64_t mask);
void wait_for_group(void);

// The value of a lane that is one of `lanes`, and garbage for any other.
uint64_t value_of(const Meeting *meeting, uint64_t lanes, uint32_t lane);
uint64_t lanes_voting_yes(const Meeting *meeting);
uint64_t garbage(void);

bool is_shared(const void *pointer);
bool is_private(const void *pointer);

// Ends the launch.
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
