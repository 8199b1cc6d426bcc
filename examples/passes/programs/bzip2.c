// Compresses and expands with bzip2, and expands what was damaged.
#include "bzlib.h"
#include "samples.h"

static unsigned char plain[MOST_BYTES], packed[2 * MOST_BYTES], back[MOST_BYTES];

int main(void) {
  puts(BZ2_bzlibVersion());
  for (int kind = 0; kind < KINDS; kind++) {
    for (unsigned size = 1; size < MOST_BYTES / 2; size = size * 11 + 3) {
      unsigned packed_size = sizeof packed, back_size = sizeof back;
      fill(plain, size, kind);
      int status = BZ2_bzBuffToBuffCompress((char *)packed, &packed_size, (char *)plain, size, 1, 0, 30);
      printf("kind %d, %u bytes: %d, %u bytes, %08x", kind, size, status, packed_size, checksum(packed, packed_size));
      status = BZ2_bzBuffToBuffDecompress((char *)back, &back_size, (char *)packed, packed_size, kind & 1, 0);
      printf("; back %d, %s", status, back_size == size && !memcmp(plain, back, size) ? "the same" : "different");
      packed[packed_size / 2] ^= 0x10;
      back_size = sizeof back;
      printf("; damaged %d\n", BZ2_bzBuffToBuffDecompress((char *)back, &back_size, (char *)packed, packed_size, 0, 0));
    }
  }
}
