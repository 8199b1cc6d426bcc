// Compresses with each of zlib's strategies, expands in small steps, and expands what was damaged.
#include "zlib.h"
#include "samples.h"

static unsigned char plain[MOST_BYTES], packed[2 * MOST_BYTES], back[MOST_BYTES];

static size_t pack(size_t size, int level, int strategy) {
  z_stream stream = {.next_in = plain, .avail_in = size, .next_out = packed, .avail_out = sizeof packed};
  deflateInit2(&stream, level, Z_DEFLATED, level % 2 ? 15 + 16 : 11, 8, strategy);
  deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  return stream.total_out;
}

static void expand(size_t size, size_t step) {
  z_stream stream = {.next_in = packed, .next_out = back, .avail_out = sizeof back};
  int status = inflateInit2(&stream, 15 + 32);
  while (status == Z_OK) {
    size_t left = size - stream.total_in;
    stream.avail_in = left < step ? left : step;
    status = inflate(&stream, Z_NO_FLUSH);
  }
  printf("; %d %s, %lu bytes, %08lx %08lx", status, stream.msg ? stream.msg : "", stream.total_out,
         crc32(0, back, stream.total_out), adler32(1, back, stream.total_out));
  inflateEnd(&stream);
}

int main(void) {
  for (int kind = 0; kind < KINDS; kind++) {
    for (int level = 0; level <= 9; level++) {
      size_t size = 1 + next_random() % MOST_BYTES;
      fill(plain, size, kind);
      size_t packed_size = pack(size, level, level > 5 ? (level + kind) % 5 : Z_DEFAULT_STRATEGY);
      printf("kind %d, level %d: %zu to %zu bytes, %08x", kind, level, size, packed_size, checksum(packed, packed_size));
      expand(packed_size, level % 3 ? packed_size : 7);
      packed[packed_size / 3] ^= 0x24;
      expand(packed_size, packed_size);
      puts("");
    }
  }
}
