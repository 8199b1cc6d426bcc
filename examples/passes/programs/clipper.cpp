// Clips and offsets random polygons with Clipper, and gives it some that it throws at.
#include <cstdio>

#include "clipper.hpp"

using namespace ClipperLib;

static Path polygon(int corners) {
  static unsigned long long state = 1;
  Path path;
  for (int corner = 0; corner < corners; corner++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    path.emplace_back((state >> 20) % 40 * 25, (state >> 40) % 40 * 25);
  }
  return path;
}

static void show(const char *what, const Paths &paths) {
  std::printf("%s:", what);
  for (const Path &path : paths)
    std::printf(" %zu corners, area %.1f, middle %d;", path.size(), Area(path), PointInPolygon({500, 500}, path));
  std::puts("");
}

int main() {
  for (int round = 0; round < 32; round++) {
    Clipper clipper(round % 3 ? 0 : ioStrictlySimple);
    clipper.AddPath(polygon(3 + round / 2), ptSubject, true);
    clipper.AddPath(polygon(4 + round / 3), ptClip, true);
    Paths clipped, grown;
    clipper.Execute(ClipType(round % 4), clipped, PolyFillType(round / 4 % 4));
    show("clipped", clipped);

    ClipperOffset offset;
    offset.AddPaths(clipped, JoinType(round % 3), etClosedPolygon);
    offset.Execute(grown, round % 2 ? 9 : -4);
    CleanPolygons(grown);
    show("grown", grown);

    try {
      if (round % 3 == 0)
        clipper.AddPath({{0, 0}, {1, 0x7000000000000000}, {5, 5}}, ptSubject, true);
      clipper.AddPath(polygon(4), round % 3 == 1 ? ptClip : ptSubject, false);
      PolyTree tree;
      clipper.Execute(ctDifference, tree);
      std::printf("a tree of %d\n", tree.Total());
    } catch (const clipperException &error) {
      std::puts(error.what());
    }
  }
  Paths sum;
  MinkowskiSum(polygon(4), polygon(5), sum, true);
  show("sum", sum);
}
