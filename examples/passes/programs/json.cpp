// Parses, changes and prints JSON with nlohmann's library, which throws at each mistake.
#include <cstdio>

#include <nlohmann/json.hpp>

using nlohmann::json;

static const std::string DOCUMENT = R"({"name": "caf\u00e9 \ud83d\ude00", "sizes": [1, -20, 3.25e-7, 18446744073709551615],
  "nested": {"on": true, "none": null, "rows": [[], [0.1, "x\n"], {}]}})";

int main() {
  json document = json::parse(DOCUMENT);
  for (int step = 0; step < 30; step++)
    document["steps"].push_back(step % 3 ? json(step / 7.0) : json(std::to_string(step)));
  std::puts(document.dump(2, ' ', true).c_str());

  for (std::size_t at = 0; at < DOCUMENT.size(); at++) {
    std::string damaged = DOCUMENT;
    damaged[at] = "]\"1,\\e"[at % 6];
    try {
      json parsed = json::parse(damaged);
      double size = parsed.at("sizes").at(at % 5).get<double>();
      std::printf("%g %d %s\n", size, parsed == document, parsed.at("nested").at("on").dump().c_str());
    } catch (const json::parse_error &error) {
      std::printf("at byte %zu: %d\n", error.byte, error.id);
    } catch (const json::exception &error) {
      std::puts(error.what());
    }
  }
}
