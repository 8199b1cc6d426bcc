// Runs a grid, a group at a time, with a fiber for each work-item.
//
// A fiber runs until it needs other lanes. Of a sub-group's waiting lanes, those that are earliest in the program go on
// together, so lanes that a branch parted meet again after it; convergence.py numbers the places. A sub-group runs all
// the way to a barrier before the next starts, and every other group runs backwards, so a missing barrier shows.

// Fortified, `longjmp` refuses to change stacks. `swapcontext` would make a system call at every switch.
#undef _FORTIFY_SOURCE

#include "scheduler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum { MAX_ITEMS = 1024, STACK_BYTES = 128 * 1024, MAX_CALL_DEPTH = 16 };

typedef enum { READY, AT_MEETING, AT_BARRIER, FINISHED } State;

typedef struct {
    bool is_created;
    jmp_buf start;
    jmp_buf resume;
    bool has_started;
    State state;
    // A place for each call in progress, outermost first.
    uint32_t places[MAX_CALL_DEPTH];
    int depth;
    uint64_t value;
    uint64_t mask;
} Item;

typedef void Kernel(void **arguments);

// The linker's bounds of the section that retarget.py puts shared variables in.
extern char __start_shared_memory[], __stop_shared_memory[];

Grid grid;
static Kernel *kernel;
static void **arguments;
static uint32_t group[3];
static bool runs_backwards;
static Item items[MAX_ITEMS];
static _Alignas(64) char stacks[MAX_ITEMS][STACK_BYTES];
static Item *current;
static Meeting meeting;
static jmp_buf scheduler, failure;
static char message[512];

uint32_t group_id(int axis) {
    return group[axis];
}

uint32_t local_id(int axis) {
    uint32_t linear = current - items;
    for (int lower = 0; lower < axis; lower++) {
        linear /= grid.group_size[lower];
    }
    return linear % grid.group_size[axis];
}

uint32_t lane_id(void) {
    return (current - items) % grid.lanes;
}

uint64_t garbage(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 32;
}

bool is_shared(const void *pointer) {
    return (const char *)pointer >= __start_shared_memory && (const char *)pointer < __stop_shared_memory;
}

bool is_private(const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)stacks < sizeof stacks;
}

void fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    _longjmp(failure, 1);
}

static void pause_in(State state) {
    current->state = state;
    if (!_setjmp(current->resume)) {
        _longjmp(scheduler, 1);
    }
}

const Meeting *meet(uint64_t value, uint64_t mask) {
    current->value = value;
    current->mask = mask;
    pause_in(AT_MEETING);
    return &meeting;
}

void wait_for_group(void) {
    pause_in(AT_BARRIER);
}

uint64_t value_of(const Meeting *meeting, uint64_t lanes, uint32_t lane) {
    if (lane < grid.lanes && (lanes >> lane & 1)) {
        return meeting->values[lane];
    }
    return garbage();
}

uint64_t lanes_voting_yes(const Meeting *meeting) {
    uint64_t lanes = 0;
    for (uint32_t lane = 0; lane < grid.lanes; lane++) {
        lanes |= (meeting->values[lane] & 1) << lane;
    }
    return lanes & meeting->present;
}

// These four are what convergence.py calls.
void simulator_reach(uint32_t place) {
    current->places[current->depth] = place;
}

void simulator_enter(void) {
    if (++current->depth == MAX_CALL_DEPTH) {
        fail("calls are nested too deeply");
    }
}

void simulator_leave(void) {
    current->places[current->depth--] = 0;
}

void simulator_converge(void) {
    meet(0, 0);
}

static void fiber(void) {
    if (_setjmp(current->start)) {
        kernel(arguments);
        current->state = FINISHED;
    }
    _longjmp(scheduler, 1);
}

static void create(Item *item) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[item - items], .ss_size = STACK_BYTES};
    makecontext(&context, fiber, 0);
    item->is_created = true;
    current = item;
    if (!_setjmp(scheduler)) {
        setcontext(&context);
    }
}

static void run(Item *item) {
    current = item;
    if (_setjmp(scheduler)) {
        return;
    }
    if (item->has_started) {
        _longjmp(item->resume, 1);
    }
    item->has_started = true;
    _longjmp(item->start, 1);
}

static int compare_places(const Item *left, const Item *right) {
    for (int level = 0; level <= left->depth; level++) {
        if (left->places[level] != right->places[level]) {
            return left->places[level] < right->places[level] ? -1 : 1;
        }
    }
    return 0;
}

static uint32_t in_turn(uint32_t turn, uint32_t count) {
    return runs_backwards ? count - 1 - turn : turn;
}

// Readies the lanes at the earliest meeting, if there is one.
static bool open_meeting(Item *lanes, uint32_t count) {
    Item *earliest = NULL;
    for (Item *lane = lanes; lane < lanes + count; lane++) {
        if (lane->state == AT_MEETING && (!earliest || compare_places(lane, earliest) < 0)) {
            earliest = lane;
        }
    }
    meeting.present = 0;
    for (uint32_t lane = 0; lane < count; lane++) {
        if (lanes[lane].state == AT_MEETING && compare_places(&lanes[lane], earliest) == 0) {
            lanes[lane].state = READY;
            meeting.present |= UINT64_C(1) << lane;
            meeting.values[lane] = lanes[lane].value;
            meeting.masks[lane] = lanes[lane].mask;
        }
    }
    return earliest != NULL;
}

static void run_sub_group(Item *lanes, uint32_t count) {
    do {
        for (uint32_t turn = 0; turn < count; turn++) {
            Item *lane = &lanes[in_turn(turn, count)];
            if (lane->state == READY) {
                run(lane);
            }
        }
    } while (open_meeting(lanes, count));
}

// Readies the group to go past its barrier, unless it has finished.
static bool open_barrier(uint32_t count) {
    for (uint32_t index = 1; index < count; index++) {
        Item *item = &items[index];
        if (item->state != items->state || (item->state == AT_BARRIER && compare_places(item, items) != 0)) {
            fail("work-items 0 and %u do not reach the same barrier", index);
        }
    }
    if (items->state == FINISHED) {
        return false;
    }
    for (Item *item = items; item < items + count; item++) {
        item->state = READY;
    }
    return true;
}

static void run_group(uint32_t count) {
    memset(__start_shared_memory, 0xa5, __stop_shared_memory - __start_shared_memory);
    for (Item *item = items; item < items + count; item++) {
        if (!item->is_created) {
            create(item);
        }
        item->has_started = false;
        item->state = READY;
        item->depth = 0;
    }
    uint32_t sub_groups = (count + grid.lanes - 1) / grid.lanes;
    do {
        for (uint32_t turn = 0; turn < sub_groups; turn++) {
            uint32_t first = in_turn(turn, sub_groups) * grid.lanes;
            run_sub_group(&items[first], count - first < grid.lanes ? count - first : grid.lanes);
        }
    } while (open_barrier(count));
}

// Returns why the launch failed, or null.
const char *simulator_launch(Kernel *entry, void **values, const Grid *shape) {
    kernel = entry;
    arguments = values;
    grid = *shape;
    if (_setjmp(failure)) {
        return message;
    }
    uint32_t count = grid.group_size[0] * grid.group_size[1] * grid.group_size[2];
    if (count > MAX_ITEMS) {
        fail("a group of %u is too large", count);
    }
    runs_backwards = false;
    for (group[2] = 0; group[2] < grid.groups[2]; group[2]++) {
        for (group[1] = 0; group[1] < grid.groups[1]; group[1]++) {
            for (group[0] = 0; group[0] < grid.groups[0]; group[0]++) {
                run_group(count);
                runs_backwards = !runs_backwards;
            }
        }
    }
    return NULL;
}
